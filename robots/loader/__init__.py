"""Imports robots' code, notes what it reads, and makes instances of it."""
