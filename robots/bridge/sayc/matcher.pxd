# Finds the rows that apply in a position. One list of options both chooses and explains calls.

from libc.stdint cimport int16_t, uint8_t

from trickwise.robots.bridge.sayc.measures cimport admits, ranges_t
from trickwise.robots.bridge.sayc.position cimport position_t, reading_t
from trickwise.robots.bridge.sayc.system cimport system_t


cdef enum:
    MAX_OPTIONS = 192

ctypedef struct option_t:
    ranges_t hands
    int16_t row
    uint8_t call

ctypedef struct options_t:
    int count  # At least 1. The last option takes every hand that no other wants.
    option_t items[MAX_OPTIONS]


# Only legal calls are listed, in order of preference.
cdef void list_options(
    const system_t* system, const position_t* position, options_t* options
) noexcept nogil
cdef void read_call(
    const system_t* system, const position_t* position, const options_t* options, int call,
    reading_t* reading,
) noexcept nogil


cdef inline const option_t* choose_option(
    const options_t* options, const uint8_t* measures
) noexcept nogil:
    cdef int at = 0
    while at < options.count - 1 and not admits(&options.items[at].hands, measures):
        at += 1
    return &options.items[at]
