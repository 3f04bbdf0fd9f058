"""Makes the weights that ship with Trickwise. training/README.md has the recipe."""
