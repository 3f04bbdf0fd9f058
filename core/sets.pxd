from trickwise.core.bits cimport cardset_t


cdef class Vocabulary:
    cdef readonly object kind
    cdef readonly cardset_t everything
    cdef tuple members
    cdef dict codes

    cdef object member(self, int code)
    cdef int code_of(self, object value) except -2


cdef class ActionSet:
    cdef cardset_t bits
    cdef Vocabulary vocabulary

    cdef ActionSet with_bits(self, cardset_t bits)
    cdef cardset_t bits_of(self, object other) except? 0


cdef class CardSet(ActionSet):
    pass


cdef ActionSet call_set(object kind)
