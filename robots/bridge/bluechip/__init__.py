"""Robots whose moves are made by programs that speak Blue Chip."""
