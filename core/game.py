"""The list of games, and all that the rest of Trickwise knows about each."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast

from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError
from trickwise.core.notation import Term
from trickwise.core.rulebook import Rulebook
from trickwise.core.rules import Rules
from trickwise.core.seats import SEATS, Seat
from trickwise.core.sets import CardSet
from trickwise.core.statistics import FinishedHand, SideResult
from trickwise.core.text.spelling import spelled

COMPILED_GAMES = {
    "bridge": "trickwise.core.bridge.game:GAME",
    "spades": "trickwise.core.spades.game:GAME",
    "schafkopf": "trickwise.core.schafkopf.game:GAME",
}
"""Here and below, a `module:name` text stands for an object that is imported when first needed."""
SHIPPED_GAMES = {
    "hearts": "trickwise.games.hearts:Hearts",
    "euchre": "trickwise.games.euchre:Euchre",
}
"""The built-in games that are written in Python."""
GAME_NAMES = (*COMPILED_GAMES, *SHIPPED_GAMES)
DEFAULT_GAME = GAME_NAMES[0]
PYTHON_GAMES = "python_games"
"""The `game` of a robot that plays any game written in Python."""
PYTHON_ROBOTS = "trickwise.robots.python_games:ROBOTS"
LOADER = "trickwise.robots.loading.game_files"
"""The module that finds a game's code. It shares the robots' snapshots and importer."""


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
    moves_folder: Path | None = None
    """The folder of its moves.sql, if it does not store its moves as the compiled games do."""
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
    roles: Callable[[Any], Mapping[Seat, str]] = lambda view: {}
    """From a view of the play, what seats are known to be, such as declarer."""
    goal: Callable[[Any], str] = lambda rules: ""
    """What ends a game of several hands."""
    phases: Mapping[str, Mapping[str, str]] = {}
    """For each phase that is the game's own: the `question` that a person is asked, what another
    player is about `to_do`, and what that player `does` when the move itself is hidden."""
    detail: Callable[[Any], str] = lambda view: ""
    """From the view of a person who is to move, anything to add to the question."""
    further: Callable[[Any, Say], Iterable[str]] = lambda view, say: ()
    """From a view, whatever else its full text needs."""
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
    seatings: Callable[[Any], tuple[tuple[int, ...], ...]]
    """Under given rules, for each table of a board, which robot has each seat from North."""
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
    in_python: bool = False
    """Whether the rules are Python's. Its deals are then shuffles, and its hands are events."""
    deal: Callable[..., Any] = Deal
    """Reads a deal, with a dealer if that is to be another."""
    story: Callable[[Any, Say], Iterable[str]] | None = None
    """From any view, lines on how cards changed hands, if the moves alone do not tell that."""
    gain: Callable[[Sequence[int], Seat, Any], float] = lambda scores, seat, _: scores[seat.code]
    """What a hand's scores are worth to a seat, under given rules."""
    faced: Callable[[Any], dict[Seat, Any]] = lambda view: {view.seat: view.hand}
    """The hands that a view shows."""
    spell: Say = spelled
    """Writes a seat, card, call or contract in words and suit signs."""
    display: Display = Display()  # noqa: RUF009 (a tuple)
    conditions: str | None = None
    """The detail that is fixed with the deal, if any."""
    has_fixed_dealer: bool = False
    """Whether the same seat deals every board."""
    first_caller: int = 1
    """In a compiled game, how many places to the dealer's left the calls begin."""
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

    @property
    def reference(self) -> str:
        """What to give as the game, from the working folder."""
        origin = getattr(self.name, "origin", "") or self.name
        return os.path.relpath(origin) if os.path.isabs(origin) else str(origin)  # noqa: PTH117

    def __reduce__(self) -> tuple[Any, ...]:
        return game_named, (self.name,)

    def load_rules(self) -> None:
        """Refuse a stored game in Python whose files have changed or gone."""
        if self.in_python:
            cast(Any, self.name).loaded_code()

    def seats(self, rules: Rules) -> tuple[Seat, ...]:
        return SEATS[: len(self.seatings(rules)[0])]

    def has_partners(self, rules: Rules) -> bool:
        return self.seatings(rules) == ((0, 1, 0, 1), (1, 0, 1, 0))

    def pack(self, rules: Rules) -> int:
        return _pack(self.rulebook, rules)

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


def game_named(name: object) -> Game:
    """The game with a name or, if it is in Python, the one in a file or a class."""
    if isinstance(name, str) and hasattr(name, "game"):  # Such a name carries its game.
        return cast(Game, name.game)
    if name == PYTHON_GAMES:
        return cast(Game, _imported("trickwise.core.python_games.game:ANY_GAME"))
    if isinstance(name, str) and name in COMPILED_GAMES:
        return cast(Game, _imported(COMPILED_GAMES[name]))
    return cast(Game, _imported(LOADER).load_game(name).game)


def game_with(rules: type[Rules]) -> Game:
    """The game whose options a class holds."""
    if name := getattr(rules, "_name", None):
        return game_named(name)
    return next(game for game in map(game_named, COMPILED_GAMES) if issubclass(rules, game.rules))


def rulebook_for(rules: Rules) -> Rulebook:
    return game_with(type(rules)).rulebook(rules)


def family_of(game: object) -> str:
    """The game's own name if it is compiled. All the others share their robots."""
    return str(game) if isinstance(game, str) and game in COMPILED_GAMES else PYTHON_GAMES


def robots_of(game: object) -> GameRobots:
    """A game's robots, for which a game in Python need not be loaded."""
    if family_of(game) == PYTHON_GAMES:
        return cast(GameRobots, _imported(PYTHON_ROBOTS))
    return game_named(game).robots


def plays(robots_game: object, game: object) -> bool:
    """Whether a robot whose `game` is the first may sit down to the second."""
    return robots_game in (game, family_of(game)) or game == PYTHON_GAMES == family_of(robots_game)


def other_game(robot: str, robots_game: object, game: object) -> str:
    own = "the games in Python" if robots_game == PYTHON_GAMES else robots_game
    return f"{robot} plays {own}, not {game}"


def games_with(feature: Callable[[Game], object]) -> str:
    """The names of the compiled games that have a feature, for a message. Empty if none has."""
    return " and ".join(name for name in COMPILED_GAMES if feature(game_named(name)))


@lru_cache(64)
def _pack(rulebook: Callable[[Any], Rulebook], rules: Rules) -> int:
    return rulebook(rules).pack


_imported: Callable[[str], Any] = cache(resolve_name)
