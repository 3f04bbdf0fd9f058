"""Opened results: every view, the leaderboard, and stored tables to replay."""

from trickwise.tournament.process.signals import uninterrupted

with uninterrupted():  # Ctrl-C in the middle of this import would abort the process.
    import duckdb  # noqa: F401
