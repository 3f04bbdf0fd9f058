"""Checks on entered robots: that they load, are unchanged, and are not broken."""
