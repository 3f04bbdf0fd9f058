"""The Blue Chip protocol's sentences, and each end of it against a recorded session."""

import random
import socket
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.outside import shared_file
from trickwise.core.bridge.game import GAME, BridgeRules
from trickwise.core.errors import TrickwiseError
from trickwise.core.seats import SEATS
from trickwise.core.table import TableState
from trickwise.robots import Deal, Hand, Seat
from trickwise.robots.protocols.bluechip import messages
from trickwise.robots.protocols.bluechip.connection import Line
from trickwise.robots.protocols.bluechip.profiles import PROFILES
from trickwise.robots.protocols.bluechip.seen_board import SeenBoard
from trickwise.robots.protocols.bluechip.session import Session
from trickwise.robots.runtime.faults import SeatFault
from trickwise.table.bluechip.client import Client
from trickwise.table.player import Player

RULEBOOK = GAME.rulebook(BridgeRules())


def converse(script, speak):
    """What `speak(line)` says to a far end that says `script`."""
    near, far = socket.socketpair()
    with far, closing(Line(near)) as line:
        far.sendall("".join(f"{text}\r\n" for text in script).encode())
        far.shutdown(socket.SHUT_WR)
        said = []
        line.trace = lambda is_sent, text: is_sent and said.append(text)
        line.allow(10)
        speak(line)
        return said


def recorded(way):
    lines = shared_file("bridge/bluechip_transcript.txt").read_text().splitlines()
    return [line[5:] for line in lines if line.startswith(way)]


class Parrot:
    def __init__(self, lines):
        self.moves = (line.split()[-1] for line in lines if "ready" not in line)

    def bid(self, view):
        return next(self.moves).replace("passes", "Pass")

    play = bid


@pytest.mark.parametrize("seat", SEATS)
def test_the_client_says_what_the_recorded_one_said(seat):
    lines = recorded(f"{seat}>TM")
    robot = Player("parrot", dict.fromkeys(("bid", "play"), lambda: Parrot(lines[1:])))
    team = "AB"[seat.code % 2]
    said = converse(
        recorded(f"TM>{seat}"), lambda line: list(Client(line, seat, robot, "", 10).play(team))
    )
    assert said == lines


@pytest.mark.parametrize("seat", SEATS)
def test_the_manager_says_what_the_recorded_one_said(seat):
    hands = [messages.read_hand(recorded(f"TM>{s}")[4], messages.name(s)) for s in SEATS]
    moves = Parrot(recorded(tuple(f"{s}>TM" for s in SEATS))[4:])

    def manage(line):
        table, session = TableState(RULEBOOK), Session(line, seat, PROFILES["bridge_env"])
        table.start(Deal(hands, "N"))
        session.begin(table.view(seat), 1)
        while not table.is_over:
            move = moves.bid(None)
            table.apply(session.ask(table.view(), 10) if table.to_act == seat else move)
        session.finish(table.view(seat), 10)
        session.close()

    assert converse(recorded(f"{seat}>TM")[3:], manage) == recorded(f"TM>{seat}")[2:]


@given(st.integers(1, 10**6), st.sampled_from(SEATS))
def test_what_a_seat_has_seen_is_enough_to_rebuild_its_views(board, seat):
    table, rng = TableState(RULEBOOK, "sight"), random.Random(board)
    table.start_board(board)
    view = table.view(seat)
    sight = SeenBoard(view.dealer, view.vulnerability, {seat: view.hand})
    while not table.is_over:
        view = table.view()
        if table.to_act == seat:
            assert sight.imagine().view() == view
        move = rng.choice(view.legal[:3] if len(view.auction) < 9 else view.legal[:1])
        if isinstance(view.legal, Hand):
            move = rng.choice(view.legal)
            sight.plays.append((view.seat, move))
            sight.hands[view.declarer.opposite] = table.deal[view.declarer.opposite]
        else:
            sight.calls.append(move)
        table.apply(move)


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("NORTH PASSES", "Pass"),
        ("North passes.", "Pass"),
        ("north  bids 1nt Alert.", "1NT"),
        ("North bids 2C. Infos. 22+ points", "2C"),
        ("North doubles Alert. takeout", "X"),
        ("North redoubles", "XX"),
    ],
)
def test_calls_are_read_as_programs_write_them(text, call):
    assert messages.read_call(text, Seat.NORTH) == call


@pytest.mark.parametrize("text", ["East passes", "North bids 8C", "North bids 1Club", "North"])
def test_other_lines_are_no_call(text):
    with pytest.raises(SeatFault):
        messages.read_call(text, Seat.NORTH)


def test_a_hand_may_come_clubs_first():
    text = "Dummy's cards: C J 7 6 5 4. D Q 10 9 8 2. H -. S A K 3. "
    assert messages.read_hand(text, "Dummy") == Hand("AK3..QT982.J7654")


STARTS = ["North plays ", "North bids ", "North's cards : S ", 'Connecting "', "Board number "]


@pytest.mark.long_run
@given(st.sampled_from(STARTS), st.text() | st.text("SHDCNTLB1027AK.- "))
def test_no_line_fails_other_than_as_a_fault(start, rest):
    for read, *more in [
        (messages.read_call, Seat.NORTH),
        (messages.read_card, Seat.NORTH),
        (messages.read_hand, "North"),
        (messages.read_board,),
        (messages.read_connecting,),
    ]:
        try:
            assert read(start + rest, *more)
        except SeatFault as fault:
            assert fault.kind == "illegal"


OPENING = [
    "North A seated",
    'Teams : N/S : "A". E/W : "B"',
    "Start of Board",
    "Board number 7. Dealer East. Both vulnerable.",
    "North's cards : S A K Q J T 9 8 7 6 5 4 3 2. H -. D -. C -.",
]
AUCTION = ["East bids 1H", "South passes", "West passes"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([], "North, board 7: the table manager dropped the line"),
        (["East redoubles"], "broke the rules: E may not choose XX"),
        (["x" * 20_000], "a line of more than"),
        (
            [
                *AUCTION,
                "South plays AS",
                "Dummy's cards : S -. H -. D -. C A K Q J T 9 8 7 6 5 4 3 2.",
            ],
            "broke the rules",
        ),
        ([*AUCTION, "Start of board", "hello"], "sent 'hello' instead of the board's number"),
    ],
)
def test_a_manager_that_goes_wrong_is_named(script, message):
    robot = Player("passer", dict.fromkeys(("bid", "play"), lambda: Parrot(["passes"])))
    with pytest.raises(TrickwiseError, match=message):
        converse(
            OPENING + script, lambda line: list(Client(line, Seat.NORTH, robot, "", 5).play("A"))
        )
