"""Results folders opened in DuckDB: every view, and stored tables to replay."""

from trickwise.tournament.signals import uninterrupted

with uninterrupted():  # Ctrl-C in the middle of this import would abort the process.
    import duckdb  # noqa: F401
