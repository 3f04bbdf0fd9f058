"""How a robot is named: `[ALIAS=]ROBOT[,NAME=VALUE...][+ROBOT[,NAME=VALUE...]]`."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from trickwise.core.errors import UsageError, brief

Parameter = bool | int | float | str
MAX_TEXT = 2000
MAX_NAME = 100

# A path may hold any sign, so a file is known by its ending.
_PLAIN = re.compile(r"[\w.-]+(?::[\w.]+)?(?=[,+]|$)")
_FILE = re.compile(r".+?\.pyx?(?::[\w.]+)?(?=[,+]|$)")
_PARAMETER = re.compile(r""",\s*([\w-]+)=("[^"]*"|'[^']*'|[-+]?[\d.]+[eE]\+\d+|[^,+]*)""")
_ALIAS = re.compile(r"([^=,:]+)=")


@dataclass(frozen=True)
class Mention:
    """A registered name, `file.py:Class` or `module:Class`, with parameters."""

    target: str
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    live: object = field(default=None, compare=False)
    """The class or function itself, if the caller gave that."""

    def __str__(self) -> str:
        return self.target + self._parameter_text()

    @property
    def short(self) -> str:
        return self.target.rpartition(":")[2].rpartition("/")[2] + self._parameter_text()

    def _parameter_text(self) -> str:
        return "".join(f",{name}={_write(value)}" for name, value in self.parameters.items())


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


def read_reference(text: str) -> Reference:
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
        rest, parameters = rest[target.end() :], {}
        while found := _PARAMETER.match(rest):
            name = found[1].replace("-", "_")
            if name in parameters:
                raise UsageError(f"{brief(text)} gives the parameter {name} twice")
            parameters[name], rest = _read(found[2]), rest[found.end() :]
        mentions.append(Mention(target[0], parameters))
        if not rest:
            return Reference(tuple(mentions), alias)
        if not rest.startswith("+") or len(mentions) == 2:
            raise problem
        rest = rest[1:]


def _starts_with_file(text: str) -> bool:
    found = _FILE.match(text)
    with suppress(OSError):
        return bool(found and Path(re.sub(r":[\w.]+$", "", found[0])).is_file())
    return False


def _read(text: str) -> Parameter:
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
    if isinstance(value, str) and (_read(value) != value or re.search("[,+]", value)):
        return f"'{value}'" if '"' in value else f'"{value}"'
    return str(value)
