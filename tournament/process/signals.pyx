"""Ctrl-C and SIGTERM, even while a compiled robot hangs where Python cannot act on them."""

import signal
import sys
import threading
from contextlib import contextmanager

from libc.signal cimport SIGALRM, raise_, signal as set_handler
from posix.signal cimport sigaction, sigaction_t
from posix.unistd cimport _exit, alarm, write


cdef extern from "Python.h":
    int PyErr_SetInterruptEx(int number)

cdef enum:
    PATIENCE_SECONDS = 5

ctypedef void (*handler_t)(int) noexcept nogil

cdef handler_t tell_python
cdef int received = 0


def interrupt_on(int number):
    """Raise KeyboardInterrupt on this signal, or exit if Python gets no turn to."""
    global tell_python
    cdef sigaction_t action
    signal.signal(number, _interrupt)
    sigaction(number, NULL, &action)
    tell_python, action.sa_handler = <handler_t>action.sa_handler, start_waiting
    sigaction(number, &action, NULL)


def repeat_if_dropped(unraisable):
    """A `sys.unraisablehook`. Python drops an interrupt that lands in a finaliser or a callback."""
    if received and unraisable.exc_type is KeyboardInterrupt:
        raise_(received)  # This is compiled, so Python acts on it only after the finaliser.
    else:
        sys.__unraisablehook__(unraisable)


@contextmanager
def uninterrupted():
    """Hold back both signals, which would leave a library half started or half stopped."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held = []
    numbers = signal.SIGINT, signal.SIGTERM
    handlers = {each: signal.signal(each, lambda got, _: held.append(got)) for each in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            if handler is _interrupt:  # Python knows of only its own half of this one.
                interrupt_on(number)
            else:
                signal.signal(number, signal.SIG_DFL if handler is None else handler)
        if held:
            signal.raise_signal(held[0])


def raise_if_interrupted():
    """A robot or a library may have caught the interrupt, or turned it into another error."""
    if received:
        raise KeyboardInterrupt from None


def _interrupt(number, frame):
    global received
    if frame is not None and frame.f_code.co_filename.startswith("<frozen importlib"):
        PyErr_SetInterruptEx(number)  # Raising here could leave an import lock held for good.
        return
    received = number
    alarm(0)
    raise KeyboardInterrupt


cdef void start_waiting(int number) noexcept nogil:
    set_handler(SIGALRM, give_up)
    alarm(PATIENCE_SECONDS)
    tell_python(number)


cdef void give_up(int number) noexcept nogil:
    write(2, b"Interrupted in compiled code.\n", 30)
    _exit(1)
