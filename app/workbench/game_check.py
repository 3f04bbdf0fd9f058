"""Plays a game in Python at random, and holds it to the promises that the built-in games keep."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from trickwise.core.errors import GameError, IllegalActionError, NotationError, UsageError
from trickwise.core.game import Game, game_named
from trickwise.core.positions.position import position_of
from trickwise.core.positions.record import write_record
from trickwise.core.python_games.shuffle import Shuffle
from trickwise.core.randomness import Random
from trickwise.core.rules import Rules
from trickwise.core.table import TableState
from trickwise.core.text.words import counted
from trickwise.robots.python_games.sampler import NoWorldFound
from trickwise.robots.search.worlds import sample_worlds

CLOSE_LOOKS = 300
"""The hands, under each choice of rules, that are also replayed, redealt and sampled."""
SWAPS = 4


def check_game(given: str, chosen: Mapping[str, str], boards: int, seed: str) -> Iterator[str]:
    """Yield a line for each choice of rules that passes, and raise `GameError` at a problem."""
    game = game_named(given)
    if not game.in_python:
        raise UsageError(f"{game.name} is compiled, and this checks the games written in Python")
    trials = [game.rules.read(chosen)] if chosen else _choices_of_rules(game)
    usual, total = game.rules().as_dict(), 0
    for at, rules in enumerate(trials):
        hands = _Check(game, rules, seed).run(max(1, boards // 10) if at else boards)
        changed = [f"{n}={str(v).lower()}" for n, v in rules.as_dict().items() if v != usual[n]]
        total += hands
        yield f"{', '.join(changed) or 'The usual rules'}: {counted(hands, 'hand')}"
    yield f"{game.name}: no problems in {counted(total, 'hand')}."


def _choices_of_rules(game: Game) -> list[Rules]:
    """The usual rules, and then each house rule with its other words, or with its extremes."""
    choices = [game.rules()]
    for rule in fields(game.rules):
        allowed = rule.metadata["allowed"] or (False, True)
        values = (allowed[0], allowed[-1]) if isinstance(allowed, range) else allowed
        choices += [game.rules.read({rule.name: value}) for value in values]
    return list(dict.fromkeys(choices))


class _Check:
    def __init__(self, game: Game, rules: Rules, seed: str) -> None:
        self._game, self._rng = game, random.Random(seed)
        self._table = TableState(game.rulebook(rules), seed)
        self._twin = TableState(game.rulebook(rules))
        self._has_partners = game.has_partners(rules)

    def run(self, boards: int) -> int:
        table, hands, choices = self._table, 0, 0
        for board in range(1, boards + 1):
            table.start_board(board)
            while True:
                # Random calls seldom pass all round, so some hands favour one end of the options.
                habit, turns = self._rng.choice([None, None, 0, -1]), []
                while not table.is_over:
                    turns.append(table.view())
                    is_habit = habit is not None and self._rng.random() < 0.85
                    table.apply(
                        table.legal[habit or 0] if is_habit else self._rng.choice(table.legal)
                    )
                choices += any(len(view.legal) > 1 for view in turns)
                if self._has_partners and (scores := table.scores) and scores[:2] != scores[2:]:
                    raise self._problem(f"partners score apart: {scores}", len(turns))
                if hands < CLOSE_LOOKS and turns:
                    self._check_repeats(turns)
                    moment = self._rng.randrange(len(turns))
                    self._check_secrecy(turns[: moment + 1])
                    self._check_sampling(turns[moment], moment)
                hands += 1
                if not table.plays_on:
                    break
                table.start_board(board, table.hand_no + 1)
        if not choices:
            raise self._problem("no robot ever has a choice", 0)
        return hands

    def _restart(self, deal: Shuffle) -> TableState:
        self._twin.resume(deal, 0, self._table.board, *self._table.standing)
        return self._twin

    def _check_repeats(self, turns: list[Any]) -> None:
        twin, cause = (
            self._restart(self._table.deal),
            "Rules may not draw random numbers, or keep state",
        )
        for at, (view, (_, _, action)) in enumerate(zip(turns, self._table.moves, strict=True)):
            if twin.is_over or twin.view() != view:
                raise self._problem(f"the same deal and actions lead elsewhere. {cause}", at)
            twin.apply(action)
        if (twin.scores, twin.plays_on) != (self._table.scores, self._table.plays_on):
            raise self._problem(f"the same hand ends otherwise a second time. {cause}", len(turns))

    def _check_secrecy(self, turns: list[Any]) -> None:
        """Swapping two cards that a seat has never seen must change nothing that it can tell."""
        view, deal = turns[-1], self._table.deal
        seen = {card for event in view.history for card in event.cards}
        seen |= {action for _, _, action in self._table.moves[: len(turns) - 1]}
        places = [at for at, card in enumerate(deal.cards) if card not in seen]
        for _ in range(SWAPS if len(places) > 1 else 0):
            cards, (one, other) = list(deal.cards), self._rng.sample(places, 2)
            cards[one], cards[other] = cards[other], cards[one]
            if (at := self._leak_at(Shuffle(cards, deal.dealer), turns)) is not None:
                swap = (
                    f"{cards[one]} and {cards[other]}, which {view.seat.name.title()} has not seen"
                )
                advice = "Ask a seat whatever it holds, and use table.show for what all may know"
                raise self._problem(f"who is asked, or for what, depends on {swap}. {advice}", at)

    def _leak_at(self, deal: Shuffle, turns: list[Any]) -> int | None:
        twin, viewer = self._restart(deal), turns[-1].seat
        for at, (view, move) in enumerate(zip(turns, self._table.moves, strict=False)):
            if twin.is_over:
                return None  # An ending is there for all to see.
            now: Any = twin.view(viewer)
            if _public(now.history) != _public(view.history):
                return None  # The rules have shown or moved other cards, as they are free to.
            is_forced_lead = self._game.phases[move[1]] == "play" and not view.played
            if (twin.to_act, twin.phase) != move[:2]:
                return None if is_forced_lead else at  # As where the lowest club leads.
            if view.seat == viewer and now.history == view.history and now != view:
                return at
            try:
                twin.apply(move[2])
            except (IllegalActionError, NotationError):
                return None
        return None

    def _check_sampling(self, view: Any, moment: int) -> None:
        try:
            sample_worlds(view, 1, Random(moment))
        except NoWorldFound as error:
            advice = "If a hidden card decides what all are told, such as trumps, use table.show"
            raise self._problem(f"robots cannot search here: {error}. {advice}", moment) from None

    def _problem(self, text: str, moves: int) -> GameError:
        actions = tuple(action for _, _, action in self._table.moves[:moves])
        record = write_record(position_of(self._game, self._table, actions=actions))
        return GameError(f"in {self._game.reference}, {text}.\n\n{record}")


def _public(history: Any) -> list[object]:
    """What every seat sees of some events."""
    return [
        (
            *event[:4],
            event.size,
            event.cards if event.kind == "show" or "turned" in event[1:3] else (),
        )
        for event in history
    ]
