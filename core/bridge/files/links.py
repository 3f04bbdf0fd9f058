"""Links to BBO's hand viewer, as the LIN that they stand for."""

import re
from urllib.parse import parse_qsl, unquote, unquote_plus

from trickwise.core.bridge.files.values import board_number, usual_conditions

MAY_HOLD_LINK = re.compile(r"%7[cC]|%20|lin=|[?&;][neswNESW]=").search
BY_SEATS = r"\?(?:[^\s\"]*[&;])?[nesw]=[shdc][akqjt1-9shdc]{12}"

_ENCODED = re.compile(r"(?i)(?:lin=|^\s*|\(')([a-z]{2}%7c(?:(?!'\))[^\s\"<>&])*)")
_PLAIN = re.compile(r"(?i)\blin=([a-z]{2}\|(?:[^\"<>]*\|)?[^\s\"<>&]*)")
_BY_SEATS = re.compile(rf"(?i)(?={BY_SEATS})\?((?:(?!https?:|{BY_SEATS})[^\"<>])*)")
_PARAMETER = re.compile(r"[&;]\w{1,4}=")
_VALUE = re.compile(r"(?:\([^()]*\)|\{[^{}]*\}|[^\s)\]])*")
_PUNCTUATION = re.compile(r"(?<=\|)[).,;:\]]+$")
_MOVES = re.compile(r"\((?P<an>[^)]*)\)|\{(?P<nt>[^}]*)\}|(?P<moves>[^({?]+)")


def without_links(line: str) -> str:
    """A line of a file, with any link in it replaced by its LIN."""
    before = line.partition("|")[0]  # A link further on is only somebody's chat.
    if found := _ENCODED.findall(before):
        return "".join(_closed(unquote_plus(link)) for link in found)
    if "lin=" in before.lower() and (plain := _PLAIN.search(line)):
        return _closed(unquote(plain[1]))
    if "|" not in line and (queries := _BY_SEATS.findall(line)):
        is_alone = " " not in line.strip().partition("?")[0]
        return "".join(_from_seats(_without_prose(query, is_alone)) for query in queries)
    is_end_of_link = "%20" in line and " " not in line.strip()
    return _closed(unquote(line)) if is_end_of_link and "md|" in line else line


def _without_prose(query: str, is_alone: bool) -> str:
    """Names and notes often have plain spaces, so a link ends only after its last parameter."""
    *_, last = None, *_PARAMETER.finditer(query)
    if last and is_alone and last[0][1:].lower() in ("nn=", "en=", "sn=", "wn=", "t="):
        return query
    value = _VALUE.match(query, last.end() if last else 0)
    return query[: value.end() if value else None].rstrip(".,;:")


def _closed(lin: str) -> str:
    lin = _PUNCTUATION.sub("", " ".join(lin.strip().splitlines()))
    return f"{lin}|" if lin.count("|") % 2 else lin


def _from_seats(query: str) -> str:
    """The viewer's other form, which gives each hand, the auction and the play as a parameter."""
    pairs = parse_qsl(query.replace("&amp;", "&").replace("+", "%2B"))
    given = {name.lower(): " ".join(value.replace("|", "/").split()) for name, value in pairs}
    usual = "nesw"[usual_conditions(board_number(given.get("b")) or 1)[0]]
    dealer = "swne".find(given.get("d", usual)[:1].lower()) + 1
    names = (given.get(f"{seat}n", "").replace(",", " ").replace("+", " ") for seat in "swne")
    commands = [("pn", ",".join(names))]
    commands.append(("md", f"{dealer}{','.join(given.get(seat, '') for seat in 'swne')}"))
    others = {"v": "sv", "b": "ah", "t": "nt"}
    commands += [(command, given[name]) for name, command in others.items() if name in given]
    for name, command in (("a", "mb"), ("p", "pc")):
        for part in _MOVES.finditer(given.get(name, "")):
            if part.lastgroup != "moves":
                commands.append((part.lastgroup or "", part[0][1:-1]))
            else:
                moves = re.findall(r"(?i)[shdc](?:10|.)|\S", part[0]) if name == "p" else [part[0]]
                commands += [(command, move) for move in moves]
    commands.append(("mc", given.get("c", "")))
    return "".join(f"{command}|{value}|" for command, value in commands)
