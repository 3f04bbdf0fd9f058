"""Trickwise against its peers, side by side in one run. docs/performance.md has the method."""
