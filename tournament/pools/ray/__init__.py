"""Everything that uses Ray. Only internals.py uses its private names."""
