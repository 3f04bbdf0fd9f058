# All that a compiled Schafkopf robot may cimport. Each name is explained where it is declared.

from trickwise.core.bits cimport (
    bit, card_of, cardset_t, count, first, highest, holds, last, length, lowest, nth, prefer,
    rank_cards, rank_of, suit_cards, suit_of,
)
from trickwise.core.notes cimport note_integer, note_number, note_text
from trickwise.core.randomness cimport below, fraction, pick, rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport OVER, view_t
from trickwise.core.schafkopf.contracts cimport (
    PASS, RAMSCH, SAUSPIEL, SIE, SOLO, SOLO_TOUT, WENZ, WENZ_TOUT, is_declaring, known_allies,
    ranking_of, schafkopf_of, schafkopf_t,
)
from trickwise.core.schafkopf.hand cimport ACE, GERMAN_PACK, OBER, TEN, UNTER, points_of
from trickwise.robots.search.sampler cimport play_out, sample_world, sampler_t
from trickwise.robots.schafkopf.inference cimport start_sampler
from trickwise.robots.schafkopf.robot cimport SchafkopfRobot
