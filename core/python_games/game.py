"""The `Game` of a game in Python. It comes from the outline alone, so it runs none of the rules."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from operator import index
from typing import Any, Self

from trickwise.core.game import PYTHON_GAMES, PYTHON_ROBOTS, Display, Game
from trickwise.core.python_games import words
from trickwise.core.python_games.contract import CardGame
from trickwise.core.python_games.name import GameName, HouseRules
from trickwise.core.python_games.outline import NOTHING_TO_DECLARE, Layout, Outline
from trickwise.core.python_games.pack import OwnTerm
from trickwise.core.python_games.rulebook import PHASES, PythonRulebook
from trickwise.core.python_games.shuffle import Shuffle
from trickwise.core.rules import Rules
from trickwise.core.seats import SEATS, Seat
from trickwise.core.statistics import FinishedHand, SideResult


def game_of(name: GameName) -> Game:
    outline, pack = name.outline, name.outline.pack
    rules = outline.rules_class(HouseRules)
    rules._name = name  # type: ignore[attr-defined]
    rules()  # This checks the defaults.

    def idle_methods(chosen: Rules, _: Collection[str]) -> list[str]:
        used = {"bid": outline.bids, "declare": outline.declarations}
        used |= {"pass_card": ("pass_card",) if name.layout(chosen).passing else ()}
        return [method for method, calls in used.items() if not calls]

    return Game(
        name=name,
        robots_at=PYTHON_ROBOTS,
        analysis_at="trickwise.analysis.python_games:ANALYSIS",
        in_python=True,
        rules=rules,
        rulebook=PythonRulebook,
        deal=Shuffle,
        hand=pack.cards,
        card=type(next(iter(pack))),
        call=_call_class(outline.calls),
        phases=PHASES,
        idle_methods=idle_methods,
        seatings=lambda chosen: name.layout(chosen).seatings,
        details={"trumps": pack.suits},
        unit=lambda _: outline.unit,
        situation=words.situation,
        outcome=words.outcome,
        score_lines=lambda table, details: (),
        progress=words.progress,
        story=words.story,
        spell=words.speller(pack.pattern),
        situations=("all hands",),
        side_results=_side_results,
        gain=_lead,
        keeps_turn=(NOTHING_TO_DECLARE,) if outline.declarations else (),
        display=Display(
            pattern=pack.pattern,
            suit_order=outline.suits[::-1],
            roles=words.roles,
            further=words.further,
            detail=words.left_to_pass,
            phases=words.PHASES,
            call_columns=7 if all(len(call) < 4 for call in outline.calls) else 3,
        ),
    )


def _call_class(calls: Sequence[str]) -> Any:
    class Call(OwnTerm, example=" or ".join(calls[:3]) or "nothing: this game has no calls"):
        __slots__ = ()

        @classmethod
        def _find(cls, text: Any) -> Self | None:
            if not isinstance(text, str | bool):
                with suppress(TypeError, ValueError):
                    text = str(index(text))
            return super()._find(text)

    for code, call in enumerate(calls):
        Call._define(code, call)
    return Call


def _side_results(hand: FinishedHand) -> Iterator[SideResult]:
    for seat, score in zip(SEATS, hand.scores, strict=False):
        yield SideResult(seat, ["all hands"], None, score)


def _lead(scores: Sequence[int], seat: Seat, rules: Any) -> float:
    """A seat's score, less the mean of its opponents'."""
    gap = 2 if rules._name.layout(rules).partners else 4
    others = [score for at, score in enumerate(scores) if (at - seat.code) % gap]
    return scores[seat.code] - sum(others) / len(others)


def _any_game() -> Game:
    outline = Outline(PYTHON_GAMES, "", "points", "CDHS", tuple("23456789TJQKA"), (), 1, (), (), ())
    name = GameName(outline, "", "")
    name.code, name._layouts[name.game.rules()] = CardGame, Layout()
    return name.game


ANY_GAME = _any_game()
"""Stands for all the games in Python, where only their robots' methods matter."""
