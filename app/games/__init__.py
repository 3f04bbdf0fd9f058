"""What a game's author imports. docs/new-games.md explains it."""

from trickwise.core.python_games.contract import CardGame, Steps
from trickwise.core.python_games.pack import FRENCH, GERMAN, Pack
from trickwise.core.python_games.table import CardTable
from trickwise.core.rules import rule

__all__ = ["FRENCH", "GERMAN", "CardGame", "CardTable", "Pack", "Steps", "rule"]
