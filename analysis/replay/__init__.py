"""A stored board as text, and the position at any of its moves."""
