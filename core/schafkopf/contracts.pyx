"""How each of Schafkopf's games ranks the pack."""

from trickwise.core.bits cimport card_of
from trickwise.core.schafkopf.hand cimport (
    ACE, EICHEL, EIGHT, GERMAN_PACK, HERZ, KOENIG, NINE, OBER, SEVEN, TEN, UNTER
)
from trickwise.core.tricks cimport rank_pack, ranking_t


# One for each Solo, then the Wenz. A Sauspiel or Ramsch ranks as the Solo in Herz.
cdef ranking_t RANKINGS[5]


cdef const ranking_t* ranking_of(int contract) noexcept nogil:
    if is_wenz(contract):
        return &RANKINGS[4]
    if SOLO <= contract < SIE:
        return &RANKINGS[contract - (SOLO_TOUT if is_tout(contract) else SOLO)]
    return &RANKINGS[HERZ]


cdef list of_ranks(list ranks):
    return [card_of(suit, rank) for rank in ranks for suit in range(EICHEL, -1, -1)]


cdef list suits_of(list ranks):
    return [[card_of(suit, rank) for rank in ranks] for suit in range(4)]


cdef rank_games():
    for trump_suit in range(4):
        suits = suits_of([ACE, TEN, KOENIG, NINE, EIGHT, SEVEN])
        trumps = of_ranks([OBER, UNTER]) + suits.pop(trump_suit)
        rank_pack(&RANKINGS[trump_suit], GERMAN_PACK, trumps, suits)
    suits = suits_of([ACE, TEN, KOENIG, OBER, NINE, EIGHT, SEVEN])
    rank_pack(&RANKINGS[4], GERMAN_PACK, of_ranks([UNTER]), suits)


rank_games()
