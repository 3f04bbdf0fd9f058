"""Hearts. docs/games/hearts.md has the rules."""

from collections.abc import Sequence
from typing import Any

from trickwise.games import FRENCH, CardGame, CardTable, Steps, rule

HEARTS, CLUBS, QUEEN = FRENCH.suit("H"), FRENCH.suit("C"), FRENCH.cards("SQ")
PENALTIES, TWO_OF_CLUBS = HEARTS | QUEEN, FRENCH.cards("C2")
MOON = 26


class Hearts(CardGame):
    """Four players each try to take no hearts, and above all not the queen of spades."""

    name = "hearts"

    passing = rule(True, meaning="Three cards go left, right, across and nowhere, in turn.")
    break_hearts = rule(True, meaning="Hearts may be led only once one has been played.")
    queen_breaks_hearts = rule(True, meaning="The queen of spades frees hearts too.")
    points_on_first_trick = rule(False, meaning="Points may be thrown on the first trick.")
    any_club = rule(False, meaning="The holder of the two of clubs may lead any club.")
    jack_of_diamonds = rule(False, meaning="Taking the jack of diamonds takes 10 points off.")
    no_tricks_bonus = rule(False, meaning="Taking no trick takes 5 points off.")
    moon = rule(
        "add",
        ("add", "subtract"),
        meaning="Taking all 26 adds them to the others, or takes 26 off.",
    )
    target = rule(100, range(1, 1001), meaning="The game ends when a player has this many points.")
    hand_limit = rule(100, range(1, 1001), meaning="The most hands in a game.")

    @property
    def forfeit(self) -> int:  # type: ignore[override]
        swing = MOON + 10 * self.jack_of_diamonds + 5 * self.no_tricks_bonus
        can_fall = swing > MOON or self.moon == "subtract"
        return min(self.hand_limit * swing, 10**6 if can_fall else self.target + swing)

    def play_hand(self, table: CardTable) -> Steps:
        table.deal(13)
        if self.passing and (steps := (1, 3, 2, 0)[(table.hand_no - 1) % 4]):
            yield table.pass_cards(3, {seat: table.left(seat, steps) for seat in table.seats})
        taken = yield table.play_tricks(
            table.holder("C2"),
            first_lead=CLUBS if self.any_club else TWO_OF_CLUBS,
            not_led=HEARTS if self.break_hearts else None,
            until_played=PENALTIES if self.queen_breaks_hearts else HEARTS,
            not_on_first_trick=None if self.points_on_first_trick else PENALTIES,
        )
        return [-points for points in self.points_for(taken)]

    def points_for(self, taken: Sequence[Any]) -> list[int]:
        points = [len(cards & HEARTS) + 13 * ("SQ" in cards) for cards in taken]
        if MOON in points:
            points = [MOON - each if self.moon == "add" else -each for each in points]
        elif self.no_tricks_bonus:
            points = [each if cards else -5 for each, cards in zip(points, taken, strict=True)]
        if self.jack_of_diamonds:
            points = [
                each - 10 * ("DJ" in cards) for each, cards in zip(points, taken, strict=True)
            ]
        return points

    def is_over(self, totals: Sequence[int]) -> bool:
        return -min(totals) >= self.target
