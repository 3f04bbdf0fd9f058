"""Schafkopf's SQL views."""

from pathlib import Path

from trickwise.core.game import GameAnalysis

ANALYSIS = GameAnalysis(Path(__file__).parent)
