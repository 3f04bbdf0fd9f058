"""`serve` and `connect`, over real sockets on loopback."""

import json
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import pytest

import trickwise
from support.chip_client import SEATS, ChipClient, Left
from support.commands import all_rows, as_json, refusal, running
from support.outside import CHECKOUT
from support.players import BRITTLE, PLAIN


@contextmanager
def serving(*arguments, teams=1):
    """The process, threads for clients, and each team's port."""
    options = "--port", 0, "--seed", "chip", "--out", "served", "--format", "json"
    with ThreadPoolExecutor(16) as threads, running("serve", *options, *arguments) as server:
        ports = []
        for line in server.stderr:
            ports += re.findall(r"Listening on 127\.0\.0\.1:(\d+)", line)
            if len(ports) == teams:
                break
        yield server, threads, *map(int, ports)


def ending(server, status=0):
    out, err = server.communicate(timeout=60)
    assert server.returncode == status, err
    assert "Traceback" not in err
    return json.loads(out) if status == 0 else err


def in_process(*robots, **options):
    trickwise.match(*robots, seed="chip", workers=0, out="direct", **options)
    return all_rows("direct")


def faults():
    rows = trickwise.Results("served").sql("SELECT board, robot, seat, kind FROM faults ORDER BY 1")
    return [tuple(row.values()) for row in rows]


def test_the_manuals_example_tries_both_ends():
    page = (CHECKOUT / "docs/bluechip.md").read_text()
    serve, connect = re.findall("^trickwise (?:serve|connect) ([^&\n]*)", page, re.MULTILINE)
    with serving(*serve.split()) as (server, _, port):
        listed = as_json("connect", *connect.split(), "--port", port)
        verdict = ending(server)
    assert (verdict["robots"], verdict["faults"]) == (["guest", "bbs+heuristic"], [0, 0])
    assert len(listed) == 4 * verdict["boards"]


@pytest.mark.processes
def test_a_pair_through_serve_and_connect_gives_the_rows_of_a_match_in_process():
    with serving("bbs+basic", "--boards", 10, "--seats", "EW") as (server, _, port):
        listed = as_json("connect", f"sayc+{PLAIN}", "--port", port, "--seat", "EW")
        ending(server)
    rows = in_process(f"guest=sayc+{PLAIN}", "bbs+basic", boards=10)
    assert all_rows("served") == rows
    ours = [row["scores"][row["north"] != "guest"] for row in rows["results"]]
    assert sorted(row["score"] for row in listed) == sorted(ours * 2)


@pytest.mark.processes
def test_clients_with_conflicting_habits_share_a_table_and_see_no_deal_twice():
    habits = {"North": ["no-timing"], "East": ["sloppy", "wbridge5"], "South": ["eager"]}
    profiles = "--profile", "N=bridge_env", "--profile", "east=wbridge5", "--profile", "ben"
    with serving("bbs+basic", "--boards", 12, *profiles, "--transcript", "talk") as found:
        server, threads, port = found
        clients = [ChipClient(port, seat, *habits.get(seat, [])).sit() for seat in SEATS]
        assert set(threads.map(ChipClient.play, clients)) == {"End of session"}
        ending(server)
    assert all_rows("served") == in_process(f"guest={PLAIN}", "bbs+basic", boards=12)
    for client in clients:
        assert [deal[0] for deal in client.deals] == list(range(1, 13))
    talk = Path("talk").read_text().splitlines()
    assert [line[5:] for line in talk if line.startswith("TM>W")] == clients[3].heard


@pytest.mark.processes
@pytest.mark.parametrize("seats", ["NESW", "NS"])
def test_two_outside_teams_meet(seats):
    options = "--boards", 6, "--seats", seats, "--name", "a", "--name", "b"
    with serving(*options, "--profile", "a=bridge_env", teams=2) as (server, threads, one, two):
        assert (one == two) == (seats == "NS")
        for seat in [seat for seat in SEATS if seat[0] in seats]:
            threads.submit(ChipClient(one, seat, "no-timing").sit().play)
        as_json("connect", f"bbs+{PLAIN}", "--port", two, "--seat", "EW" if one == two else seats)
        ending(server)
    assert all_rows("served") == in_process(f"a={PLAIN}", f"b=bbs+{PLAIN}", boards=6)


@pytest.mark.processes
def test_each_mishap_is_that_seats_fault_and_the_program_may_come_back():
    mishaps = {
        "drop@1": "crash",
        "garbage@1": "illegal",
        "endless@1": "illegal",
        "cheat@1": "illegal",
        "silent@1": "timeout",
        "chatter@1": "timeout",
        "cheat#1": "illegal",
        "drop#1": "crash",
    }
    Path("opener.py").write_text(
        "from trickwise.robots import BridgeRobot\n"
        "class Opener(BridgeRobot):\n"
        "    def bid(self, view): return 'Pass' if '2C' not in view.legal else '2C'\n"
    )
    options = "--boards", len(mishaps) + 1, "--move-time", 1.5, "--wait", 1.5
    with serving("opener.py", *options) as (server, threads, port):
        others = [threads.submit(ChipClient(port, seat).sit().play) for seat in SEATS[1:]]
        last_lines = [ChipClient(port, "North", habit).sit().play() for habit in [*mishaps, ""]]
        assert {other.result() for other in others} == {"End of session"}
        ending(server)
    assert faults() == [(at, "guest", "N", kind) for at, kind in enumerate(mishaps.values(), 1)]
    assert (last_lines[3], last_lines[6]) == ("Illegal bid", "Illegal card")


