from collections.abc import Callable

from trickwise.core.bridge.files.pbn_syntax import PbnGame

MAX_LINE: int
MORE: str

def has_section(name: str) -> bool: ...
def read_plain_lines(
    readline: Callable[[int], str],
    number: int,
    game: PbnGame,
    section: list[str] | None,
    names: dict[str, str],
) -> tuple[int, str, list[str] | None]: ...
def read_plain_words(
    words: list[str], codes: dict[str, int]
) -> tuple[bytes, list[tuple[int, str]]] | None: ...
