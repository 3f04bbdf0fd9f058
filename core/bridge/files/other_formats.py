"""Recognises files that Trickwise does not read, so that it can say what they are."""

import re

_SIGNS = {
    "RBN": r"^% *RBN|^H [NESW][:;][AKQJT2-9]*\.",
    "RBX": r"\bH\{[NESW][:;]",
    "DLM": r"^\[DOCUMENT\]",
    "DUP": r"\A\d{78}\x06",
    "BRI": r"\A\d{78}",
    "DGE": r"\A\x06[AKQJT2-9]*\x03",
    "USEBIO": r"<USEBIO\b",
}
_SUFFIXES = {f".{name.lower()}": name for name in (*_SIGNS, "BRD", "BWS", "BDL", "CDS")}
_CONTAINERS = {"PK\x03\x04": "a ZIP archive", "\x1f": "compressed", "%PDF": "a PDF document"}


def format_name(start: str, suffix: str) -> str | None:
    """What a file is, as words that can follow "is", from its first text and its suffix."""
    named = (name for name, sign in _SIGNS.items() if re.search(sign, start, re.I | re.M))
    if name := _SUFFIXES.get(suffix) or next(named, None):
        return f"in the {name} format"
    return next((name for sign, name in _CONTAINERS.items() if start.startswith(sign)), None)
