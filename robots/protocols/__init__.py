"""The protocols by which outside programs play."""
