"""Partnership Spades."""
