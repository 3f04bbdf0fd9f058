# All that a compiled bridge robot may cimport. Each name is explained where it is declared.

from trickwise.core.bits cimport (
    bit, card_of, cardset_t, count, first, highest, holds, last, length, lowest, nth, prefer,
    rank_cards, rank_of, suit_cards, suit_of,
)
from trickwise.core.notes cimport note_integer, note_number, note_text
from trickwise.core.randomness cimport below, fraction, pick, rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport OVER, view_t
from trickwise.core.hand cimport (
    ACE, CLUBS, DIAMONDS, FRENCH_PACK, HEARTS, JACK, KING, QUEEN, SPADES, TEN, TWO, hcp,
    is_balanced, is_stopped, total_points,
)
from trickwise.core.bridge.auction cimport (
    DOUBLE, NOTRUMP, PASS, REDOUBLE, bid_of, bridge_of, bridge_t, is_vulnerable, level_of, strain_of
)
from trickwise.core.bridge.estimator cimport chance_of, estimate, estimate_t
from trickwise.core.bridge.solver.solving cimport solve_cards, solve_table, solve_tricks
from trickwise.robots.search.sampler cimport play_out, sample_world, sampler_t
from trickwise.robots.bridge.inference cimport read_bidders, start_sampler
from trickwise.robots.bridge.robot cimport BridgeRobot
