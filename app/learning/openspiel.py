"""Seats an OpenSpiel bot or policy at bridge or Spades.

An OpenSpiel state holds all four hands. So for each move the agent gets a state in which the cards
that its seat cannot see have been dealt afresh.
"""

import inspect
from functools import cache
from typing import Any

from trickwise.core.bridge.calls import Call
from trickwise.core.cards import Card
from trickwise.core.errors import UsageError, brief
from trickwise.core.seats import Seat
from trickwise.core.spades.calls import SpadesCall
from trickwise.robots.bridge.robot import BridgeRobot
from trickwise.robots.search.worlds import sample_worlds
from trickwise.robots.spades.robot import SpadesRobot

try:
    import pyspiel
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "install OpenSpiel with `pip install trickwise[openspiel]`"
    ) from error


FIRST_CALL = 52
"""OpenSpiel numbers the cards first, and then the calls in the order of our codes."""


@cache
def _load(name: str, **parameters: bool) -> tuple[Any, list[Card]]:
    """A game, and the card of each of its action numbers."""
    game = pyspiel.load_game(name, parameters)
    state, chance = game.new_initial_state(), pyspiel.PlayerId.CHANCE
    return game, [Card(state.action_to_string(chance, number)) for number in range(FIRST_CALL)]


class _SpadesBroken:
    """A state in which spades may be led, which OpenSpiel's own never allows before it must."""

    def __init__(self, state: Any, legal: list[int]) -> None:
        self._state, self._legal = state, legal

    def __getattr__(self, name: str) -> Any:
        return getattr(self._state, name)

    def __str__(self) -> str:
        return str(self._state)

    def legal_actions(self, player: int | None = None) -> list[int]:
        return self._legal if player in (None, self._state.current_player()) else []

    def legal_actions_mask(self, player: int | None = None) -> list[int]:
        legal = self.legal_actions(player)
        return [int(action in legal) for action in range(self._state.num_distinct_actions())]


class _Adapter:
    _agent: Any = None

    def agent(self, game: Any, player: int, seed: int) -> Any:
        """The bot or policy for one player of an OpenSpiel game. It is asked for at each hand."""
        raise UsageError(f"{type(self).__name__} must define agent(self, game, player, seed)")

    def _move(self, view: Any, game: Any, cards: list[Card], first: Seat, call: Any) -> Any:
        """`first` is the seat that OpenSpiel calls player 0, and `call` the class of calls."""
        [world] = sample_worlds(view, 1, weighted=False)
        hands = [list(hand) for hand in world.hands]
        tricks = [*view.tricks, view.trick]
        for trick in tricks:  # Not `world.deal`, since OpenSpiel knows of no passing of cards.
            for turn, card in enumerate(trick.cards):
                hands[(trick.leader.code + turn) % 4].append(card)
        dealt = zip(*(sorted(hands[(first.code + at) % 4]) for at in range(4)), strict=True)
        numbers = [cards.index(card) for four in dealt for card in four]
        numbers += [FIRST_CALL + (0 if c == "Blind Nil" else c.code) for c in view.auction]
        numbers += [cards.index(card) for trick in tricks for card in trick.cards]
        state = game.new_initial_state()
        for number in numbers:
            state.apply_action(number)
        state = self._as_shown(state, view, cards)
        if (number := self._choose(state, game, view)) not in state.legal_actions():
            raise UsageError(f"the OpenSpiel agent chose {brief(number)}, which is not legal")
        return cards[number] if number < FIRST_CALL else call._members[number - FIRST_CALL]

    def _as_shown(self, state: Any, view: Any, cards: list[Card]) -> Any:
        return state

    def _choose(self, state: Any, game: Any, view: Any) -> Any:
        key = state.current_player(), getattr(view, "hand_no", 1)
        if not self._agent or self._agent[0] != key:
            self._agent = key, self.agent(game, key[0], view.rng.getrandbits(31))
        agent = self._agent[1]
        if hasattr(agent, "step"):
            is_compiled = not inspect.isfunction(getattr(type(agent), "step", None))
            if is_compiled and isinstance(state, _SpadesBroken):
                state = state._state  # C++ takes only the real thing.
            return agent.step(state)
        chances = agent.action_probabilities(state)
        left = view.rng.random() * sum(chances.values())
        for action, chance in chances.items():
            left -= chance
            if left < 0:
                return action
        return None


class OpenSpielBridge(_Adapter, BridgeRobot):
    """Subclass it, and define `agent`."""

    def bid(self, view: Any) -> Any:
        dealer_vul, other_vul = (s in view.vulnerability for s in (view.dealer, view.dealer.left))
        loaded = _load(
            "bridge", use_double_dummy_result=False, dealer_vul=dealer_vul, non_dealer_vul=other_vul
        )
        return self._move(view, *loaded, view.dealer, Call)

    play = bid


class OpenSpielSpades(_Adapter, SpadesRobot):
    """Subclass it, and define `agent`. It never bids blind nil, and passes its lowest cards."""

    def blind_nil(self, view: Any) -> Any:
        return "Look"

    def pass_card(self, view: Any) -> Any:
        return view.legal.lowest()

    def _as_shown(self, state: Any, view: Any, cards: list[Card]) -> Any:
        state.set_current_scores(view.scores[:: -1 if state.current_player() % 2 else 1])
        if len(view.auction) < 4 or len(view.legal) == len(state.legal_actions()):
            return state
        return _SpadesBroken(state, sorted(map(cards.index, view.legal)))

    def bid(self, view: Any) -> Any:
        if view.rules.jokers or view.rules.lowest_club or not view.rules.break_spades:
            raise UsageError("OpenSpiel's Spades has no jokers or lowest club, and breaks spades")
        return self._move(view, *_load("spades"), view.dealer.left, SpadesCall)

    play = bid
