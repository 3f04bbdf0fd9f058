# Arrays from Python as pointers. Cython's own memoryviews add seconds to each module's build.

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer


cdef inline void* sized_address(array, Py_ssize_t size, bint writable) except NULL:
    """The start of a contiguous array of exactly `size` bytes, valid while the array is kept."""
    cdef Py_buffer buffer
    PyObject_GetBuffer(array, &buffer, PyBUF_WRITABLE if writable else 0)
    PyBuffer_Release(&buffer)
    if buffer.len != size or buffer.buf == NULL:
        raise ValueError("the array is not of the size that is needed")
    return buffer.buf


cdef inline void* address(array) except NULL:
    """The start of a NumPy array that the caller has made."""
    return sized_address(array, array.nbytes, True)
