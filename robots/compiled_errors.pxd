# All ones while an exception waits to be taken, so that OR-ing it in makes any choice illegal.
cdef int raised

cdef object take_raised()
