"""The SQL views of every game that is written in Python."""

from pathlib import Path

from trickwise.core.game import GameAnalysis

ANALYSIS = GameAnalysis(Path(__file__).parent, moves_folder=Path(__file__).parent)
