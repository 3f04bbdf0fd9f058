"""Follows an auction call by call, remembering the positions that it has worked out.

A position depends only on the calls before it, so the memory changes no answer.
"""

from cpython.pythread cimport (
    NOWAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_release_lock,
    PyThread_type_lock,
)
from libc.stdint cimport uint32_t
from libc.stdlib cimport malloc
from libc.string cimport memset

from trickwise.core.bits cimport cardset_t
from trickwise.core.bridge.auction cimport CALLS, bridge_t
from trickwise.robots.bridge.sayc.matcher cimport (
    MAX_OPTIONS, choose_option, list_options, option_t, options_t, read_call
)
from trickwise.robots.bridge.sayc.measures cimport HCP, LENGTH, ranges_t
from trickwise.robots.bridge.sayc.position cimport (
    make_call, position_t, reading_t, start_auction
)


ctypedef struct node_t:
    uint32_t after[CALLS]  # Where in the tree each call leads, or 0 if not worked out yet.
    position_t position
    options_t options  # Last, because a node in the tree keeps only the items in use.

cdef enum:
    TREE_BYTES = 16 << 20  # Pages cost nothing until they are used.

cdef char* tree = <char*>malloc(TREE_BYTES)
cdef size_t used = 0
cdef PyThread_type_lock lock = PyThread_allocate_lock()
if tree == NULL or lock == NULL:
    raise MemoryError


cdef void start(node_t* node) noexcept nogil:
    start_auction(&node.position)
    list_options(&node.position, &node.options)


cdef void follow(const node_t* node, int call, node_t* after) noexcept nogil:
    """Fill in `after` with the node that a call leads to. It may be `node` itself."""
    cdef reading_t reading
    read_call(&node.position, &node.options, call, &reading)
    after.position = node.position
    make_call(&after.position, call, &reading)
    list_options(&after.position, &after.options)


cdef const node_t* work_out(const bridge_t* bridge, int calls, node_t* node) noexcept nogil:
    cdef int at
    start(node)
    for at in range(calls):
        follow(node, bridge.calls[at], node)
    return node


cdef void keep(node_t* node) noexcept nogil:
    global used
    memset(node.after, 0, sizeof(node.after))
    cdef size_t size = sizeof(node_t) - (MAX_OPTIONS - node.options.count) * sizeof(option_t)
    used += (size + 63) & ~63


cdef const node_t* look_up(const bridge_t* bridge) noexcept nogil:
    global used
    cdef node_t* node = <node_t*>tree
    cdef int at, call
    # A full tree starts again: the common auctions are soon back in it.
    if not used or used + (bridge.length + 1) * (sizeof(node_t) + 64) > TREE_BYTES:
        used = 0
        start(node)
        keep(node)
    for at in range(bridge.length):
        call = bridge.calls[at]
        if not node.after[call]:
            node.after[call] = used
            follow(node, call, <node_t*>(tree + used))
            keep(<node_t*>(tree + used))
        node = <node_t*>(tree + node.after[call])
    return node


cdef const node_t* borrow(const bridge_t* bridge, node_t* spare) noexcept nogil:
    """The auction's node, until `give_back`. A thread that finds the tree busy does not wait."""
    if PyThread_acquire_lock(lock, NOWAIT_LOCK):
        return look_up(bridge)
    return work_out(bridge, bridge.length, spare)


cdef void give_back(const node_t* node, const node_t* spare) noexcept nogil:
    if node != spare:
        PyThread_release_lock(lock)


cdef int next_call(const bridge_t* bridge, cardset_t hand) noexcept nogil:
    cdef node_t spare
    cdef const node_t* node = borrow(bridge, &spare)
    cdef int call = choose_option(&node.options, hand)
    give_back(node, &spare)
    return call


cdef void read_auction(const bridge_t* bridge, int dealer, shown_t* shown) noexcept nogil:
    cdef node_t spare
    cdef const node_t* node = borrow(bridge, &spare)
    cdef const ranges_t* ranges
    cdef int seat, suit
    for seat in range(4):
        ranges = &node.position.bidders[(seat - dealer) & 3].shown
        shown[seat].min_hcp = ranges.low[HCP]
        shown[seat].max_hcp = min(ranges.high[HCP], 37)
        for suit in range(4):
            shown[seat].min_length[suit] = ranges.low[LENGTH + suit]
            shown[seat].max_length[suit] = min(ranges.high[LENGTH + suit], 13)
    give_back(node, &spare)


cdef void read_last_call(
    const bridge_t* bridge, position_t* position, reading_t* reading
) noexcept nogil:
    cdef node_t node
    cdef int call = bridge.calls[bridge.length - 1]
    work_out(bridge, bridge.length - 1, &node)
    read_call(&node.position, &node.options, call, reading)
    position[0] = node.position
    make_call(position, call, reading)
