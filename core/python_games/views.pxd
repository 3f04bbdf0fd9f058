from trickwise.core.view cimport View


cdef class GameView(View):
    cdef object game(self)
    cdef list tricks_from(self, int start)
    cdef list calls_made(self)
    cdef object own_cards(self, int kind)
