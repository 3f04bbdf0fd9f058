"""Passes chosen audit events on to Python. A hook written in Python would slow every `id()`."""

from cpython.object cimport PyObject
from libc.string cimport strcmp


cdef extern from "Python.h":
    int PySys_AddAuditHook(int (*hook)(const char*, PyObject*, void*) except -1, void*) except -1

cdef list listeners = []


def listen(str event not None, listener):
    """Call `listener` with the arguments of each such event, for as long as this process lives."""
    if not listeners:
        PySys_AddAuditHook(dispatch, NULL)
    listeners.append((event.encode(), listener))


cdef int dispatch(const char* event, PyObject* arguments, void* unused) except -1:
    cdef tuple entry
    # Every `id()` and every look at a frame is an event, and none of those is listened for.
    if strcmp(event, "builtins.id") and strcmp(event, "object.__getattr__"):
        for entry in listeners:
            if not strcmp(event, <bytes>entry[0]):
                entry[1](*<tuple>arguments)
    return 0
