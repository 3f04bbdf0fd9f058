"""What a bidder tells the table about its methods."""

from dataclasses import dataclass, field

from trickwise.core.errors import UsageError, brief

MOST_TABLE_CHARACTERS = 500_000


@dataclass(frozen=True)
class ConventionCard:
    """The system that a robot bids, and the others that it can play opposite."""

    system: str
    accepts: tuple[str, ...] = ()
    notes: str = ""
    tables: str = field(default="", repr=False, kw_only=True)
    """The whole system in `sayc`'s notation, if the robot bids by tables of its own."""

    def __post_init__(self) -> None:
        accepts = (self.accepts,) if isinstance(self.accepts, str) else tuple(self.accepts)
        for text in (self.system, self.notes, self.tables, *accepts):
            if type(text) is not str:
                raise UsageError(f"a convention card holds text, not {brief(text)}")
        if len(self.tables) > MOST_TABLE_CHARACTERS:
            raise UsageError(f"bidding tables may have {MOST_TABLE_CHARACTERS:,} characters")
        object.__setattr__(self, "accepts", accepts)

    def __str__(self) -> str:
        return f"{self.system}: {self.notes}" if self.notes else self.system


def check_partners(*partners: tuple[str, ConventionCard | None]) -> None:
    """Refuse two partners, each a name and a card. A robot without a card has no agreements."""
    for (name, card), (other, theirs) in (partners, partners[::-1]):
        if card and theirs:
            playable = [system.casefold() for system in (card.system, *card.accepts)]
            if theirs.system.casefold() not in playable:
                raise UsageError(
                    f"{name} cannot partner {other}: it plays {card.system}, not {theirs.system}"
                )
