"""The network that scores calls. training/neural makes its weights."""

import struct
from array import array
from functools import cache
from pathlib import Path

from trickwise.core.bridge.views import BidView
from trickwise.core.errors import TrickwiseError

cimport cython
from libc.string cimport memcpy, memset

from trickwise.core.bits cimport first
from trickwise.core.bridge.auction cimport (
    CALLS, FIRST_BID, PASS, add_call, bridge_of, legal_calls, strain_of
)
from trickwise.core.buffers cimport sized_address
from trickwise.core.network cimport LAYER_ROWS, NO_UNITS, WIDTH, add_layer, add_rows, exponential
from trickwise.core.view cimport View
from trickwise.robots.bridge.neural.features cimport describe, facts_t


cdef enum:
    BLOCKS = 4  # A hidden layer is this many blocks of WIDTH units.
    HIDDEN_LAYERS = 3
    CACHE_LINE = 64

cdef double MISFIT = 0.002  # The weight of a hand with which another call was only just better.

cdef facts_t _any
cdef bridge_t _no_calls
describe(&_any, &_no_calls, 0, 0, 0)
cdef int FACTS = _any.end
cdef int ROWS = BLOCKS * (FACTS + ((HIDDEN_LAYERS - 1) * BLOCKS + 1) * LAYER_ROWS)

SIZES = (FACTS, *[BLOCKS * WIDTH] * HIDDEN_LAYERS, WIDTH)
SCALES = tuple([_any.scale_sizes[at] for at in range(_any.scales)])


cdef inline int by_jump(int bid, int highest) noexcept nogil:
    """A bid's second output, which goes by its strain and by how many levels it skips.

    What is learned about raising to two thus tells a little about raising to three.
    """
    cdef int skipped = (bid - max(highest + 1, <int>FIRST_BID)) // 5
    return min(CALLS + 5 * max(skipped, 0) + strain_of(bid), WIDTH - 1)


SECOND_OUTPUTS = tuple([
    tuple([by_jump(call, bid) if call >= FIRST_BID else WIDTH - 1 for call in range(CALLS)])
    for bid in range(CALLS)
])


cdef inline const units_t* add_blocks(
    units_t* sums, const units_t* layer, const units_t* inputs
) noexcept nogil:
    """One block of a layer's units. Returns the weights that follow its own."""
    cdef int block
    for block in range(BLOCKS):
        add_layer(sums, sums if block else NO_UNITS, layer + block * LAYER_ROWS, inputs + block)
    return layer + BLOCKS * LAYER_ROWS


cdef void score_facts(
    const units_t* weights, const facts_t* facts, int highest, float* scores
) noexcept nogil:
    cdef units_t units[HIDDEN_LAYERS][BLOCKS]
    cdef units_t outputs
    cdef int layer, block, call
    for block in range(BLOCKS):
        add_rows(&units[0][block], NO_UNITS, weights, facts.rows, facts.count)
        weights += FACTS
    for layer in range(1, HIDDEN_LAYERS):
        for block in range(BLOCKS):
            weights = add_blocks(&units[layer][block], weights, units[layer - 1])
    add_blocks(&outputs, weights, units[HIDDEN_LAYERS - 1])
    for call in range(CALLS):
        scores[call] = outputs.of[call]
        scores[call] += outputs.of[by_jump(call, highest) if call >= FIRST_BID else WIDTH - 1]


cdef void score_calls(
    const units_t* weights, const bridge_t* bridge, int calls, int dealer, cardset_t hand,
    float* scores,
) noexcept nogil:
    cdef facts_t facts
    cdef int highest = describe(&facts, bridge, calls, (dealer + calls) & 3, hand)
    score_facts(weights, &facts, highest, scores)


cdef int best_call(const float* scores, cardset_t legal) noexcept nogil:
    cdef int call, best = PASS
    while legal:
        call = first(legal)
        legal &= legal - 1
        best = call if scores[call] > scores[best] else best
    return best


cdef double fit_of(
    const units_t* weights, const bridge_t* bridge, int dealer, int seat, cardset_t hand
) noexcept nogil:
    cdef float scores[CALLS]
    cdef bridge_t so_far
    cdef int at, best
    cdef double fit = 1
    memset(&so_far, 0, sizeof(so_far))
    for at in range(bridge.length):
        if (dealer + at) & 3 == seat:
            score_calls(weights, bridge, at, dealer, hand, scores)
            best = best_call(scores, legal_calls(&so_far, seat))
            if best != bridge.calls[at]:
                fit *= MISFIT * exponential(scores[bridge.calls[at]] - scores[best])
        add_call(&so_far, (dealer + at) & 3, bridge.calls[at])
    return max(fit, 1e-90)  # The sampler multiplies three of these.


@cython.final
cdef class Network:
    """A table of weights, at first all zero."""

    def __cinit__(self):
        self.memory = bytearray(ROWS * sizeof(units_t) + CACHE_LINE)
        cdef char* start = self.memory
        self.weights = <units_t*>(start + (-<size_t>start & CACHE_LINE - 1))

    @property
    def address(self):
        return <size_t>self.weights

    def load(self, table):
        """Take new weights, as 32-bit floats."""
        cdef Py_ssize_t size = ROWS * sizeof(units_t)
        memcpy(self.weights, sized_address(table, size, False), size)

    def judge(self, views):
        """Flat arrays for training: the views' scores of every call, and their facts' rows.

        A third says where each view's facts end, and a fourth gives each view's highest bid.
        """
        cdef facts_t facts
        cdef float scores[CALLS]
        cdef const bridge_t* bridge
        cdef View view
        all_scores, all_facts, ends, bids = array("f"), array("i"), array("i", [0]), array("i")
        for view in views:
            if not isinstance(view, BidView):
                raise TypeError("the network judges only views of bridge's bidding")
            bridge = bridge_of(&view.data)
            bids.append(describe(&facts, bridge, bridge.length, view.data.seat, view.data.hand))
            score_facts(self.weights, &facts, bridge.bid, scores)
            all_scores.frombytes((<char*>scores)[:sizeof(scores)])
            all_facts.frombytes((<char*>facts.rows)[:facts.count * sizeof(int)])
            ends.append(len(all_facts))
        return all_scores, all_facts, ends, bids


def network_in(path):
    """The network in a file of 16-bit floats."""
    content, network = Path(path).read_bytes(), Network()
    if len(content) != 2 * WIDTH * ROWS:
        raise TrickwiseError(f"{path} does not hold the weights of this release's neural")
    network.load(array("f", struct.unpack(f"<{WIDTH * ROWS}e", content)))
    return network


@cache
def shipped_network():
    return network_in(Path(__file__).with_name("network.weights"))
