"""Schnapsen. Try: trickwise match ismcts random --game examples/schnapsen.py

Points are counted for the players, so a hand ends as soon as one has 66.
"""

from trickwise.games import CardGame, Pack, rule

VALUES = {"J": 2, "Q": 3, "K": 4, "T": 10, "A": 11}
PACK = Pack("CDHS", "JQKTA")
MARRIAGES = {f"Marriage {suit}": PACK.cards([suit + "K", suit + "Q"]) for suit in "CDHS"}


class Schnapsen(CardGame):
    """Two players draw from a stock, and race to 66 points in tricks and marriages."""

    name = "schnapsen"
    pack = PACK
    seats = 2
    declarations = ("Exchange", "Close", *MARRIAGES)
    unit = "game points"
    forfeit = 25

    closing = rule(True, meaning="The leader may close the stock, and must then reach 66.")
    target = rule(7, range(1, 22), meaning="The game ends when a player has this many points.")
    hand_limit = rule(50, range(1, 51), meaning="The most hands in a game.")

    def play_hand(self, table):
        table.deal(5)
        [turned] = table.deal(1, "turned")
        table.set_trumps(turned.suit)
        jack = turned.suit + "J"
        leader, closer = table.left(table.dealer), None
        marriages, when_closed = [0, 0], None

        def points(seat):
            """Marriages count only once their player has won a trick."""
            cards = table.taken[seat]
            return sum(VALUES[card.rank] for card in cards) + marriages[seat] if cards else 0

        while table.cards(leader):
            other, lead = table.left(leader), None
            while not lead:
                hand = table.cards(leader)
                options = [call for call, pair in MARRIAGES.items() if pair <= hand]
                if table.cards("turned") and not closer:
                    options += ["Exchange"] * (jack in hand) + ["Close"] * self.closing
                call = yield table.declare(leader, options)
                if call == "Exchange":
                    table.move(table.cards("turned"), leader)
                    table.move([jack], "turned")
                elif call == "Close":
                    closer, when_closed = leader, points(other)
                elif call:
                    lead = MARRIAGES[call]
                    table.show(lead)
                    marriages[leader] += 40 if call[-1] == turned.suit else 20
                else:
                    lead = hand
            if points(leader) >= 66:
                break

            is_open = table.cards("turned") and not closer
            strict = not is_open
            trick = yield table.play_trick(
                leader, first_lead=lead, follow=strict, must_trump=strict, must_head=strict
            )
            leader = trick.winner
            if points(leader) >= 66:
                break
            if is_open:
                self.draw(table, leader)

        # The leader has 66, or else has won the last trick.
        if closer and (closer != leader or points(closer) < 66):
            winner, gain = table.left(closer), 2 if when_closed else 3
        else:
            losers = when_closed if closer else points(table.left(leader))
            winner, gain = leader, 1 if losers >= 33 else 2 if losers else 3
        return [gain * (seat == winner) for seat in table.seats]

    def draw(self, table, winner):
        """The winner draws first. The last card to be drawn is the one that lies face up."""
        table.deal(1, winner)
        if table.cards("stock"):
            table.deal(1, table.left(winner))
        else:
            table.move(table.cards("turned"), table.left(winner))

    def is_over(self, totals):
        return max(totals) >= self.target
