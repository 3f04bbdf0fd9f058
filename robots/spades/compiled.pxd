# All that a compiled Spades robot may cimport. Each name is explained where it is declared.

from trickwise.core.bits cimport (
    bit, card_of, cardset_t, count, first, highest, holds, last, length, lowest, nth, prefer,
    rank_cards, rank_of, suit_cards, suit_of,
)
from trickwise.core.notes cimport note_integer, note_number, note_text
from trickwise.core.randomness cimport below, fraction, pick, rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport OVER, view_t
from trickwise.core.hand cimport (
    ACE, BIG_JOKER, CLUBS, DIAMONDS, HEARTS, JACK, KING, LITTLE_JOKER, QUEEN, SPADES, TEN, TWO
)
from trickwise.core.spades.bids cimport (
    BLIND_NIL, NIL, NO_BID, contract_of, contract_tricks, is_nil, spades_broken, spades_of, spades_t
)
from trickwise.robots.search.sampler cimport play_out, sample_world, sampler_t
from trickwise.robots.spades.inference cimport start_sampler
from trickwise.robots.spades.robot cimport SpadesRobot
