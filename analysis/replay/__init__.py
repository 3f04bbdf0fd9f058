"""A stored board told in words, and its moments as positions."""
