"""Catches what a compiled robot's `noexcept` method raises, which Cython would only print."""

import sys

cdef int raised = 0
cdef object error = None, earlier_hook = None
cdef set packages = set()


def watch(type robot_class not None):
    """Count exceptions in the code of a user's compiled robot as its faults."""
    global earlier_hook
    packages.add(f"{robot_class.__module__.partition('.')[0]}.")
    if sys.unraisablehook is not _note:
        earlier_hook, sys.unraisablehook = sys.unraisablehook, _note


def _note(unraisable):
    global error, raised
    place = unraisable.object  # Cython gives the function's full name.
    if not (isinstance(place, str) and place.startswith(tuple(packages))):
        (earlier_hook or sys.__unraisablehook__)(unraisable)
    elif not raised:
        error, raised = unraisable.exc_value, -1
        error.add_note(f"in {place}")


cdef object take_raised():
    global error, raised
    taken, error, raised = error, None, 0
    return taken
