# Seconds for which this whole process has stood still, as far as has been noticed.
cdef double paused_seconds

# Notices a pause that has only just ended, and returns `paused_seconds`.
cdef double count_pauses() noexcept nogil
