"""`serve` and `connect`: whole matches with outside programs, over Blue Chip."""
