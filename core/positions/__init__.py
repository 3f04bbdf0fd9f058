"""One moment of one hand, and the text that records it."""
