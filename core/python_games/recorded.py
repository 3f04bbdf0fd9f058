"""A stored hand of a game in Python, told from its events, so that none of its rules are run."""

from collections.abc import Sequence
from typing import Any, cast

from trickwise.core.game import Game
from trickwise.core.python_games.history import MOVES, Event
from trickwise.core.python_games.name import GameName
from trickwise.core.python_games.shuffle import Shuffle
from trickwise.core.rulebook import Rulebook
from trickwise.core.seats import SEATS
from trickwise.core.tricks import trick_of


class RecordedHand:
    """It has as much of a `TableState`, and of that table's view, as is needed to show a hand."""

    conditions = assigned = 0
    board = 1

    def __init__(
        self,
        game: Game,
        rulebook: Rulebook,
        deal: Shuffle,
        history: Sequence[Event],
        hand_no: int,
        before: Sequence[int],
        scores: Sequence[int] | None,
        plays_on: bool,
    ) -> None:
        self.rulebook, self.deal, self.history, self.hand_no = rulebook, deal, history, hand_no
        self.is_over, self.plays_on = scores is not None, plays_on
        self.scores, self.standing = tuple(before), (hand_no, tuple(before), ())
        self.totals = tuple(map(sum, zip(before, scores or [0] * len(before), strict=True)))
        phases = {method: phase for phase, method in game.phases.items()}
        self.moves = tuple(
            (each.source, phases[each.kind], each.call or each.cards[0])
            for each in history
            if each.kind in MOVES
        )
        self.seat = self.moves[0][0] if self.moves else deal.dealer
        self.first_view = self
        nothing = self.trumps = game.hand(())
        held = dict.fromkeys(SEATS[: rulebook.seats], nothing)
        for event in history[: next((at for at, e in enumerate(history) if e.kind in MOVES), None)]:
            if event.kind == "move":
                held = {seat: cards - event.cards for seat, cards in held.items()}
                held |= {event.to: held[event.to] | event.cards} if event.to in held else {}
        self.dealt = tuple(held.values())
        plays: list[tuple[Any, Any]] = []
        self.tricks = []
        for event in (each for each in history if each.kind == "play"):
            plays.append((event.source, event.cards[0]))
            if event.to:
                self.tricks.append(trick_of(plays, event.to, nothing))
                plays = []
        self.trick = trick_of(plays, None, nothing)
        self._ranks = cast(GameName, game.name).outline.ranks

    def view(self, _seat: object = None) -> "RecordedHand":
        return self

    def strength(self, card: Any) -> int:
        """By the pack's order of ranks, since a hand's own ranking is not stored."""
        return self._ranks.index(card.rank) if card.rank in self._ranks else int(card.code)