@pytest.mark.processes
def test_a_late_program_loses_the_board_but_keeps_its_seat():
    with serving("bbs+basic", "--boards", 3, "--move-time", 0.7) as (server, threads, port):
        clients = [ChipClient(port, s, "late@2" if s == "West" else "").sit() for s in SEATS]
        assert set(threads.map(ChipClient.play, clients)) == {"End of session"}
        ending(server)
    assert faults() == [(2, "guest", "W", "timeout")]


@pytest.mark.processes
def test_a_board_that_others_cut_short_costs_the_programs_nothing():
    with serving(BRITTLE, "--boards", 15, "--seats", "NS") as found:
        server, threads, port = found
        clients = [ChipClient(port, seat).sit() for seat in ("North", "South")]
        assert set(threads.map(ChipClient.play, clients)) == {"End of session"}
        ending(server)
    assert len(faults()) > 5
    assert all_rows("served") == in_process(f"guest={PLAIN}", BRITTLE, boards=15)


@pytest.mark.processes
def test_only_a_programs_moves_are_timed_and_all_hear_the_board_together():
    # Dummy takes over 1.5 s to ask for all the cards.
    options = "--boards", 2, "--move-time", 1, "--transcript", "talk"
    with serving("bbs+basic", *options) as (server, threads, port):
        clients = [ChipClient(port, seat, "unhurried").sit() for seat in SEATS]
        assert set(threads.map(ChipClient.play, clients)) == {"End of session"}
        ending(server)
    assert all_rows("served") == in_process(f"guest={PLAIN}", "bbs+basic", boards=2)
    [thinking] = trickwise.Results("served").sql("FROM thinking WHERE robot = 'guest'")
    assert thinking["seconds_per_move"] < 0.03  # Each move follows a request, or several.
    talk = Path("talk").read_text().splitlines()
    tricks = [int(found[1]) for line in talk if (found := re.search(r"to trick (\d+)", line))]
    # Served one at a time, a dummy would ask for trick 1 after the others had reached 13.
    assert sum(later == 1 and earlier > 6 for earlier, later in pairwise(tricks)) <= 3


@pytest.mark.processes
@pytest.mark.parametrize("habit", ["bids-only", "restarts"])
def test_a_program_like_ben_need_not_play_out_a_board_that_is_only_bid(habit):
    options = "--boards", 8, "--rule", "play=double_dummy", "--profile", "ben", "--wait", 2
    with serving("bbs", *options) as (server, threads, port):
        clients = [ChipClient(port, seat, habit).sit() for seat in SEATS]
        assert set(threads.map(ChipClient.play, clients)) == {"End of session"}
        ending(server)
    rules = {"play": "double_dummy"}
    assert all_rows("served") == in_process(f"guest={PLAIN}", "bbs", boards=8, rules=rules)
    assert not [line for client in clients for line in client.heard if " plays " in line]


def test_strangers_are_turned_away_and_hold_up_nobody():
    with serving("bbs+basic", "--boards", 2, "--seats", "NS") as (server, threads, port):
        silent = [socket.create_connection(("127.0.0.1", port)) for _ in range(50)]
        north = ChipClient(port, "North", team="Équipe 1").sit()
        for seat, cause in [("North", "taken"), ("East", "not on offer"), ("Up", "Connecting")]:
            stranger = ChipClient(port, seat)
            with pytest.raises(Left, match=f"Error: .*{cause}"):
                stranger.sit()
            stranger.close()
        assert "which is taken" in refusal("connect", "bbs", "--port", port, "--seat=N", status=1)
        north.close()  # Before the start, leaving is no fault.
        clients = [ChipClient(port, seat).sit() for seat in ("North", "ANYPL")]
        assert set(threads.map(ChipClient.play, clients)) == {"End of session"}
        assert ending(server)["faults"] == [0, 0]
        for connection in silent:
            connection.close()


@pytest.mark.processes
def test_a_match_stops_when_a_seat_stays_empty_and_the_same_command_carries_on():
    arguments = "bbs+basic", "--boards", 6, "--wait", 0.2
    with serving(*arguments) as (server, threads, port):
        clients = [ChipClient(port, s, "drop@3" if s == "South" else "").sit() for s in SEATS]
        assert set(threads.map(ChipClient.play, clients)) == {"End of session", "dropped"}
        assert "South of guest did not come back" in ending(server, 1)
    with serving(*arguments) as (server, threads, port):
        server.send_signal(signal.SIGINT)
        assert "The same command carries on" in ending(server, 1)
    with serving(*arguments) as (server, threads, port):
        clients = [ChipClient(port, seat).sit() for seat in SEATS]
        list(threads.map(ChipClient.play, clients))
        assert ending(server)["boards"] == 6
    assert [deal[0] for deal in clients[0].deals] == [4, 5, 6]
    assert faults() == [(3, "guest", "S", "crash")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("serve bbs --profile bne", "Did you mean 'ben'"),
        ("serve bbs --seats NS --profile E=ben", "unknown seat or team 'E'"),
        ("serve bbs --name a --name b", "one --name for each"),
        ("serve nobody --port 0", "unknown bridge robot"),
        ("serve bbs --wait nan", "not a number"),
        ("serve bbs --port 0 --transcript absent/talk", "cannot write the transcript"),
        ("connect bbs --seat X", "does not name seats"),
    ],
)
def test_misuse_is_refused_before_anything_is_written(arguments, message):
    assert message in refusal(*arguments.split())
    assert not Path("results").exists()


def test_a_busy_port_and_a_silent_or_absent_manager_are_plain_errors():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        connect = "connect", "bbs", "--seat", "N", "--port", port, "--wait", 0.2
        assert "cannot listen" in refusal("serve", "bbs", "--port", port, status=1)
        assert "took more than 0.2 s" in refusal(*connect, status=1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "no table manager" in refusal(*connect, "--port", deaf.getsockname()[1], status=1)
