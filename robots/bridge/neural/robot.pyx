"""The robot that bids by a network."""

from dataclasses import replace

from trickwise.robots.bridge.meaning import meaning_of_hands
from trickwise.robots.bridge.neural.network import shipped_network
from trickwise.robots.bridge.systems import NEURAL_CARD

from trickwise.core.bits cimport bit, cardset_t
from trickwise.core.bridge.auction cimport CALLS, bridge_of, bridge_t
from trickwise.core.hand cimport FRENCH_PACK, Hand
from trickwise.core.network cimport units_t
from trickwise.core.randomness cimport Random, fraction, pick, rng_t
from trickwise.core.view cimport view_t
from trickwise.robots.bridge.neural.network cimport Network, best_call, fit_of, score_calls
from trickwise.robots.bridge.robot cimport BridgeRobot, replay


cdef enum:
    WALKS = 32
    STEPS = 300
    STRIDE = 15


cdef list hands_that_call(const units_t* weights, bridge_t* bridge):
    """A fair sample of the hands that make all the last caller's calls, at any vulnerability.

    Dealing until one fits would never find a rare call's, so each walk swaps a card at a time.
    """
    cdef Random random = Random(0)
    cdef cardset_t hand, other
    cdef double fit, other_fit
    cdef int walk, step, seat = (bridge.length - 1) & 3
    hands = []
    for walk in range(WALKS):
        bridge.vulnerable, hand, fit = walk & 3, 0, 0
        for _ in range(13):
            hand |= bit(pick(&random.rng, FRENCH_PACK & ~hand))
        for step in range(STEPS):
            other = hand ^ bit(pick(&random.rng, hand))
            other |= bit(pick(&random.rng, FRENCH_PACK & ~hand))
            other_fit = fit_of(weights, bridge, 0, seat, other)
            if fraction(&random.rng) * fit <= other_fit:
                hand, fit = other, other_fit
            if fit == 1 and 2 * step >= STEPS and step % STRIDE == 0:
                hands.append(Hand()._with_mask(hand))
    return hands


class _Card:
    """A subclass that bids otherwise must not have its calls read as the shipped network's."""

    def __get__(self, robot, owner):
        has_own_calls = owner.bid is not Neural.bid or hasattr(owner, "bid_batch")
        if has_own_calls or owner._network is not shipped_network:
            return replace(NEURAL_CARD, notes="with changes of its own")
        return NEURAL_CARD


cdef class Neural(BridgeRobot):
    """A network that learned a system of its own, by imitation and then by self-play."""

    cdef Network network
    convention_card = _Card()
    _network = staticmethod(shipped_network)  # Training seats subclasses with other weights.

    def __cinit__(self):
        self.network = <Network?>self._network()
        if self.network is None:
            raise TypeError("the robot has no network")

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        cdef const bridge_t* bridge = bridge_of(view)
        cdef float scores[CALLS]
        score_calls(self.network.weights, bridge, bridge.length, view.dealer, view.hand, scores)
        return best_call(scores, view.legal)

    def explain(self, auction):
        """What most of the hands hold that make the auction's last call, or None if few do."""
        cdef bridge_t bridge
        replay(auction, &bridge)
        if not bridge.length:
            return None
        return meaning_of_hands(hands_that_call(self.network.weights, &bridge))
