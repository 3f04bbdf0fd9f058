"""A results folder as one HTML file that needs nothing else."""
