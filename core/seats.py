"""The four seats."""

from trickwise.core.notation import Letter


class Seat(Letter):
    """A seat, clockwise from North. It also indexes anything kept by seat."""

    NORTH = "N"
    EAST = "E"
    SOUTH = "S"
    WEST = "W"

    def __index__(self) -> int:
        return self.code

    @property
    def left(self) -> "Seat":
        """The next seat to act."""
        return SEATS[(self.code + 1) % 4]

    @property
    def opposite(self) -> "Seat":
        return SEATS[(self.code + 2) % 4]

    @property
    def right(self) -> "Seat":
        return SEATS[(self.code + 3) % 4]


SEATS = tuple(Seat)


def read_seats(seats: str) -> set[Seat]:
    """The seats in a text such as "N", "North" or "EW"."""
    letters = str(seats).upper().replace("-", "").replace("/", "")
    return set(map(Seat, letters)) if letters and set(letters) <= set("NESW") else {Seat(seats)}
