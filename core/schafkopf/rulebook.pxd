# The rules as plain functions, for search: a view holds all that they need. See `Rulebook`.

from trickwise.core.dealing cimport deal_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.schafkopf.contracts cimport tariff_t


cdef void open_hand(state_t* state, const deal_t* deal, const tariff_t* tariff) noexcept nogil
cdef void take_action(state_t* state, int action) noexcept nogil
