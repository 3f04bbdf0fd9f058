"""One position of a suite, and whether an answer passes it."""

from dataclasses import replace
from hashlib import sha256

from trickwise.core.errors import UsageError
from trickwise.core.positions.position import Position
from trickwise.core.positions.record import write_record
from trickwise.robots.base import Robot
from trickwise.robots.search.worlds import equivalent_actions
from trickwise.tournament.workers.inspector import admitted
from trickwise.workbench.consulting import consult


class Case:
    """A position with answers that are accepted or forbidden. Cases come from `read_suite`."""

    def __init__(self, place: str, position: Position) -> None:
        self._place, self._position = place, position
        self._accepted, self._forbidden = position.accepted, position.forbidden
        if not (self._accepted or self._forbidden):
            if not position.questioned:
                raise UsageError("the case needs an answer to accept or to forbid")
            self._forbidden = (position.questioned,)
        if both := set(self._accepted) & set(self._forbidden):
            raise UsageError(f"{min(both)} is both accepted and forbidden")

    def __str__(self) -> str:
        comment = self._position.comment
        return f"{self._place} ({comment})" if comment else self._place

    def __repr__(self) -> str:
        return f"<Case {self}>"

    def check(self, robot: str | type[Robot]) -> None:
        """Ask a robot, in this process, and raise `AssertionError` if its answer does not pass."""
        __tracebackhide__ = True
        entrant = admitted(robot, self._position.game.name, in_process=True)
        if not self._passes(action := consult(entrant, self._position).action):
            raise AssertionError(
                f"{self}: {entrant.name} chose {action}; expected {self._expected}"
            )

    def _passes(self, action: str) -> bool:
        """Equivalent cards count alike, unless the case names the very card."""
        if action in self._accepted or action in self._forbidden:
            return action in self._accepted
        groups = equivalent_actions(self._position.table().view())
        alike = next(set(group) for group in groups if action in group)
        if self._accepted:
            return not alike.isdisjoint(self._accepted) and alike.isdisjoint(self._forbidden)
        return alike.isdisjoint(self._forbidden)

    @property
    def _expected(self) -> str:
        return " or ".join(self._accepted) or f"anything but {' or '.join(self._forbidden)}"

    @property
    def _key(self) -> str:
        """The same for as long as the position is, wherever the case moves in its file."""
        bare = replace(self._position, comment="", accepted=(), forbidden=(), questioned=None)
        return sha256(write_record(bare).encode()).hexdigest()[:16]
