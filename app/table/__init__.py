"""Tables that are stepped move by move: from Python, a terminal, a browser or Blue Chip."""
