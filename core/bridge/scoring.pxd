cdef int contract_score(
    int level, int strain, int doubled, bint vulnerable, int tricks
) noexcept nogil
cdef int imps_for(int difference) noexcept nogil
