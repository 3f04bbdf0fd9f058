"""The list of games, and all that the rest of Trickwise knows about each."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast

from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError, unknown
from trickwise.core.notation import Term
from trickwise.core.rulebook import Rulebook
from trickwise.core.rules import Rules
from trickwise.core.seats import Seat
from trickwise.core.sets import CardSet
from trickwise.core.statistics import FinishedHand, SideResult
from trickwise.core.text.spelling import spelled

GAMES = {
    "bridge": "trickwise.core.bridge.game:GAME",
    "spades": "trickwise.core.spades.game:GAME",
    "schafkopf": "trickwise.core.schafkopf.game:GAME",
}
"""Here and below, a `module:name` text stands for an object that is imported when first needed."""
GAME_NAMES = tuple(GAMES)
DEFAULT_GAME = GAME_NAMES[0]


class Rulings(NamedTuple):
    """The scores of a board whose cards were not played."""

    tables: Sequence[tuple[Mapping[str, int], Sequence[int]] | None]
    """For each table, more details and the scores, or None to leave it as it is."""
    margin: float | None = None
    """The first robot's gain, unless that follows from the scores."""


Adjudicator = Callable[[Deal[Any], Sequence[Mapping[str, Any]]], Rulings]
"""Scores a board whose cards are not played, from its deal and each table's details."""
Solved = Mapping[tuple[int, ...], bytes]
"""Double-dummy tables, by the masks of a deal's hands."""
Say = Callable[[Any], str]
"""Writes a seat, card, call or contract: `str` for its code, or a game's `spell`."""


class ScoreLine(NamedTuple):
    """One step in working out a hand's score."""

    text: str
    points: int | None = None
    is_total: bool = False
    """Whether it sums up the lines since the last total."""


class Assigning(NamedTuple):
    """How a contract is set without an auction."""

    standard: Callable[[Deal[Any]], object]
    checked: Callable[[object], object]
    calls: Callable[[Deal[Any], object], Sequence[Term]]
    """The calls that stand for an assigner's answer."""


class GameRobots(NamedTuple):
    """A game's part of `trickwise.robots`."""

    built_in: Mapping[str, str]
    """Each robot's class, by the name that users give."""
    revisions: Mapping[str, int]
    """By class name. A robot's number goes up whenever its play changes."""
    encoder: str
    inference: str
    placeholder: str
    """The robot that fills an empty seat. Its class is the base of the game's robots."""
    suppliers: Mapping[str, str]
    """By method, the robot that answers for one that lacks it. Other methods go with `bid`."""
    usual: str
    """The default opponent for a person, and the substitute for a missing robot."""
    steady: str
    wild: str
    """`steady` and `wild` are the partners and opponents in `robots check`."""
    unusual_rules: Sequence[Mapping[str, object]] = ()
    """Further rules that `robots check` tries."""
    guests: Sequence[str] = ()
    """The modules of robots that proxy outside programs, and so cannot be rebuilt from a record."""
    warnings: str | None = None
    """A function of the entrants, rules and move time that warns of a misleading tournament."""
    card_readers: Sequence[str] = ()
    """The classes whose play depends on the convention cards."""


class GameAnalysis(NamedTuple):
    """A game's part of `trickwise.analysis`."""

    folder: Path
    """The folder of the game's results.sql, contracts.sql and causes.sql."""
    add_views: str | None = None
    """Adds the views that Python computes."""
    exports: Mapping[str, str] = {}
    """The writer of each of the game's own file formats."""
    sides: str | None = None
    """Says who sits North-South and who East-West, at each imported table of a board."""


class Display(NamedTuple):
    """How a game's table is drawn."""

    pattern: str = "french"
    suit_order: str = "SHCD"
    held_first: Callable[[Any, Any], Any] = lambda hand, view: hand & view.trumps
    """The cards that a player holds apart from the plain suits."""
    has_partners: bool = True
    roles: Callable[[Any], Mapping[Seat, str]] = lambda view: {}
    """From a view of the play, what seats are known to be, such as declarer."""
    goal: Callable[[Any], str] = lambda rules: ""
    """What ends a game of several hands."""
    phases: Mapping[str, Mapping[str, str]] = {}
    """For each phase that is the game's own: the `question` that a person is asked, what another
    player is about `to_do`, and what that player `does` when the move itself is hidden."""
    detail: Callable[[Any], str] = lambda view: ""
    """From the view of a person who is to move, anything to add to the question."""
    bids_tricks: bool = False
    """Whether each seat's bid is a number of tricks for itself."""
    bidding_box: Mapping[str, Sequence[str]] = {}
    """Calls that are shown even when not legal, as `words` and as `bids`."""
    call_columns: int = 7
    """Without a bidding box, how many legal calls go in a row."""


