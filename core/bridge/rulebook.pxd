# The rules as plain functions, for search: a view holds all that they need. See `Rulebook`.

from trickwise.core.dealing cimport deal_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.tricks cimport ranking_t


cdef void open_hand(state_t* state, const deal_t* deal) noexcept nogil
# The cards are played even if the table's own rules would stop after the auction.
cdef void take_action(state_t* state, int action) noexcept nogil
cdef const ranking_t* ranking_of(int strain) noexcept nogil
