"""Reading hands from text, and printing boards and figures."""
