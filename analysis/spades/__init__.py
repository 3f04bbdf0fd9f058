"""The SQL views of Spades."""

from pathlib import Path

from trickwise.core.game import GameAnalysis

ANALYSIS = GameAnalysis(Path(__file__).parent)
