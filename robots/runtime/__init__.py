"""What surrounds a robot as it moves: the clock, faults, and outside programs."""
