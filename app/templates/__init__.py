"""What `trickwise robots new` writes."""
