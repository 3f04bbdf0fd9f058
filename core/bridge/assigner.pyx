"""A contract chosen from all four hands, for comparing card play without an auction."""

from trickwise.core.bridge.calls import Call, Contract, shortest_auction
from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError, brief
from trickwise.core.seats import SEATS, Seat

from libc.stdint cimport int16_t, uint64_t

from trickwise.core.bits cimport card_of, cardset_t, holds, length, suit_cards
from trickwise.core.bridge.auction cimport FIRST_BID, NOTRUMP, bid_of
from trickwise.core.buffers cimport sized_address
from trickwise.core.hand cimport (
    ACE, FRENCH_PACK, HEARTS, KING, SPADES, Hand, hcp, is_stopped, is_well_stopped, total_points
)


cdef inline bint has_top_control(cardset_t hand, int suit) noexcept nogil:
    return holds(hand, card_of(suit, ACE)) or (
        holds(hand, card_of(suit, KING)) and length(hand, suit) >= 2
    )


cdef int longest_fit(cardset_t both, int lowest, int highest) noexcept nogil:
    """The longest suit of eight or more in this range, the higher of equals; or -1."""
    cdef int suit, fit = -1, most = 8
    for suit in range(lowest, highest + 1):
        if length(both, suit) >= most:
            fit, most = suit, length(both, suit)
    return fit


cdef int bid_for(cardset_t one, cardset_t other) noexcept nogil:
    cdef cardset_t both = one | other, cards
    cdef int suit, points = hcp(both), total = total_points(one) + total_points(other)
    cdef int fit = longest_fit(both, 0, SPADES), major = longest_fit(both, HEARTS, SPADES)
    cdef bint on_top, controlled = True, topped = True, stopped = True, well_stopped = True
    for suit in range(4):
        cards = suit_cards(suit)
        on_top = has_top_control(one, suit) or has_top_control(other, suit)
        topped &= on_top
        controlled &= on_top or min(length(one, suit), length(other, suit)) <= 1
        stopped &= is_stopped(one & cards) or is_stopped(other & cards)
        well_stopped &= is_well_stopped(one & cards) or is_well_stopped(other & cards)
    if fit >= 0 and total >= 32 and points >= 30 and controlled:
        return bid_of(6, fit)
    if points >= 32 and topped:
        return bid_of(6, NOTRUMP)
    if points >= 25 and stopped or total >= 25 and well_stopped:
        return bid_of(3, NOTRUMP)
    if major >= 0 and total >= 25:
        return bid_of(4, major)
    if fit >= 0 and total >= 27:
        return bid_of(5, fit)
    return bid_of(1, NOTRUMP if fit < 0 else fit)


cdef int assignment(const cardset_t* hands) noexcept nogil:
    """Four times the contract's code, plus declarer's seat; or -1. Ties go to North, then East."""
    cdef int seat, declarer
    cdef int totals[4]
    for seat in range(4):
        totals[seat] = total_points(hands[seat])
    if max(totals[0], totals[1], totals[2], totals[3]) < 13:
        return -1
    declarer = totals[1] + totals[3] > totals[0] + totals[2]
    declarer += 2 * (totals[declarer + 2] > totals[declarer])
    return 4 * 3 * (bid_for(hands[declarer], hands[declarer ^ 2]) - FIRST_BID) + declarer


def read_assignment(int code):
    return None if code < 0 else (Contract._members[code >> 2], SEATS[code & 3])


def assign_contract(deal):
    """The contract and declarer that the points and fits suggest, or None to pass the deal out."""
    cdef cardset_t hands[4]
    deal = deal if isinstance(deal, Deal) else Deal(deal)
    for seat in range(4):
        hands[seat] = (<Hand?>deal.hands[seat]).bits
    return read_assignment(assignment(hands))


def assign_many(low_bits, high_bits, answers):
    """Fill in `answers`, of int16, for deals given as the two bits of each card's seat."""
    cdef cardset_t hands[4]
    cdef Py_ssize_t i, size = len(answers)
    cdef const uint64_t* low = <uint64_t*>sized_address(low_bits, 8 * size, False)
    cdef const uint64_t* high = <uint64_t*>sized_address(high_bits, 8 * size, False)
    cdef int16_t* codes = <int16_t*>sized_address(answers, 2 * size, True)
    for i in range(size):
        hands[0] = FRENCH_PACK & ~low[i] & ~high[i]
        hands[1], hands[2], hands[3] = low[i] & ~high[i], ~low[i] & high[i], low[i] & high[i]
        codes[i] = assignment(hands)


def checked_assignment(answer):
    """An assigner's answer, with any text read."""
    if answer is None:
        return None
    if not isinstance(answer, (tuple, list)) or len(answer) != 2:
        raise UsageError(f'a contract is a pair such as ("4H", "S"), or None, not {brief(answer)}')
    return Contract(answer[0]), Seat(answer[1])


def assigned_calls(deal, answer):
    """The shortest auction that reaches an assigner's answer."""
    if answer is None:
        return [Call("Pass")] * 4
    contract, declarer = checked_assignment(answer)
    codes = shortest_auction(deal.dealer.code, contract.code, declarer.code)
    return [Call._members[code] for code in codes]
