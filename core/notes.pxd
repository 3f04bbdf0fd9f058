# Small values that a robot keeps with its move.

from cpython.object cimport PyObject
from libc.stdint cimport int64_t

from trickwise.core.view cimport View, view_t


cdef enum Kind:
    BOOL, INTEGER, FLOAT, TEXT

ctypedef struct note_t:
    const char* key
    const char* text
    int key_size, text_size
    Kind kind
    double number


# Where notes go. It takes those made on one view, and so none from a robot's own rollouts.
cdef class Notebook:
    cdef const view_t* view

    cdef void keep(self, const note_t* note) noexcept nogil


# Collects a move's notes, so that they can be sent elsewhere.
cdef class Notepad(Notebook):
    cdef dict values

    cdef dict tear_off(self)


# Make a notebook, or NULL, this thread's. Returns the one before, which the caller must put back.
cdef PyObject* open_notebook(PyObject* notebook) noexcept nogil

# For compiled robots. `view` is the very pointer that the robot was given.
cdef void note_text(const view_t* view, const char* key, const char* text) noexcept nogil
cdef void note_integer(const view_t* view, const char* key, int64_t number) noexcept nogil
cdef void note_number(const view_t* view, const char* key, double number) noexcept nogil

# Keep values that have passed `checked`.
cdef int note_values(const view_t* view, dict values) except -1
# Take what Python has noted on a view for the action that it chose. None if that is nothing.
cdef dict notes_from(View view, int choice)
