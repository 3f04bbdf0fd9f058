from collections.abc import Callable, Iterable, Mapping
from typing import Any, final

from trickwise.core.python_games.places import Places
from trickwise.core.tricks import Trick

@final
class CardTable(Places):
    @property
    def tricks_won(self) -> list[int]: ...
    @property
    def taken(self) -> list[Any]: ...
    def bid(self, seat: str, options: Iterable[str | int]) -> object: ...
    def declare(self, seat: str, options: Iterable[str]) -> object: ...
    def pass_cards(
        self, count: int, routes: Mapping[Any, str], among: Iterable[str] | None = None
    ) -> object: ...
    def play_trick(self, leader: str, **options: Any) -> object: ...
    def play_tricks(
        self,
        leader: str,
        count: int | None = None,
        *,
        follow: bool = True,
        must_trump: bool = False,
        must_head: bool = False,
        first_lead: Iterable[str] | None = None,
        not_led: Iterable[str] | None = None,
        until_played: Iterable[str] | None = None,
        not_on_first_trick: Iterable[str] | None = None,
        legal: Callable[[Any, Trick[Any, Any]], Iterable[str]] | None = None,
        winner: Callable[[Trick[Any, Any]], str] | None = None,
    ) -> object: ...
