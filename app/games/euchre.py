"""Euchre. docs/games/euchre.md has the rules."""

from collections.abc import Generator, Sequence
from typing import Any

from trickwise.games import CardGame, CardTable, Pack, Steps, rule

SUITS = {"Clubs": "C", "Diamonds": "D", "Hearts": "H", "Spades": "S"}
SAME_COLOUR = dict(zip("CDHS", "SHDC", strict=True))
TRUMPS = {
    suit: (f"{suit}J", f"{other}J", *(suit + rank for rank in "AKQT9"))
    for suit, other in SAME_COLOUR.items()
}


class Euchre(CardGame):
    """Two partnerships hold five cards each, and the side that names trumps needs three tricks."""

    name = "euchre"
    pack = Pack("CDHS", "9TJQKA")
    bids = ("Pass", *SUITS, "Alone")
    partners = passing = True

    stick_the_dealer = rule(True, meaning="The dealer must name trumps if nobody else does.")
    defend_alone = rule(False, meaning="A defender may play alone too, for 4 points.")
    target = rule(10, range(1, 101), meaning="The game ends when a side reaches this score.")
    hand_limit = rule(100, range(1, 1001), meaning="The most hands in a game.")

    @property
    def forfeit(self) -> int:  # type: ignore[override]
        return min(4 * self.hand_limit, self.target + 3)

    def play_hand(self, table: CardTable) -> Steps:
        table.deal(5)
        if not (maker := (yield from self.make_trumps(table))):
            return [0, 0, 0, 0]
        is_alone = yield from self.goes_alone(table, maker)
        in_turn = [table.left(table.dealer, steps) for steps in range(1, 5)]
        has_lone_defender = False
        for seat in in_turn if self.defend_alone else ():
            if seat in (maker.left, maker.right) and not has_lone_defender:
                has_lone_defender = yield from self.goes_alone(table, seat)
        yield table.play_tricks(in_turn[0])
        tricks = table.tricks_won[maker] + table.tricks_won[maker.opposite]
        if tricks < 3:
            winner, points = maker.left, 4 if has_lone_defender else 2
        else:
            winner, points = maker, 1 if tricks < 5 else 4 if is_alone else 2
        return [points * (seat in (winner, winner.opposite)) for seat in table.seats]

    def make_trumps(self, table: CardTable) -> Generator[Any, Any, Any]:
        """Go round once for the turned card's suit, and once for any other. Returns the maker."""
        [turned] = table.deal(1, "turned")
        for turn in range(8):
            seat, is_first_round = table.left(table.dealer, turn + 1), turn < 4
            calls = [
                name for name, suit in SUITS.items() if (suit == turned.suit) == is_first_round
            ]
            may_pass = turn < 7 or not self.stick_the_dealer
            call = yield table.bid(seat, ["Pass", *calls] if may_pass else calls)
            if call != "Pass":
                table.set_trumps(TRUMPS[SUITS[call]])
                if is_first_round:
                    held = table.cards(table.dealer)
                    table.move([turned], table.dealer)
                    yield table.pass_cards(1, {table.dealer: "aside"}, among=held)
                return seat
            if turn == 3:
                table.move([turned], "aside")
        return None

    def goes_alone(self, table: CardTable, seat: Any) -> Generator[Any, Any, bool]:
        if is_alone := bool((yield table.bid(seat, ["Pass", "Alone"])) == "Alone"):
            table.sit_out(seat.opposite)
        return is_alone

    def is_over(self, totals: Sequence[int]) -> bool:
        return max(totals) >= self.target
