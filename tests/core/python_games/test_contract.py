"""What the table does for a game's rules, and what it says of their mistakes."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import trickwise
from support.commands import command, refusal, write_robot
from support.games import VARIANTS, write_game
from support.tables import act, new_table, play_out
from trickwise.core.game import game_named
from trickwise.core.python_games.shuffle import Shuffle
from trickwise.core.seats import Seat
from trickwise.core.visibility import moves_seen
from trickwise.games import CardGame, Pack


@pytest.fixture(params=VARIANTS)
def table(request):
    game, rules = VARIANTS[request.param]
    return new_table(game, **rules)


def test_redealing_the_cards_that_a_seat_has_not_seen_changes_no_view(table):
    rng, twin, compared = random.Random(1), table.copy(), 0
    for board in range(1, 400):
        table.start_board(board)
        for _ in range(rng.randrange(20)):
            if not table.is_over:
                table.apply(rng.choice(table.legal))
        actions = [action for _, _, action in table.moves]
        view, cards = table.view(rng.choice(table.view().seats)), list(table.deal.cards)
        seen = {card for event in view.history for card in event.cards} | {*actions, "C2"}
        places = [at for at, card in enumerate(cards) if card not in seen]
        for at, card in zip(
            places, rng.sample([cards[at] for at in places], len(places)), strict=True
        ):
            cards[at] = card
        twin.start(Shuffle(cards, table.deal.dealer), board=board)
        try:
            act(twin, actions)
        except (trickwise.IllegalActionError, trickwise.NotationError):
            continue
        if not table.is_over:
            assert twin.view(view.seat) == view
            compared += twin.hands != table.hands
    assert compared > 80


def test_a_copy_goes_its_own_way(table):
    rng = random.Random(2)
    for board in range(1, 30):
        table.start_board(board)
        act(table, [table.legal[0]])
        twin, replay = table.copy(), table.copy()
        play_out(table, rng)
        actions = play_out(twin, rng)
        assert act(replay, actions).scores == twin.scores
        assert [replay.view(s) for s in "NE"] == [twin.view(s) for s in "NE"]


class Largest(CardGame):
    name, seats, pack = "largest", 2, Pack("ABCD", "23456789TJQKAXYZ")

    def play_hand(self, table):
        table.deal(32)
        yield table.play_tricks("N")
        return table.tricks_won


@given(st.permutations([*Largest.pack]))
def test_any_order_of_64_cards_is_dealt_as_given(cards):
    table = new_table(Largest)
    table.start(Shuffle(cards, "E"))
    assert table.deal == Shuffle(cards, "E")
    assert {*table.hands[0]} == {*cards[:32]}


def test_a_shuffle_favours_no_card_and_no_dealer():
    table, places, dealers = new_table(Largest), [0] * 64, []
    for board in range(1, 6401):
        table.start_board(board)
        places[table.deal.cards.index("DZ")] += 1
        dealers.append(table.deal.dealer)
    assert sum((count - 100) ** 2 / 100 for count in places) < 104  # Once in 1,000 by chance.
    assert abs(dealers.count("N") - 3200) < 130


def table_with(options, north, east, setup="pass", pack='Pack("CDHS", "9TJQKA")'):
    hand = (
        f"table.deal(3)\n{setup}\nyield table.play_tricks('N', {options})\nreturn table.tricks_won"
    )
    table = new_table(write_game(hand, f"seats = 2\npack = {pack}"))
    dealt = f"{north} {east}".split()
    table.start(Shuffle([*dealt, *(card for card in table.deal.cards if card not in dealt)], "E"))
    return table


@pytest.mark.parametrize(
    ("options", "setup", "lead", "legal"),
    [
        ("", "pass", "HQ", "H9 HA"),
        ("follow=False", "pass", "HQ", "H9 HA SJ"),
        ("must_head=True", "pass", "HQ", "HA"),
        ("must_head=True", "table.set_trumps(None, 'AKQJT9')", "HQ", "H9"),
        ("must_trump=True", "table.set_trumps('S')", "DA", "SJ"),
        ("", "table.set_trumps('CJ SJ CA')", "CA", "SJ"),
        ("not_on_first_trick='HA SJ'", "pass", "DA", "H9"),
        ("legal=lambda cards, trick: cards if trick.is_empty else cards[:1]", "pass", "DA", "H9"),
    ],
)
def test_the_duties_of_a_trick(options, setup, lead, legal):
    table = act(table_with(options, "HQ DA CA", "H9 HA SJ", setup), lead)
    assert [*table.legal] == legal.split()


def test_a_function_may_name_the_winner_and_the_first_of_two_equal_cards_wins():
    table = act(table_with("winner=lambda trick: trick.leader", "HQ DA CA", "H9 HA SJ"), "HQ HA")
    assert table.view().tricks[0].winner == "N"
    doubled = 'Pack("HS", "QKA", copies=2)'
    table = act(table_with("", "HA SQ SK", "HA' SA SA'", pack=doubled), "HA HA' SQ SA'")
    assert table.view().tricks_won == (1, 1)


STEP = "yield table.play_tricks('N')"


@pytest.mark.parametrize(
    ("hand", "line", "cause"),
    [
        (f"table.deal(3)\n{STEP}\nreturn 1 / 0", 10, "ZeroDivisionError"),
        (f"table.deal(14)\n{STEP}", 8, "the stock has 10"),
        (f"table.deal(3)\n{STEP}\nreturn [1, 2]", 10, "a list of 4 whole numbers"),
        (f"table.deal(3)\n{STEP}\nreturn [0.5] * 4", 10, "a list of 4 whole numbers"),
        (f"table.deal(3)\n{STEP}\nreturn [5000, 0, 0, 0]", 10, "`forfeit`"),
        (f"table.deal(3)\ntable.play_tricks('N')\n{STEP}", 10, "was not yielded"),
        ("yield table.deal(3)", 8, "are steps"),
        (f"table.deal(3, 'N')\n{STEP}", 9, "East has no card"),
        ("yield table.bid('N', ['Pass'])", 8, "add it to"),
        ("table.deal(3)\nyield table.pass_cards(1, {'N': 'E'})", 9, "passing = True"),
        (f"table.move('SA', 'N')\n{STEP}", 8, "only by table.deal"),
        (f"table.deal(3, 'box')\n{STEP}", 8, "neither a seat nor a pile"),
        ("table.deal(3)\nyield table.play_tricks('N', legal=lambda *_: [])", 9, "no card"),
        (f"table.deal(3)\nwhile True: table.show(table.cards('N'))\n{STEP}", 9, "160 moves"),
        (f"table.deal(3)\n{STEP}\nraise SystemExit", 10, "SystemExit"),
    ],
)
def test_a_mistake_is_the_games_with_its_line_and_a_deal_that_shows_it(hand, line, cause):
    words = "random", "random", "--game", write_game(hand), "--workers=0", "--out=out"
    message = refusal("match", *words, status=1)
    assert f"the game mine has a mistake in mine.py, line {line}: " in message
    assert cause in message
    with pytest.raises(trickwise.GameError, match=f"line {line}"):
        trickwise.Table.from_position(message)


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ("seats = 5", "`seats` must be 2 to 4"),
        ("bids = 'Pass'", "a tuple, a list or a range"),
        ("bids = range(99)", "64 bids"),
        ("bids = ['a; b']", "letters, digits and spaces"),
        ("name = 'bridge'", "is taken"),
        ("pack = Pack('CDHSX', '23456789TJQKA')", "2 to 64 cards"),
        ("size = rule(3, meaning='')", "needs a range"),
        ("size = rule(9, range(3), meaning='')", "cannot be 9"),
        ("def play_hand(self, table): return [0] * 4", "yields"),
        ("x = (", "SyntaxError"),
    ],
)
def test_a_mistake_in_its_declarations_names_the_file(attributes, cause):
    message = refusal(
        "match", "random", "random", "--game", write_game(attributes=attributes), status=1
    )
    assert "mine.py" in message
    assert cause in message


RARE = f"""
    table.deal(3)
    {STEP}
    return [1 // (not table.taken[0] | table.taken[1] >= 'SA SK')] * 2
"""
SEARCHER = """
    class Searcher(CardRobot):
        def play(self, view):
            for world in sample_worlds(view, 3000):
                world.play_out()
            return view.legal[0]
"""


@pytest.mark.parametrize(
    "options", ["--workers=1", "--isolate", pytest.param("--sandbox", marks=pytest.mark.sandbox)]
)
def test_a_mistake_that_a_robots_search_meets_is_not_charged_to_it(options):
    write_robot("robot/searcher.py", SEARCHER)
    game, seed = write_game(RARE, "seats = 2"), "--seed=a seed that is long enough"
    command("match", "random", "a=random", "--game", game, seed, "--boards=3")  # No deal has both.
    line = "match", "robot/searcher.py", "random", "--game", game, seed, "--boards=3", options
    assert "mine.py, line 10: ZeroDivisionError" in refusal(*line, status=1)


@pytest.mark.parametrize("robot", ["random", "ismcts"])
def test_endless_rules_are_stopped_and_no_robot_times_out(robot):
    game = write_game(f"table.deal(3)\n{STEP}\nwhile True: pass")
    line = "match", robot, "random", "--game", game, "--move-time=4"
    assert "line 10: EndlessRules" in refusal(*line, status=1)


@pytest.mark.sandbox
def test_a_stranger_cannot_stop_a_run_with_a_made_up_mistake():
    table = trickwise.Table("euchre", seed="s")
    while table.to_act:
        table.step()
    record = table.position().replace("robots:", "hand: 2; score: 500 0 500 0; robots:")
    forging = f"def play(self, view): raise trickwise.GameError({record!r})"
    write_robot("robot/forger.py", f"import trickwise\nclass Forger(CardRobot):\n    {forging}")
    done = command(
        "match", "random+robot/forger.py", "random", "--game=euchre", "--boards=1", "--sandbox"
    )
    assert "2 faults" in done.stdout


def test_rules_that_swallow_the_limit_on_events_cannot_deal_past_the_pack():
    hand = "for _ in range(9999):\n"
    hand += "    try: table.show(table.deal(1, 'turned') | table.cards('turned'))\n"
    with pytest.raises(trickwise.GameError):
        new_table(write_game(f"{hand}    except ValueError: pass\n{STEP}"))


def test_a_call_may_have_a_cards_name():
    hand = "table.deal(13)\nyield table.pass_cards(1, {'N': 'E'})\n"
    hand += f"yield table.bid('N', ['CA'])\n{STEP}"
    table = new_table(write_game(hand, "bids = ['CA']\npassing = True"))
    table.start(Shuffle(["CA", *(card for card in table.deal.cards if card != "CA")], "W"))
    seen = moves_seen(game_named("mine.py"), act(table, "CA CA"), Seat.SOUTH)
    assert [action for *_, action in seen] == [None, "CA"]


@pytest.mark.parametrize(
    ("hand", "problem"),
    [
        (f"table.deal(random.randint(2, 3))\n{STEP}\nreturn table.tricks_won", "random numbers"),
        (f"table.deal(3)\n{STEP}\nreturn [random.randrange(9)] * 4", "random numbers"),
        (
            "table.deal(9)\nfor seat in table.seats:\n"
            "    if table.cards(seat) & FRENCH.rank('A'): yield table.bid(seat, self.bids)\n"
            f"{STEP}\nreturn table.tricks_won",
            "has not seen",
        ),
        (
            "table.deal(9)\nyield table.bid('N', self.bids[: 1 + ('SA' in table.cards('E'))])\n"
            f"{STEP}\nreturn table.tricks_won",
            "has not seen",
        ),
        (f"table.deal(1)\n{STEP}\nreturn table.tricks_won", "ever has a choice"),
    ],
)
def test_games_check_finds_a_broken_promise(hand, problem):
    found = command("games", "check", write_game(hand, "bids = ['Yes', 'No']"), status=1).stdout
    assert problem in found
    assert "End of position." in found


@pytest.mark.parametrize("game", [game for game, _ in VARIANTS.values()], ids=VARIANTS)
def test_our_games_pass_the_check(game):
    assert "no problems" in command("games", "check", game, "--boards=10").stdout


def test_a_number_comes_back_as_a_number_and_calls_order_by_value():
    hand = "table.deal(1)\nbid = yield table.bid('N', [20, 18, 'Pass'])\nreturn [bid + 1, 0, 0, 0]"
    table = new_table(write_game(hand, "bids = 20, 18, 'Pass'"))
    low, high, _ = table.legal
    assert (low, high) == ("18", "20")
    assert low < 20
    assert high > 18
    assert act(table, "20").scores[0] == 21


@pytest.mark.parametrize(
    ("hand", "attributes", "cause"),
    [
        ("yield table.bid('N', ['Up'])", "bids = ['Pass']", "add it to the game's `bids`"),
        (f"table.set_trumps('Hearts')\n{STEP}", "", "'Hearts' is not a suit"),
        ("table.deal(1)\nyield table.play_trick('N', legal=lambda *_: [])", "", "`legal` allows"),
        ("table.deal(1, 'N')\nyield table.play_trick('N')", "", "N 0, E 0, S 0, W 0"),
        (STEP, "pack = Pack('DH', '910J')", "write T"),
        (f"table.deal(2)\n{STEP}\nreturn [1, 0, 0, 0]", "partners = True", "partners score apart"),
    ],
)
def test_the_check_says_what_to_mend(hand, attributes, cause):
    assert cause in command("games", "check", write_game(hand, attributes), status=1).stdout
