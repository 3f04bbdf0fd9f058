"""The bids of Spades."""

from contextlib import suppress
from operator import index
from typing import Any, Self

from trickwise.core.notation import Term


class SpadesCall(Term, example="3, Nil or Blind Nil"):
    """A bid, or `Look`, which declines a blind nil. `tricks` is 0 for all but 1 to 13."""

    __slots__ = ("is_nil", "tricks")
    __match_args__ = ("tricks",)
    tricks: int
    is_nil: bool

    def __new__(cls, call: str | int) -> Self:
        text: Any = call
        return super().__new__(cls, text)

    def __int__(self) -> int:
        return self.tricks

    @classmethod
    def _find(cls, text: Any) -> Self | None:
        if type(text).__name__ in ("bool", "bool_"):  # The answer to "blind nil?", NumPy's too.
            text = "Blind Nil" if text else "Look"
        elif not isinstance(text, str):
            with suppress(TypeError):
                text = str(number) if 0 <= (number := index(text)) <= 13 else None
        return super()._find(text)


SpadesCall._define(0, "Nil", "0", tricks=0, is_nil=True)
for _tricks in range(1, 14):
    SpadesCall._define(_tricks, str(_tricks), tricks=_tricks, is_nil=False)
SpadesCall._define(14, "Blind Nil", "Blind", tricks=0, is_nil=True)
SpadesCall._define(15, "Look", tricks=0, is_nil=False)
