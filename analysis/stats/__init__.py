"""Ratings, intervals and verdicts."""
