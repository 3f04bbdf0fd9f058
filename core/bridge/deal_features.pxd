# What the trick estimator is told of a deal.

from trickwise.core.bits cimport cardset_t
from trickwise.core.network cimport features_t


# A suit's part in a contract.
cdef enum:
    TRUMPS, SIDE_SUIT, IN_NOTRUMP

ctypedef struct deal_features_t:
    features_t suits[4]
    features_t whole  # Its `end` is the number of rows that all the features have.


cdef void describe_deal(
    const cardset_t* hands, int strain, int declarer, deal_features_t* features
) noexcept nogil


cdef inline int role_of(int suit, int strain) noexcept nogil:
    return IN_NOTRUMP if strain == 4 else TRUMPS if suit == strain else SIDE_SUIT
