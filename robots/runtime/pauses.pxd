from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

# Seconds for which this whole process has stood still, as far as has been noticed.
cdef double paused_seconds

# Notices a pause that has only just ended, and returns `paused_seconds`.
cdef double count_pauses() noexcept nogil


cdef inline double now() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec + 1e-9 * time.tv_nsec
