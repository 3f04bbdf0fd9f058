"""A clock that leaves out pauses of the whole process: Ctrl-Z, a frozen container or sleep.

No signal announces all of those. So a thread that needs no GIL reads the time often, and a long gap
between two readings is a pause.
"""

import os
import signal
import threading

from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_release_lock,
    PyThread_type_lock,
)
from posix.unistd cimport usleep


cdef double TICK = 0.05, LEAST_PAUSE = 0.15
cdef double paused_seconds = 0, last_reading = 0
cdef PyThread_type_lock lock = NULL


def running_time():
    """Seconds since some fixed moment, without the pauses."""
    watch_for_pauses()
    count_pauses()
    return last_reading - paused_seconds


def watch_for_pauses():
    """Start the thread, unless it is running."""
    global lock, last_reading
    if lock == NULL:
        last_reading, lock = now(), PyThread_allocate_lock()
        threading.Thread(target=keep_reading, name="trickwise clock", daemon=True).start()


cdef double count_pauses() noexcept nogil:
    global paused_seconds, last_reading
    if lock == NULL:
        return paused_seconds
    PyThread_acquire_lock(lock, WAIT_LOCK)
    cdef double gap = now() - last_reading
    if gap > LEAST_PAUSE:
        paused_seconds += gap - TICK
    last_reading += gap
    PyThread_release_lock(lock)
    return paused_seconds


cdef keep_reading():
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    with nogil:
        while True:
            usleep(<int>(1e6 * TICK))
            count_pauses()


cdef forget_thread():
    global lock
    lock = NULL


os.register_at_fork(after_in_child=forget_thread)
