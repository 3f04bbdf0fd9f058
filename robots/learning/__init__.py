"""Tables for training robots."""
