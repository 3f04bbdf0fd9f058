"""Plays one job, with the robots in one process or in several, and assigns faults."""
