"""The Blue Chip table manager protocol, version 18, from both ends."""
