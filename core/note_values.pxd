cdef enum:
    MAX_KEY = 40
    MAX_TEXT = 500  # Bytes, for all the texts of one move.
    MAX_KEYS = 16

cdef extern from "Python.h":
    const long long MAX_INTEGER "(1LL << 53)"  # Numbers are stored as doubles.
    const char* PyUnicode_AsUTF8AndSize(object text, Py_ssize_t* size) except NULL
