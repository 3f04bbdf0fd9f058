"""The public path of the OpenSpiel adapter."""

from trickwise.learning.openspiel import OpenSpielBridge, OpenSpielSpades

__all__ = ["OpenSpielBridge", "OpenSpielSpades"]
