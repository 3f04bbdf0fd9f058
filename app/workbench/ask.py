"""Asks a robot for one move. Robots call this too, so heavy imports are deferred."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from trickwise.core.errors import UsageError, brief
from trickwise.robots.base import Robot
from trickwise.robots.search.worlds import move_of


class Question(NamedTuple):
    """One hand and the calls so far, as a player gives them."""

    hand: str
    auction: str = ""
    dealer: str | None = None
    vulnerable: str | None = None
    game: str | None = None
    rules: Mapping[str, object] | None = None
    seed: str = ""


def ask(
    robot: str | type[Robot],
    view: object = None,
    *,
    hand: object = None,
    auction: str | Sequence[str] = "",
    dealer: str | None = None,
    vulnerable: str | None = None,
    game: str | None = None,
    rules: Mapping[str, object] | None = None,
    seed: str = "",
    position: str | None = None,
) -> Any:
    """A robot's call with `hand` after `auction`, or its move in a `position` record.

    Given a `view`, it is the move of a built-in robot, which another robot can pass off as its own.
    """
    has_details = any((auction, dealer, vulnerable, game, rules, seed))
    given = [each is not None for each in (view, hand, position)]
    if sum(given) != 1 or (has_details and hand is None):
        raise UsageError("give a view, a position, or a hand with its options")
    if view is not None:
        return move_of(robot, view)
    if position is not None:
        from trickwise.core.positions.record import read_record

        return answer_to(robot, read_record(position)).action
    if not isinstance(auction, Sequence):
        raise UsageError(f"an auction is text or a list of calls, not {brief(auction)}")
    calls = auction if isinstance(auction, str) else ", ".join(map(str, auction))
    question = Question(str(hand), calls, dealer, vulnerable, game, rules, str(seed))
    return answer_to(robot, question).action


def answer_to(robot: str | type[Robot], asked: Any) -> Any:
    """The `Answer` to a `Question`, or in a `Position`."""
    from trickwise.catalogue import entered
    from trickwise.core.positions.from_auction import position_with
    from trickwise.core.seats import Seat
    from trickwise.workbench.consulting import consult

    if not isinstance(asked, Question):
        return consult(entered(robot, asked.game.name, in_process=True)[0], asked)
    entrant, game = entered(robot, asked.game, in_process=True)
    if asked.vulnerable and not game.conditions:
        raise UsageError(f"nobody is vulnerable in {game.name}")
    conditions = game.conditions_code({"vulnerable": asked.vulnerable or "None"})
    rules, dealer = game.rules.read(asked.rules or {}), Seat(asked.dealer or "N")
    position = position_with(
        game, rules, asked.hand, asked.auction, dealer, conditions=conditions, seed=asked.seed
    )
    return consult(entrant, position)
