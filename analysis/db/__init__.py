"""Results folders as a DuckDB connection with the basic views."""
