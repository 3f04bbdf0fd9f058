"""Robots in any language: programs that speak JSON Lines. docs/programs.md is the protocol."""
