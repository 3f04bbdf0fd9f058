"""The command line: one thin module a command, each loading only what it needs."""
