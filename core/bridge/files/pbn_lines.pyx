"""Quick reading of the lines that make up nearly all PBN. Anything unusual is left to Python."""

from trickwise.core.bridge.files.record import MAX_RECORD

MAX_LINE = 20_000
MORE = "%Trickwise-more "
"""Begins a line that holds more of a text too long for PBN's lines. Other programs skip it."""


cpdef bint has_section(str name) except -1:
    """Whether lines of data follow this tag."""
    return name in ("Auction", "Play") or (name != "Table" and name.endswith("Table"))


cdef bint is_plain_data(str line) except -1:
    cdef Py_UCS4 letter
    for letter in line:
        if letter in "[{;%\x1a\ufeff":
            return False
    return True


cdef Py_ssize_t end_of_name(str line) except -1:
    """Where the name ends in a line that is exactly `[Name "value"]`, unescaped. Otherwise 0."""
    cdef Py_ssize_t at, end = 1, size = len(line)
    if size < 7 or line[size - 3] != '"' or line[size - 2] != "]" or line[size - 1] != "\n":
        return 0
    while "a" <= line[end] <= "z" or "A" <= line[end] <= "Z":
        end += 1
    if end == 1 or end + 2 > size - 3 or line[end] != " " or line[end + 1] != '"':
        return 0
    for at in range(end + 2, size - 3):
        if line[at] == '"' or (line[at] == "\\" and line[at + 1] in '"\\'):
            return 0
    return end


def read_plain_lines(readline, Py_ssize_t number, game, list section, dict names not None):
    """Add lines to `game` up to an unusual one. Returns its number, its text and the section."""
    cdef dict tags = game.tags, lines = game.lines
    cdef Py_ssize_t end, size = game.size, most = MAX_RECORD, longest = MAX_LINE
    cdef str line, name, value
    if tags is None or lines is None:
        raise TypeError("a game has tags and lines")
    limit = MAX_LINE
    while True:
        line = readline(limit)
        number += 1
        if not line or len(line) >= longest or size + len(line) > most:
            break
        if line[0] == "[":
            if not (end := end_of_name(line)):
                break
            name, value = line[1:end], line[end + 2:len(line) - 3]
            name = names.get(name) or names.get(name.lower(), name)
            if name in tags:
                break
            section = None
            if name == "Note":
                game.notes.append(("Play" in tags, value))
            else:
                if not tags:
                    game.line = number
                tags[name] = value if "#" in value else value.strip()
                lines[name] = number
                if has_section(name):
                    section = game.sections[name] = []
        elif line[0] == "%":
            if line.startswith(MORE):
                break
        elif section is not None and is_plain_data(line) and (value := line.strip()):
            section.append(value)
        else:
            break
        size += len(line)
    game.size = size
    return number, line, section


def read_plain_words(list words not None, dict codes not None):
    """The words' codes, and (codes so far, word) for each `=1=`. None if a word is neither."""
    cdef list listed = []
    cdef list marks = []
    cdef str word
    for word in words:
        if (code := codes.get(word)) is not None:
            listed.append(code)
        elif word and word[0] == "=" == word[len(word) - 1] and word[1:len(word) - 1].isdecimal():
            marks.append((len(listed), word))
        else:
            return None
    return bytes(listed), marks
