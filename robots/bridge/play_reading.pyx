"""Weighs the hidden hands by how well they explain the cards that the others have played."""

from trickwise.core.bridge.views import PlayView
from trickwise.core.cards import Card

from libc.string cimport memset

from trickwise.core.bits cimport cardset_t, count, holds
from trickwise.core.randomness cimport next_word, rng_t
from trickwise.core.network cimport exponential
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport PLAY, View, view_t
from trickwise.robots.bridge.card_features cimport list_choices, play_features_t
from trickwise.robots.bridge.heuristic cimport judge_choices, suit_memory_t
from trickwise.robots.bridge.inference cimport see_conventions, start_sampler
from trickwise.robots.search.sampler cimport sample_hands, sampler_t


cdef double SHARPNESS = 7  # Each seventh of a trick at risk makes a card e times rarer.
cdef double NOISE = 0.12  # The share of plays that are taken to be random.
cdef int STRIDE = 24


cdef void judge_afresh(const view_t* view, play_features_t* features, float* costs) noexcept nogil:
    cdef suit_memory_t memory
    memset(memory.suits, 0, sizeof(memory.suits))
    judge_choices(view, features, &memory, costs)


cdef double chance_of_card(const sampler_t* sampler, const view_t* view, int card) noexcept nogil:
    cdef play_features_t features
    cdef float costs[13]
    cdef cardset_t equals = sampler.equals(view, card)
    cdef double weight, total = 0, own = 0, least = 13
    cdef int at
    list_choices(view, &features)
    if features.count < 2:
        return 1.0 / count(view.legal)
    judge_afresh(view, &features, costs)
    for at in range(features.count):
        least = min(least, costs[at])
    for at in range(features.count):
        weight = exponential(SHARPNESS * (least - costs[at]))
        total += weight
        own += weight * holds(equals, features.choices[at].card)
    return (1 - NOISE) * own / total / count(equals) + NOISE / count(view.legal)


cdef double chance_of_play(const sampler_t* sampler, const cardset_t* hands) noexcept nogil:
    cdef const view_t* view = &sampler.view
    cdef cardset_t cards[4]
    cdef state_t world
    cdef double chance = 1
    cdef int at
    for at in range(4):
        cards[at], world.view.totals[at] = hands[at] | sampler.played[at], 0
    world.view.hand_no = 0
    sampler.reopen(sampler, cards, NULL, &world)
    for at in range(view.tricks.count):
        if sampler.layouts.possible[world.view.seat]:
            chance *= chance_of_card(sampler, &world.view, view.tricks.cards[at])
        sampler.apply(&world, view.tricks.cards[at])
    return chance


cdef const view_t* in_play(view) except NULL:
    if not isinstance(view, PlayView) or (<View>view).data.phase != PLAY or not view.legal:
        raise TypeError("expected the view of a seat that is to play a card")
    return &(<View>view).data


def weighed_hands(view, int samples):
    """Deals that fit the auction, each as the four masks held now, with its weight."""
    cdef sampler_t sampler
    cdef cardset_t hands[4]
    start_sampler(&sampler, in_play(view), True)
    _kept = see_conventions(&sampler, (<View>view).convention_cards)
    sampler.stride = STRIDE
    cdef rng_t rng = rng_t(state=next_word(&(<View>view).rng.rng))
    chances, weights = {}, {}
    for _ in range(samples):
        sample_hands(&sampler, &rng, hands)
        key = hands[0], hands[1], hands[2], hands[3]
        if key not in chances:
            chances[key] = chance_of_play(&sampler, hands)
        weights[key] = weights.get(key, 0) + chances[key]
    return weights


def foreseen_costs(view):
    """The tricks that `heuristic` expects each card to give away. Of equal cards it lists one."""
    cdef play_features_t features
    cdef float costs[13]
    list_choices(in_play(view), &features)
    judge_afresh(in_play(view), &features, costs)
    return {Card._members[features.choices[at].card]: costs[at] for at in range(features.count)}
