"""What a robot's author imports."""

from trickwise.core.bridge.assigner import assign_contract
from trickwise.core.bridge.calls import Call, Contract, Strain, Vulnerability
from trickwise.core.bridge.estimator import estimate_tricks
from trickwise.core.bridge.game import BridgeRules
from trickwise.core.bridge.mean_scores import estimate_score
from trickwise.core.bridge.scoring import imps
from trickwise.core.bridge.solver.deals import solve_table, solve_tricks
from trickwise.core.bridge.views import BidView, PlayView
from trickwise.core.cards import Card, Rank, Suit
from trickwise.core.conventions import ConventionCard
from trickwise.core.deal import Deal
from trickwise.core.hand import Hand
from trickwise.core.python_games.views import GameView
from trickwise.core.randomness import Random
from trickwise.core.schafkopf.cards import GermanCard, GermanRank, GermanSuit, SchafkopfCall
from trickwise.core.schafkopf.game import SchafkopfRules
from trickwise.core.schafkopf.hand import GermanHand
from trickwise.core.schafkopf.views import SchafkopfBidView, SchafkopfPlayView
from trickwise.core.seats import Seat
from trickwise.core.spades.calls import SpadesCall
from trickwise.core.spades.game import SpadesRules
from trickwise.core.spades.views import SpadesBidView, SpadesPassView, SpadesPlayView
from trickwise.core.tricks import Trick
from trickwise.robots.batch import Batch
from trickwise.robots.bridge.meaning import Meaning
from trickwise.robots.bridge.robot import BridgeRobot
from trickwise.robots.python_games.robot import CardRobot
from trickwise.robots.schafkopf.robot import SchafkopfRobot
from trickwise.robots.search.worlds import World, sample_worlds
from trickwise.robots.spades.robot import SpadesRobot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from trickwise.robots.bridge.sayc.robot import SAYC
else:

    def __getattr__(name: str) -> object:
        if name != "SAYC":
            raise AttributeError(f"module 'trickwise.robots' has no attribute {name!r}")
        from trickwise.robots.bridge.sayc.robot import SAYC  # Reading its tables takes time.

        return SAYC


__all__ = [
    "SAYC",
    "Batch",
    "BidView",
    "BridgeRobot",
    "BridgeRules",
    "Call",
    "Card",
    "CardRobot",
    "Contract",
    "ConventionCard",
    "Deal",
    "GameView",
    "GermanCard",
    "GermanHand",
    "GermanRank",
    "GermanSuit",
    "Hand",
    "Meaning",
    "PlayView",
    "Random",
    "Rank",
    "SchafkopfBidView",
    "SchafkopfCall",
    "SchafkopfPlayView",
    "SchafkopfRobot",
    "SchafkopfRules",
    "Seat",
    "SpadesBidView",
    "SpadesCall",
    "SpadesPassView",
    "SpadesPlayView",
    "SpadesRobot",
    "SpadesRules",
    "Strain",
    "Suit",
    "Trick",
    "Vulnerability",
    "World",
    "assign_contract",
    "estimate_score",
    "estimate_tricks",
    "imps",
    "sample_worlds",
    "solve_table",
    "solve_tricks",
]
