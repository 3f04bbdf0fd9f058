"""From a robot's name to a class that is ready to play."""
