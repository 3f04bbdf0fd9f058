"""Checks the values that a robot notes with a move."""

from trickwise.core.errors import UsageError, brief


KINDS = ("bool", "int", "float", "text")

cdef set sound_keys = set()


def checked(dict values not None, int robots=1):
    """A move's notes as plain values, with keys in lower case. So many `robots` made them."""
    cdef Py_ssize_t size, text_size = 0
    for key, value in values.items():
        if key not in sound_keys:
            return checked(_plain(values), robots)
        if type(value) is str:
            PyUnicode_AsUTF8AndSize(value, &size)
            text_size += size
        elif type(value) is int:
            if abs(value) > MAX_INTEGER:
                raise UsageError(f"the note {key} is too large a whole number: use a float")
        elif type(value) is not float and type(value) is not bool:
            return checked(_plain(values), robots)
    if len(values) > MAX_KEYS * robots or text_size > MAX_TEXT * robots:
        raise UsageError(
            f"a move's notes may have {<int>MAX_KEYS} keys and {<int>MAX_TEXT} bytes of text, "
            f"not {len(values)} and {text_size:,}"
        )
    return values


def _plain(dict values):
    if len(sound_keys) > 10_000:
        sound_keys.clear()
    plain = {}
    for key, value in values.items():
        name = str.__str__(key).lower() if isinstance(key, str) else ""
        if not name.isidentifier() or len(name.encode()) > MAX_KEY:
            advice = f"use up to {<int>MAX_KEY} letters, digits and _"
            raise UsageError(f"{brief(key)} cannot name a note: {advice}")
        sound_keys.add(name)
        if getattr(value, "ndim", None) == 0:  # One of NumPy's or PyTorch's numbers.
            value = value.item()
        if isinstance(value, str):
            plain[name] = str.__str__(value)
        elif isinstance(value, (int, float)):
            kind = float if isinstance(value, float) else bool if type(value) is bool else int
            plain[name] = kind(value)
        elif value is not None:
            raise UsageError(f"the note {key} must be a text, a number or a bool: {brief(value)}")
    return plain
