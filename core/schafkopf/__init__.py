"""Schafkopf, to the rules of the Schafkopfschule, without Farbwenz or doubling."""
