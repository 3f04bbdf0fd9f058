# What perfect play makes. None of these needs the GIL, and several threads may solve at once.
#
# `hands` are the cards that are left, from North, and `strain` is a suit or NOTRUMP. Each function
# returns a negative number, and fills in nothing, if there can be no such position.

from trickwise.core.bits cimport cardset_t


# Declarer's tricks, with the opponent on the left to lead. The hands may be of any one size.
cdef int solve_tricks(const cardset_t* hands, int strain, int declarer) noexcept nogil
# The same for every contract, in `tricks[4 * strain + declarer]`. Returns 0.
cdef int solve_table(const cardset_t* hands, int* tricks) noexcept nogil
# The most tricks, this one included, for the side on turn after `played` cards of `trick`.
# Unless `worth` is NULL, it has room for 64, and gets those tricks after each legal card.
cdef int solve_cards(
    const cardset_t* hands, int strain, int leader, const int* trick, int played, int* worth
) noexcept nogil
