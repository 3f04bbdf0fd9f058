"""Contract bridge, to the Laws of Duplicate Bridge (2017)."""
