"""Follows an auction call by call, remembering the positions that it has worked out.

A position depends only on the vulnerability and the calls, so caching changes no answer.
"""

from functools import lru_cache

from trickwise.robots.bridge.sayc.notation import read_tables
from trickwise.robots.bridge.sayc.sources import built_in_text

cimport cython
from cpython.pythread cimport (
    NOWAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock,
    PyThread_release_lock,
)
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from trickwise.robots.bridge.sayc.matcher cimport (
    MAX_OPTIONS, choose_option, list_options, option_t, read_call
)
from trickwise.robots.bridge.sayc.measures cimport MEASURES, measure
from trickwise.robots.bridge.sayc.position cimport (
    make_call, position_t, reading_t, start_auction
)


cdef enum:
    TREE_BYTES = 40 << 20  # Pages cost nothing until they are used.
    CACHE_LINE = 64


@cython.final
cdef class Book:
    """The text of some tables, ready to bid by."""

    def __cinit__(self, str text not None):
        self.text, self.system = text, System(read_tables([("the tables", text)]))
        self.book.system, self.book.used = &self.system.tables, CACHE_LINE
        self.book.tree, self.book.lock = <char*>malloc(TREE_BYTES), PyThread_allocate_lock()
        if self.book.tree == NULL or self.book.lock == NULL:
            raise MemoryError

    @property
    def address(self):
        return <size_t>&self.book

    def __dealloc__(self):
        free(self.book.tree)
        if self.book.lock:
            PyThread_free_lock(self.book.lock)


cdef Book BUILT_IN_BOOK = Book(built_in_text())


@lru_cache(maxsize=8)
def book_of(str text not None):
    return BUILT_IN_BOOK if text == BUILT_IN_BOOK.text else Book(text)


cdef inline int from_dealer(const bridge_t* bridge, int dealer) noexcept nogil:
    """The vulnerability, with bit 0 for the dealer's side."""
    return (bridge.vulnerable * 5 >> (dealer & 1)) & 3


cdef void start(const book_t* book, int vulnerable, node_t* node) noexcept nogil:
    start_auction(&node.position, vulnerable)
    node.is_by_the_book = True
    list_options(book.system, &node.position, &node.options)


cdef void follow(const book_t* book, const node_t* node, int call, node_t* after) noexcept nogil:
    """Fill in `after` with the node that a call leads to. It may be `node` itself."""
    cdef reading_t reading
    read_call(book.system, &node.position, &node.options, call, &reading)
    after.position = node.position
    after.is_by_the_book = reading.row >= 0 and not reading.is_heard
    make_call(&after.position, call, &reading)
    list_options(book.system, &after.position, &after.options)


cdef void keep(book_t* book, node_t* node) noexcept nogil:
    memset(node.after, 0, sizeof(node.after))
    cdef size_t size = sizeof(node_t) - (MAX_OPTIONS - node.options.count) * sizeof(option_t)
    book.used += (size + CACHE_LINE - 1) & -<size_t>CACHE_LINE


cdef node_t* first_node(
    book_t* book, const bridge_t* bridge, int dealer, node_t* spare
) noexcept nogil:
    """The tree's root, locked. A thread that finds the tree busy works in `spare` instead."""
    cdef int vulnerable = from_dealer(bridge, dealer)
    if not PyThread_acquire_lock(book.lock, NOWAIT_LOCK):
        start(book, vulnerable, spare)
        return spare
    # A full tree starts again: the common auctions are soon back in it.
    if book.used + (bridge.length + 1) * (sizeof(node_t) + CACHE_LINE) > TREE_BYTES:
        book.used = CACHE_LINE
        memset(book.roots, 0, sizeof(book.roots))
    if not book.roots[vulnerable]:
        book.roots[vulnerable] = book.used
        start(book, vulnerable, <node_t*>(book.tree + book.used))
        keep(book, <node_t*>(book.tree + book.used))
    return <node_t*>(book.tree + book.roots[vulnerable])


cdef inline node_t* next_node(book_t* book, node_t* node, int call, node_t* spare) noexcept nogil:
    if node == spare:
        follow(book, spare, call, spare)
        return spare
    if not node.after[call]:
        node.after[call] = book.used
        follow(book, node, call, <node_t*>(book.tree + book.used))
        keep(book, <node_t*>(book.tree + book.used))
    return <node_t*>(book.tree + node.after[call])


cdef const node_t* borrow(
    book_t* book, const bridge_t* bridge, int dealer, node_t* spare
) noexcept nogil:
    cdef node_t* node = first_node(book, bridge, dealer, spare)
    cdef int at
    for at in range(bridge.length):
        node = next_node(book, node, bridge.calls[at], spare)
    return node


cdef void give_back(book_t* book, const node_t* node, const node_t* spare) noexcept nogil:
    if node != spare:
        PyThread_release_lock(book.lock)


cdef int next_call(
    book_t* book, const bridge_t* bridge, int dealer, const uint8_t* measures, int* row
) noexcept nogil:
    cdef node_t spare
    cdef const node_t* node = borrow(book, bridge, dealer, &spare)
    cdef const option_t* option = choose_option(&node.options, measures)
    cdef bint is_cut_short = option.row < 0 and node.options.count == MAX_OPTIONS
    cdef int call = TOO_MANY_ROWS if is_cut_short else option.call
    row[0] = option.row
    give_back(book, node, &spare)
    return call


cdef int calls_missed(
    book_t* book, const bridge_t* bridge, int dealer, int seat, cardset_t hand
) noexcept nogil:
    cdef uint8_t measures[MEASURES]
    cdef node_t spare
    cdef node_t* node = first_node(book, bridge, dealer, &spare)
    cdef int at, missed = 0
    measure(hand, measures)
    for at in range(bridge.length):
        if (dealer + at) & 3 == seat:
            missed += choose_option(&node.options, measures).call != bridge.calls[at]
        if at + 1 < bridge.length:
            node = next_node(book, node, bridge.calls[at], &spare)
    give_back(book, node, &spare)
    return missed


cdef void read_last_call(
    const book_t* book, const bridge_t* bridge, position_t* position, reading_t* reading
) noexcept nogil:
    cdef node_t node
    cdef int at, call = bridge.calls[bridge.length - 1]
    start(book, from_dealer(bridge, 0), &node)
    for at in range(bridge.length - 1):
        follow(book, &node, bridge.calls[at], &node)
    read_call(book.system, &node.position, &node.options, call, reading)
    position[0] = node.position
    make_call(position, call, reading)
