"""Games in Python: ours, and small ones that a test writes."""

from pathlib import Path
from textwrap import dedent, indent

EXAMPLES = Path(__file__).parents[2] / "examples"
OH_HELL, SCHNAPSEN = str(EXAMPLES / "oh_hell.py"), str(EXAMPLES / "schnapsen.py")
VARIANTS = {
    "hearts": ("hearts", {"hand_limit": 2}),
    "euchre": ("euchre", {"hand_limit": 2, "defend_alone": True}),
    "oh_hell": (OH_HELL, {"seats": 3, "hand_limit": 2}),
    "schnapsen": (SCHNAPSEN, {"hand_limit": 2}),
}
HEADER = "import random\nfrom trickwise.games import *\n\n\nclass Mine(CardGame):\n"
WHIST = """
    table.deal(3)
    yield table.play_tricks(table.dealer)
    return table.tricks_won
"""


def write_game(hand=WHIST, attributes="", path="mine.py"):
    """A game whose `play_hand` begins at line 8."""
    body = indent(dedent(hand).strip("\n"), " " * 8)
    more = indent(dedent(attributes), " " * 4)
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(
        f"{HEADER}    name = 'mine'\n    def play_hand(self, table):\n{body}\n{more}"
    )
    return path


def flags(game, rules):
    return "--game", game, *(f"--rule={name}={value}" for name, value in rules.items())
