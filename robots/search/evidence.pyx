"""A Python object that holds a game's compiled function for starting to sample worlds."""

cimport cython


@cython.final
cdef class Inference:
    def __init__(self):
        raise TypeError("each game has its own inference")


cdef class Drawer:
    cdef int draw(self, rng_t* rng, state_t* world) except -1:
        raise NotImplementedError


cdef Inference inference_by(start_t start):
    cdef Inference inference = Inference.__new__(Inference)
    inference.start = start
    return inference
