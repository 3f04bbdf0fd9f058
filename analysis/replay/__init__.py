"""Going back to one moment of a board: to show it, debug it or ask a robot."""
