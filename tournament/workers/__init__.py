"""Workers that play jobs, and the child processes in which they run robots."""
