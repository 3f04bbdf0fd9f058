"""A standing ladder: entries, the choice of matches, and the play that never ends."""
