"""A person at a table of robots: the sitting, and the terminal that drives it."""
