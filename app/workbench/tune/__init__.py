"""The search for a robot's best parameters."""
