"""From a robot's name to its class, parameters and files. No robot's code runs here."""
