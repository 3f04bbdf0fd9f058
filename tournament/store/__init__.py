"""A results folder on disk: its manifest and its Arrow files."""
