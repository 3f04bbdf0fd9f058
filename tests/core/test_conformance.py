"""What every game promises, under any of its rules."""

import random

import pytest

from support.tables import SEATS, act, boards, new_table, play_out
from trickwise.core.errors import IllegalActionError, NotationError, UsageError
from trickwise.core.game import COMPILED_GAMES, game_named
from trickwise.robots import Deal, SpadesPassView

VARIANTS = {
    "bridge": ("bridge", {}),
    "bridge-cycle": ("bridge", {"conditions": "cycle"}),
    "spades": ("spades", {}),
    "spades-blind": ("spades", {"blind_nil_gap": 0, "pass_after_nil": True}),
    "spades-jokers": ("spades", {"jokers": True, "lowest_club": True, "blind_nil_gap": 0}),
    "schafkopf": ("schafkopf", {}),
    "schafkopf-ramsch": ("schafkopf", {"all_pass": "ramsch", "scoring": "points"}),
}


@pytest.fixture(params=VARIANTS)
def variant(request):
    return VARIANTS[request.param]


@pytest.fixture
def table(variant):
    return new_table(variant[0], **variant[1])


@pytest.fixture
def twin(variant):
    return new_table(variant[0], "another seed", **variant[1])


class Modest(random.Random):
    """Favours low calls, so that nils, Sauspiele and Ramsch come up."""

    def choice(self, legal):
        return super().choice(legal[:2] if "Pass" in legal and self.random() < 0.8 else legal)


def views(table):
    return [table.view(seat) for seat in SEATS]


def restart(twin, table, deal):
    """Start `twin` on `deal`, under the conditions of `table`."""
    vulnerability = getattr(table.view(), "vulnerability", None)
    twin.start(deal, vulnerability.code if vulnerability else 0)
    return twin


def test_random_play_ends_with_every_card_played_once(table):
    rng = Modest(10)
    for board in boards(table, 60):
        for hand_no in range(1, table.rulebook.max_hands + 1):
            table.start_board(board, hand_no)
            play_out(table, rng)
            assert (table.to_act, list(table.legal)) == (None, [])
            north, east, south, west = table.scores
            if table.rulebook.game == "spades":
                assert (north, east) == (south, west)
            else:
                assert north + east + south + west == 0
            played = [card for trick in table.view().tricks for card in trick]
            assert not played or sorted(played) == sorted(c for hand in table.deal for c in hand)
            if not table.plays_on:
                break
        assert not table.plays_on


def test_only_legal_actions_pass_and_a_refusal_changes_nothing(table):
    rng, game = Modest(11), game_named(table.rulebook.game)
    actions = [*game.call._members.values(), *game.card._members.values(), "", None, 99, 1.0]
    for _ in boards(table, 3):
        while True:
            before, legal = views(table), list(table.legal)
            for action in actions:
                if action not in legal:
                    with pytest.raises((IllegalActionError, NotationError)):
                        table.apply(action)
            assert views(table) == before
            if table.is_over:
                break
            assert [seat for seat in SEATS if table.view(seat).legal] == [table.to_act]
            assert list(table.view().legal) == legal
            table.apply(rng.choice(table.legal))


def test_the_text_of_the_actions_replays_to_the_same_score(table, twin):
    rng = Modest(12)
    for _ in boards(table, 60):
        record = [str(action) for action in play_out(table, rng)]
        act(restart(twin, table, Deal(str(table.deal))), record)
        assert (twin.scores, views(twin)) == (table.scores, views(table))


def test_a_kept_view_never_changes(table):
    view = table.view()
    before = (repr(view), hash(view), view.auction)
    play_out(table, Modest(13))
    assert (repr(view), hash(view), view.auction) == before
    assert view != table.view(view.seat)


@pytest.mark.parametrize("other", COMPILED_GAMES)
def test_a_deal_from_another_pack_is_refused(table, other):
    deal = new_table(other).deal
    if type(deal["N"]) is not type(table.deal["N"]):
        with pytest.raises(UsageError, match="pack"):
            table.start(deal)


def seen_by(seat, table, history):
    """The cards that a seat is entitled to have seen, worked out without its view."""
    deal, public = table.deal, table.view()
    seen = set(public.played)
    if table.rulebook.game == "bridge" and seen:
        seen |= set(deal[public.declarer.opposite])
    is_blindfolded = getattr(table.rulebook.rules, "blind_nil_gap", None) == 0 and not any(
        actor is seat for actor, _, _ in history
    )
    if not is_blindfolded:
        seen |= set(deal[seat])
    return seen | {card for actor, card, passed in history if passed and actor is seat.opposite}


def test_redealing_the_hidden_cards_leaves_a_view_unchanged(table, twin):
    rng, compared = Modest(14), 0
    for _ in boards(table, 25):
        deal, history = table.deal, []
        while not table.is_over:
            for seat in (table.to_act, rng.choice(SEATS)):
                seen = seen_by(seat, table, history)
                hidden = [card for hand in deal for card in hand if card not in seen]
                moved = rng.sample(hidden, min(len(hidden), rng.choice((2, 4, 52))))
                swap = dict(zip(moved, moved[1:] + moved[:1], strict=True))
                hands = [type(hand)(swap.get(card, card) for card in hand) for hand in deal]
                restart(twin, table, Deal(hands, deal.dealer))
                try:
                    act(twin, [swap.get(action, action) for _, action, _ in history])
                except IllegalActionError:
                    continue  # The public history rules this deal out.
                if twin.to_act is table.to_act:  # The holder of the lowest club shows itself.
                    assert twin.view(seat) == table.view(seat)
                    compared += bool(swap)
            action = rng.choice(table.legal)
            history.append((table.to_act, action, isinstance(table.view(), SpadesPassView)))
            table.apply(action)
    assert compared > 500


def test_who_holds_the_called_ace_does_not_show():
    hands = ["G7 EO GO HO SO EU GU HU", "GA G8 E7 E8 E9 S7 S8 H7", "GT G9 EK ET EA S9 SK H8"]
    hands.append("GK ST SA H9 HK HT HA SU")
    swapped = [hand.replace("GA", "*").replace("GT", "GA").replace("*", "GT") for hand in hands]
    tables = [new_table("schafkopf"), new_table("schafkopf")]
    for table, dealt in zip(tables, (hands, swapped), strict=True):
        table.start(Deal(dealt, "W"))
    for action in ("Sauspiel G", "Pass", "Pass", "Pass", "EO", "H7", "H8", "H9", "G7"):
        one, other = (act(table, [action]) for table in tables)
        assert (one.view("N"), one.view("W")) == (other.view("N"), other.view("W"))


def test_the_suit_of_an_outbid_call_never_shows():
    one, other = new_table("schafkopf"), new_table("schafkopf")
    act(one, "Solo_E")
    act(other, "Solo_G")
    calls = iter(["Pass", "Wenz Tout", "Pass"])
    while not one.is_over:
        assert views(one)[1:] == views(other)[1:]
        action = next(calls, one.legal[0])
        one.apply(action)
        other.apply(action)
    assert views(one)[1:] == views(other)[1:]


def test_which_cards_the_opponents_passed_does_not_show():
    tables = [act(new_table("spades", pass_after_nil=True), "3 Nil 3 3") for _ in range(2)]
    opponents = tables[0].to_act.left, tables[0].to_act.right
    for _ in range(4):
        one, other = (act(table, [table.legal[end]]) for end, table in enumerate(tables, -1))
        assert all(one.view(seat) == other.view(seat) for seat in opponents)
