"""Sampling the cards that a seat cannot see, and searching over the samples."""