@dataclass(frozen=True)
class Game:
    name: str
    robots_at: str
    analysis_at: str
    rules: type[Rules]
    rulebook: Callable[[Any], Rulebook]
    hand: Callable[[Any], CardSet[Any]]
    card: type[Term]
    call: type[Term]
    phases: Mapping[int, str]
    """The robot's method for each phase."""
    seatings: tuple[tuple[int, ...], ...]
    """For each table of a board, which of the two robots sits North, East, South and West."""
    details: Mapping[str, tuple[str, ...] | None]
    """The game's own stored columns, each a small number or the index of one of its labels."""
    unit: Callable[[Any], str]
    """What margins are counted in, under given rules."""
    situation: Callable[[Any, Say], str]
    """From any view, a text of what a player should know besides the cards and calls."""
    outcome: Callable[[Mapping[str, Any], Sequence[int], Say], str]
    """A finished hand's result as text, from its details and scores."""
    score_lines: Callable[[Any, Mapping[str, Any]], Iterable[ScoreLine]]
    """How a finished table's score comes about, from the table and its details."""
    progress: Callable[[Any, Say], str]
    """From any view, a text of how the hand stands."""
    situations: tuple[str, ...]
    side_results: Callable[[FinishedHand], Iterable[SideResult]]
    """For a table's statistics: which of `situations` each side was in, and how it fared."""
    gain: Callable[[Sequence[int], Seat], int] = lambda scores, seat: scores[seat.code]
    """What a hand's scores are worth to a seat."""
    faced: Callable[[Any], dict[Seat, Any]] = lambda view: {view.seat: view.hand}
    """The hands that a view shows."""
    spell: Say = spelled
    """Writes a seat, card, call or contract in words and suit signs."""
    display: Display = Display()  # noqa: RUF009 (a tuple)
    conditions: str | None = None
    """The detail that is fixed with the deal, if any."""
    has_fixed_dealer: bool = False
    """Whether the same seat deals every board."""
    keeps_turn: Sequence[str] = ()
    """The calls after which the same seat calls again."""
    carried: str | None = None
    """The name of what goes from hand to hand besides the score, if anything does."""
    match_points: Callable[[Any], Callable[[float, int], float] | None] = lambda rules: None
    """Under victory-point scoring, a function from a match's margin and boards to its points."""
    is_field_scored: Callable[[Any], bool] = lambda rules: False
    """Whether each table is compared with all the others of its board."""
    deals_in: str | None = None
    """Reads a file's `GivenDeal`s, if the game has formats of its own: the `deal_suffixes`."""
    deal_suffixes: Sequence[str] = ()
    assigning: Assigning | None = None
    idle_methods: Callable[[Any, Collection[str]], Collection[str]] = lambda rules, methods: ()
    """What the rules never ask of a side whose robot has the given methods."""
    adjudicator: Callable[[Any, Solved], Adjudicator | None] = lambda rules, solved: None
    """Under rules that leave the cards unplayed, what scores them."""
    is_solved: Callable[[Any], bool] = lambda rules: False
    """Whether the rules score by perfect play."""
    spot_check: str | None = None
    """A function of `Solved` tables and their source that returns those that can be trusted."""

    @cached_property
    def robots(self) -> GameRobots:
        return cast(GameRobots, resolve_name(self.robots_at))

    @cached_property
    def analysis(self) -> GameAnalysis:
        return cast(GameAnalysis, resolve_name(self.analysis_at))

    def read_details(self, codes: Sequence[int]) -> dict[str, Any]:
        return {
            name: None if code < 0 else labels[code] if labels else code
            for (name, labels), code in zip(self.details.items(), codes, strict=False)
        }

    def conditions_code(self, details: Mapping[str, Any]) -> int:
        if self.conditions is None:
            return 0
        labels = self.details[self.conditions] or ()
        return labels.index(type(labels[0])(details[self.conditions]))

    def checked_assigning(self) -> Assigning:
        if not self.assigning:
            raise UsageError(f"contracts cannot be assigned in {self.name}")
        return self.assigning


def game_named(name: str) -> Game:
    if name not in GAME_NAMES:
        raise UsageError(unknown("game", str(name), GAME_NAMES))
    return _imported(GAMES[name])


def game_with(rules: type[Rules]) -> Game:
    """The game whose options a class holds."""
    return next(game for game in map(game_named, GAMES) if issubclass(rules, game.rules))


def games_with(feature: Callable[[Game], object]) -> str:
    """The names of the games that have a feature, for a message. Empty if none has."""
    return " and ".join(name for name in GAMES if feature(game_named(name)))


_imported: Callable[[str], Game] = cache(resolve_name)
