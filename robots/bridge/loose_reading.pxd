# What calls suggest in almost any system, for bidders whose agreements are not known.

from libc.stdint cimport uint8_t

from trickwise.core.view cimport view_t


ctypedef struct shown_t:
    # What a seat's calls suggest. Both ends are included, and lengths go by suit, from clubs.
    uint8_t min_hcp, max_hcp
    uint8_t min_length[4]
    uint8_t max_length[4]
    uint8_t bluffs[4]  # By suit, the weight in hundredths of a hand that is shorter.
    uint8_t system
    void* book


cdef void read_loosely(const view_t* view, int seat, shown_t* shown) noexcept nogil
