"""Child processes that run robots' code, and the parent that watches each."""
