"""Ctrl-C and SIGTERM, even while a compiled robot hangs where Python cannot act on them."""

import signal
import threading
from contextlib import contextmanager

from libc.signal cimport SIGALRM, signal as set_handler
from posix.signal cimport sigaction, sigaction_t
from posix.unistd cimport _exit, alarm, write


cdef enum:
    PATIENCE_SECONDS = 5

ctypedef void (*handler_t)(int) noexcept nogil

cdef handler_t tell_python
cdef bint has_interrupted = False


def interrupt_on(int number):
    """Raise KeyboardInterrupt on this signal, or exit if Python gets no turn to."""
    global tell_python
    cdef sigaction_t action
    signal.signal(number, _interrupt)
    sigaction(number, NULL, &action)
    tell_python, action.sa_handler = <handler_t>action.sa_handler, start_waiting
    sigaction(number, &action, NULL)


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


def was_interrupted():
    """An extension module that is being imported may turn the interrupt into another error."""
    return has_interrupted


def _interrupt(number, frame):
    global has_interrupted
    has_interrupted = True
    alarm(0)
    raise KeyboardInterrupt


cdef void start_waiting(int number) noexcept nogil:
    set_handler(SIGALRM, give_up)
    alarm(PATIENCE_SECONDS)
    tell_python(number)


cdef void give_up(int number) noexcept nogil:
    write(2, b"Interrupted in compiled code.\n", 30)
    _exit(1)
