"""Oh Hell. Try: trickwise match ismcts random --game examples/oh_hell.py --rule seats=3"""

from trickwise.games import CardGame, rule


class OhHell(CardGame):
    """Each player bids the exact number of tricks that it will take."""

    name = "oh_hell"
    bids = range(13)

    seats = rule(4, range(3, 5), meaning="The number of players.")
    cards = rule(7, range(1, 13), meaning="The cards in the first hand. Each hand has one fewer.")
    hand_limit = rule(7, range(1, 25), meaning="The hands in a game. After one card, they grow.")
    hook = rule(True, meaning="The dealer may not make the bids add up to the tricks.")
    miss_costs = rule(False, meaning="A missed bid scores minus the number of tricks it is out.")

    def hand_size(self, hand_no):
        sizes = [*range(self.cards, 0, -1), *range(2, self.cards)]
        return sizes[(hand_no - 1) % len(sizes)]

    def play_hand(self, table):
        size = self.hand_size(table.hand_no)
        table.deal(size)
        [turned] = table.deal(1, "turned")
        table.set_trumps(turned.suit)

        bids = {}
        for turn in range(1, self.seats + 1):
            seat = table.left(table.dealer, turn)
            barred = size - sum(bids.values()) if self.hook and seat == table.dealer else None
            options = [bid for bid in range(size + 1) if bid != barred]
            bids[seat] = yield table.bid(seat, options)

        yield table.play_tricks(table.left(table.dealer))
        return [self.score(bids[seat], table.tricks_won[seat]) for seat in table.seats]

    def score(self, bid, tricks):
        if tricks == bid:
            return 10 + tricks
        return -abs(tricks - bid) if self.miss_costs else tricks
