"""Who meets whom in each stage, and when a sequential test stops."""
