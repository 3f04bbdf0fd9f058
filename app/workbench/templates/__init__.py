"""What `trickwise robots new` writes: a robot for each game and language, and its test."""
