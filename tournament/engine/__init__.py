"""Plays the boards of one job, in compiled code, onto a score sheet."""
