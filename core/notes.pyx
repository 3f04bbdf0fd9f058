"""Passes robots' notes to the notebook that is open. See notes.pxd."""

from trickwise.core.note_values import checked

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int64_t
from libc.string cimport strlen

from trickwise.core.note_values cimport MAX_INTEGER, MAX_KEY, MAX_TEXT, PyUnicode_AsUTF8AndSize
from trickwise.core.view cimport View, view_t


cdef extern from "Python.h":
    """
    static _Thread_local PyObject* tw_notebook;
    """
    PyObject* current "tw_notebook"


cdef object value_of(const note_t* note):
    if note.kind == TEXT:
        return note.text[:note.text_size].decode("utf-8", "replace")
    if note.kind == INTEGER:
        return int(note.number)
    if note.kind == BOOL:
        return note.number != 0
    return note.number


cdef class Notebook:
    cdef void keep(self, const note_t* note) noexcept nogil:
        pass


@cython.final
cdef class Notepad(Notebook):
    cdef void keep(self, const note_t* note) noexcept with gil:
        if self.values is None:
            self.values = {}
        self.values[note.key[:note.key_size].decode()] = value_of(note)

    cdef dict tear_off(self):
        values, self.values = self.values, None
        return values


cdef PyObject* open_notebook(PyObject* notebook) noexcept nogil:
    global current
    before, current = current, notebook
    return before


cdef inline bint is_wanted(const view_t* view) noexcept nogil:
    return current != NULL and (<Notebook>current).view == view


cdef void note_text(const view_t* view, const char* key, const char* text) noexcept nogil:
    if is_wanted(view):
        note_from_c(view, note_t(key, text, strlen(key), strlen(text), TEXT, 0))


cdef void note_integer(const view_t* view, const char* key, int64_t number) noexcept nogil:
    if is_wanted(view):
        note_from_c(view, note_t(key, b"", strlen(key), 0, INTEGER, number))


cdef void note_number(const view_t* view, const char* key, double number) noexcept nogil:
    if is_wanted(view):
        note_from_c(view, note_t(key, b"", strlen(key), 0, FLOAT, number))


cdef void note_from_c(const view_t* view, note_t note) noexcept nogil:
    cdef bint is_plain = 0 < note.key_size <= MAX_KEY and note.key[0] > c"9"
    cdef unsigned char bits = 0
    cdef char letter
    cdef int at
    for at in range(note.key_size):
        letter = note.key[at]
        is_plain &= c"a" <= letter <= c"z" or c"0" <= letter <= c"9" or letter == c"_"
    for at in range(note.text_size):
        bits |= note.text[at]
    is_plain &= note.kind != INTEGER or -MAX_INTEGER <= note.number <= MAX_INTEGER
    if is_plain and bits < 128 and note.text_size <= MAX_TEXT:
        (<Notebook>current).keep(&note)
        return
    with gil:  # An error here is printed, and the note is lost.
        note_values(view, checked({note.key.decode("utf-8", "replace"): value_of(&note)}))


cdef int note_values(const view_t* view, dict values) except -1:
    cdef note_t note
    cdef Py_ssize_t size
    if not is_wanted(view):
        return 0
    for key, value in values.items():
        note.key = PyUnicode_AsUTF8AndSize(key, &size)
        note.key_size, note.text, note.text_size, note.number = size, b"", 0, 0
        if isinstance(value, str):
            note.text = PyUnicode_AsUTF8AndSize(value, &size)
            note.kind, note.text_size = TEXT, size
        else:
            note.kind = FLOAT if type(value) is float else BOOL if type(value) is bool else INTEGER
            note.number = value
        (<Notebook>current).keep(&note)
    return 0


cdef dict notes_from(View view, int choice):
    cdef dict values = view.noted
    # A built-in robot's notes tell why it chose its own action, and say nothing of another.
    if view.advice is not None and view.advice[0] == choice:
        values = view.advice[1] | (values or {})
    view.noted = view.advice = None
    return values
