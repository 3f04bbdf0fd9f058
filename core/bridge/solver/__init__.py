"""The double-dummy solver: what perfect play makes of a position, with all four hands in sight."""
