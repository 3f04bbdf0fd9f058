"""A standing ladder: its index, entries, runner, standings and site."""
