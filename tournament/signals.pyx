"""Ctrl-C and SIGTERM. Either raises KeyboardInterrupt, and the process then has seconds to end.

The alarm covers every way in which the exception can fail to end a command: a compiled robot that
hangs where Python gets no turn, code that catches it, or a finaliser in which Python drops it.
"""

import signal
import threading
from contextlib import contextmanager

from libc.signal cimport SIGALRM, signal as set_handler
from libc.string cimport strlen
from posix.signal cimport sigaction, sigaction_t
from posix.unistd cimport _exit, alarm, write


cdef enum:
    PATIENCE_SECONDS = 5

ctypedef void (*handler_t)(int) noexcept nogil

cdef handler_t python_handler
cdef bint received = False
cdef int exit_status = 1
cdef bytes exit_message
cdef const char* exit_text


def interrupt_on(int number, bytes message not None):
    """Raise KeyboardInterrupt on this signal, and exit with `message` if that is not enough."""
    global python_handler, exit_message, exit_text
    cdef sigaction_t action
    exit_message = exit_text = message
    signal.signal(number, _interrupt)
    sigaction(number, NULL, &action)
    python_handler, action.sa_handler = <handler_t>action.sa_handler, start_alarm
    sigaction(number, &action, NULL)


def give_up_with(int status):
    """Set the status of a process that has to be ended by the alarm."""
    global exit_status
    exit_status = status


def raise_if_interrupted():
    """A robot or a library may have caught the interrupt, or turned it into another error."""
    if received:
        raise KeyboardInterrupt from None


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
            if handler is _interrupt:  # Python would restore it without the alarm.
                interrupt_on(number, exit_message)
            else:
                signal.signal(number, signal.SIG_DFL if handler is None else handler)
        if held:
            signal.raise_signal(held[0])


def _interrupt(number, frame):
    raise KeyboardInterrupt


cdef void start_alarm(int number) noexcept nogil:
    global received
    if not received:
        set_handler(SIGALRM, give_up)
        alarm(PATIENCE_SECONDS)
    received = True
    python_handler(number)


cdef void give_up(int number) noexcept nogil:
    write(2, exit_text, strlen(exit_text))
    _exit(exit_status)
