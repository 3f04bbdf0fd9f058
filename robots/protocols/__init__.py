"""The languages in which outside programs play."""
