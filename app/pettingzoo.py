"""The public path of the PettingZoo adapter."""

from trickwise.learning.pettingzoo import env

__all__ = ["env"]
