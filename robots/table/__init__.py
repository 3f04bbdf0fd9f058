"""A table that Python steps move by move, for the library and for people."""
