"""How a robot is named: `[ALIAS=]ROBOT[@REV][,NAME=VALUE...]`, or two of these joined by `+`."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from trickwise.core.errors import UsageError, brief

Parameter = bool | int | float | str
MAX_TEXT = 2000
MAX_NAME = 100

# A path may hold any character, so a file is recognised by its suffix.
_ENDING = r"(?P<class_name>:[\w.]+)?(?:@(?P<revision>[^,+:]+)(?P<late>:[\w.]+)?)?(?=[,+]|$)"
_PLAIN = re.compile(r"(?P<place>[\w.-]+)" + _ENDING)
_FILE = re.compile(r"(?P<place>.+?\.pyx?)" + _ENDING)
_PARAMETER = re.compile(r""",\s*([\w-]+)=("[^"]*"|'[^']*'|[-+]?[\d.]+[eE]\+\d+|[^,+]*)""")
_REST_OF_TAG = re.compile(r"(\+[\w./-]+)+(?=[,+]|$)")
_LAST_REVISION = re.compile(r"@([^,+:]+)")
_ALIAS = re.compile(r"([^=,:]+)=")


@dataclass(frozen=True)
class Mention:
    """A registered name, `file.py:Class` or `module:Class`, with parameters."""

    target: str
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    live: object = field(default=None, compare=False)
    """The class or function itself, if the caller gave that."""
    revision: str | None = None
    """The git revision at which to take the file."""

    def __str__(self) -> str:
        return self.target + self._ending()

    @property
    def short(self) -> str:
        return self.target.rpartition(":")[2].rpartition("/")[2] + self._ending()

    def _ending(self) -> str:
        values = (f",{name}={_write(value)}" for name, value in self.parameters.items())
        return (f"@{self.revision}" if self.revision else "") + "".join(values)


@dataclass(frozen=True)
class Reference:
    """One robot, or a bidder and a player."""

    mentions: tuple[Mention, ...]
    alias: str | None = None

    def __post_init__(self) -> None:
        if self.alias is not None:
            check_name(self.alias)

    def __str__(self) -> str:
        return "+".join(map(str, self.mentions))

    @property
    def short(self) -> str:
        return "+".join(mention.short for mention in self.mentions)


def check_name(name: str) -> None:
    if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME):
        raise UsageError(f"{brief(name)} cannot name a robot: use 1 to {MAX_NAME} visible signs")


def read_reference(text: str, folder: Path = Path()) -> Reference:
    """`folder` is where git is asked whether a + belongs to the name of a revision."""
    problem = UsageError(
        f"{brief(text)} does not name a robot: write NAME, FILE.py:Class or MODULE:Class, "
        "with ,PARAMETER=VALUE after it, ALIAS= before it, or two joined as BIDDER+PLAYER"
    )
    if len(text) > MAX_TEXT or not text.isprintable():
        raise problem
    rest, alias = text.strip(), None
    if (named := _ALIAS.match(rest)) and not _starts_with_file(rest):
        alias, rest = named[1].strip(), rest[named.end() :].lstrip()

    mentions = []
    while True:
        target = _FILE.match(rest) if _starts_with_file(rest) else _PLAIN.match(rest)
        if not (target := target or _FILE.match(rest)):
            raise problem
        rest, parameters, revision = rest[target.end() :], {}, target["revision"]
        if revision and not target["late"] and (more := _REST_OF_TAG.match(rest)):
            from trickwise.robots.loading.revisions import has_tag  # Few references need git.

            file = folder / target["place"]
            words = more[0].split("+")
            tags = (revision + "+".join(words[:end]) for end in range(len(words), 1, -1))
            tag = next((each for each in tags if has_tag(file, each)), revision)
            rest, revision = rest[len(tag) - len(revision) :], tag
        while found := _PARAMETER.match(rest):
            name = found[1].replace("-", "_")
            if name in parameters:
                raise UsageError(f"{brief(text)} gives the parameter {name} twice")
            parameters[name], rest = read_value(found[2]), rest[found.end() :]
        if not revision and (found := _LAST_REVISION.match(rest)):
            rest, revision = rest[found.end() :], found[1]
        if target["class_name"] and target["late"]:
            raise problem
        place = target["place"] + (target["class_name"] or target["late"] or "")
        mentions.append(Mention(place, parameters, revision=revision))
        if not rest:
            return Reference(tuple(mentions), alias)
        if not rest.startswith("+") or len(mentions) == 2:
            raise problem
        rest = rest[1:]


def _starts_with_file(text: str) -> bool:
    found = _FILE.match(text)
    with suppress(OSError):
        return bool(found and Path(found["place"]).is_file())
    return False


def read_value(text: str) -> Parameter:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1]
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"[-+]?\d{1,30}", text):
        return int(text)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text):
        return float(text)
    return text


def _write(value: Parameter) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and (read_value(value) != value or re.search("[,+]", value)):
        return f"'{value}'" if '"' in value else f'"{value}"'
    return str(value)
