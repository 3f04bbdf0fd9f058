"""Profiles of the details in which Blue Chip programs differ."""

from typing import NamedTuple

from trickwise.core.errors import UsageError, unknown


class Profile(NamedTuple):
    timing: str | None = "N/S : this board  {},  total  {}.  E/W : this board  {},  total  {}."
    """The line after each board, if any."""
    prompts_dummy_by_name: bool = True
    """Whether declarer hears `Dummy to lead`, or its own seat's name."""
    restarts: bool = False
    """Whether the program abandons an unfinished board when told that another starts."""


PROFILES = {
    "standard": Profile(),
    "ben": Profile(restarts=True),
    "bridge_env": Profile(timing=None),
    "wbridge5": Profile(
        timing="N/S : this board [{}], total [{}]. E/W : this board [{}], total [{}]",
        prompts_dummy_by_name=False,
    ),
}


def profile_named(name: object) -> Profile:
    if name not in PROFILES:
        raise UsageError(unknown("profile", str(name), PROFILES))
    return PROFILES[str(name)]
