"""Setting up tables, and stepping through them."""

from trickwise.core.game import game_named
from trickwise.core.table import TableState
from trickwise.robots import Deal, GermanHand, Hand, Seat

SEATS = tuple(Seat)
FRENCH_PACK = Hand([suit + rank for suit in "CDHS" for rank in "23456789TJQKA"])
JOKER_PACK = FRENCH_PACK - "C2 D2" | "SL SB"
GERMAN_PACK = GermanHand([suit + rank for suit in "SHGE" for rank in "789KTAUO"])


def new_table(game, seed="tests", **rules):
    game = game_named(game)
    return TableState(game.rulebook(game.rules.read(rules)), seed)


def boards(table, count):
    """Start each of the first `count` boards in turn."""
    for board in range(1, count + 1):
        table.start_board(board)
        yield board


def deal_with(pack, dealer="W", **held):
    """A deal in which each seat named (`N="SA SK"`) holds at least those cards."""
    hands = [type(pack)(held.get(seat, "")) for seat in SEATS]
    for card in pack - [card for hand in hands for card in hand]:
        shortest = min(range(4), key=lambda seat: len(hands[seat]))
        hands[shortest] |= card
    return Deal(hands, dealer)


def table_with(game, actions="", *, dealer="W", rules=None, **held):
    """A table on `deal_with(**held)`, after `actions`. North opens in Spades and Schafkopf."""
    table = new_table(game, **rules or {})
    pack = JOKER_PACK if getattr(table.rulebook.rules, "jokers", False) else FRENCH_PACK
    table.start(deal_with(GERMAN_PACK if game == "schafkopf" else pack, dealer, **held))
    return act(table, actions)


def act(table, actions):
    """Apply actions: a list, or a text split at spaces, with `_` for a space within one."""
    if isinstance(actions, str):
        actions = [action.replace("_", " ") for action in actions.split()]
    for action in actions:
        table.apply(action)
    return table


def play_out(table, rng):
    """Finish the hand at random, and return the actions taken."""
    actions = []
    while not table.is_over:
        actions.append(rng.choice(table.legal))
        table.apply(actions[-1])
    return actions


def ask(robot, table):
    method = game_named(table.rulebook.game).phases[table.phase]
    return getattr(robot, method)(table.view())


def play_hand(table, robots):
    """Finish the hand with a robot for each seat, from North."""
    while not table.is_over:
        table.apply(ask(robots[table.to_act], table))
    return table


def play_spades_hand(table, bids, tricks, hand_no=1, dealer="W"):
    """Deal and play a hand in which the seats, from North, bid `bids` and win `tricks`.

    Each trick but the last is of one suit, so the table needs `break_spades` off.
    """
    rounds = [FRENCH_PACK.suit(suit)[at : at + 4] for suit in "CDHS" for at in (1, 5, 9)]
    rounds.append(("C2", "D2", "H2", "S2"))
    winners = [seat for seat in range(4) for _ in range(tricks[seat])]
    hands = [
        [cards[(seat - winner - 1) % 4] for cards, winner in zip(rounds, winners, strict=True)]
        for seat in range(4)
    ]
    table.start(Deal(hands, dealer), hand_no=hand_no)
    while "Look" in table.legal or "Nil" in table.legal:
        bid = bids[table.to_act]
        table.apply(bid if bid in table.legal else "Look")
    for trick in range(13):
        for _ in range(4):
            table.apply(hands[table.to_act][trick])
    return table.scores[:2]
