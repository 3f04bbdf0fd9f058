"""What a robot notes is stored with its move, however the robot is run."""

import json
import math
import sys
from pathlib import Path

import pytest

import trickwise
from support.browser import chromium, page  # noqa: F401
from support.commands import as_json, command, refusal, running, shard_files, wait_for, write_robot
from support.games import VARIANTS
from support.ladders import HERE, club, ladder
from trickwise.ladder.site.pages import Pages

PLAIN = """
class Mine({base}):
    def choose(self, view):
        view.note(first=str(view.legal[0]), Options=len(view.legal))
        view.note(share=1 / len(view.legal), forced=len(view.legal) == 1, nothing=None)
        return view.legal[0]
    bid = play = pass_card = declare = choose
"""
BATCH = """
class Mine({base}):
    def choose(self, batch):
        options, first = batch.legal.sum(axis=1), batch.legal.argmax(axis=1)
        batch.note(first=[batch.actions[at] for at in first], options=options, share=1 / options)
        for view in batch.views:
            view.note(forced=len(view.legal) == 1)
        return first
    bid_batch = play_batch = pass_card_batch = declare_batch = choose
"""
PROGRAM = """
import json, sys
for line in sys.stdin:
    if legal := json.loads(line).get("legal"):
        note = dict(first=legal[0], options=len(legal), share=1 / len(legal), forced=not legal[1:])
        print(json.dumps({"action": legal[0], "note": note}), flush=True)
"""
COMPILED = """
from trickwise.robots.bridge.compiled cimport (
    BridgeRobot, count, first, note_integer, note_number, note_text, rng_t, view_t
)

cdef class Mine(BridgeRobot):
    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        cdef view_t imagined = view[0]
        note_text(view, b"Mood", b"caf\\xc3\\xa9")
        note_text(&imagined, b"imagined", b"yes")
        note_integer(view, b"options", count(view.legal))
        note_number(view, b"share", 1.0 / count(view.legal))
        return first(view.legal)
"""
BASES = {"bridge": "BridgeRobot", "spades": "SpadesRobot", "schafkopf": "SchafkopfRobot"}
GAMES = {name: (name, {"hand_limit": 3} if name == "spades" else {}) for name in BASES} | VARIANTS


def notes_of(robot, game="bridge", rules=(), boards=3, **options):
    rival = "bbs+passive" if game == "bridge" else "random"
    options = {"workers": 0, "seed": "s", "rules": dict(rules)} | options
    played = trickwise.match(f"me={robot}", rival, game=game, boards=boards, **options)
    assert played.faults == (0, 0)
    results = trickwise.Results(played.folder)
    return results.sql("FROM notes ORDER BY ALL"), results


def noting(statement, call='"Pass"'):
    write_robot(
        "mine.py", f"class Mine(BridgeRobot):\n def bid(self, view): {statement}; return {call}"
    )
    return "mine.py+passive"


@pytest.mark.parametrize("name", GAMES)
def test_every_move_has_its_own_notes_in_every_game_and_in_batches(name):
    game, rules = GAMES[name]
    write_robot("plain.py", PLAIN.format(base=BASES.get(name, "CardRobot")))
    write_robot("batch.py", BATCH.format(base=BASES.get(name, "CardRobot")))
    notes, results = notes_of("plain.py", game, rules)
    moves = results.sql("FROM moves WHERE robot = 'me' AND action <> 'Look' ORDER BY ALL")
    assert [{key: row[key] for key in moves[0]} for row in notes] == moves
    assert list(notes[0])[len(moves[0]) :] == ["first", "forced", "options", "share"]
    for row in notes:
        assert (row["first"], row["forced"]) == (row["action"], row["options"] == 1)
        assert row["share"] == 1 / row["options"]
        assert (type(row["options"]), type(row["forced"])) == (int, bool)
    assert notes_of("batch.py", game, rules)[0] == notes
    shown = command("show", results.folder, "--board=1").stdout
    assert f"{notes[0]['seat']} {notes[0]['action']}: first={notes[0]['first']}, options=" in shown
    found = as_json("why", results.folder, "--by=options")
    match = results.match("me", results.robots[1])
    assert sum(row["mean"] for row in found["values"]) == pytest.approx(match.mean)


@pytest.mark.parametrize(
    "options",
    [
        {"workers": 1},
        {"isolate": True},
        pytest.param({"sandbox": True}, marks=pytest.mark.sandbox),
    ],
)
def test_other_processes_give_the_same_notes(options):
    write_robot("bot/plain.py", PLAIN.format(base="BridgeRobot"))
    assert notes_of("bot/plain.py", **options)[0] == notes_of("bot/plain.py")[0]


def test_a_program_and_ray_give_the_same_notes():
    write_robot("plain.py", PLAIN.format(base="BridgeRobot"))
    Path("first.py").write_text(PROGRAM)
    program = f'program,command="{sys.executable} first.py"'
    assert notes_of(program, boards=30, workers=2)[0] == notes_of("plain.py", boards=30)[0]


@pytest.mark.compiler
def test_a_compiled_robot_notes_its_move_and_not_what_it_imagines():
    Path("mine.pyx").write_text(COMPILED)
    notes, _ = notes_of("bbs+mine.pyx")
    assert list(notes[0])[-3:] == ["mood", "options", "share"]
    assert {(row["phase"], row["mood"], row["options"] * row["share"]) for row in notes} == {
        ("play", "café", 1)
    }
    assert notes_of("bbs+mine.pyx", isolate=True)[0] == notes


def test_sayc_notes_a_row_that_gives_its_call_with_or_without_skipping():
    notes, results = notes_of("sayc", boards=60)
    tables = Path(trickwise.__file__).parent.glob("robots/bridge/sayc/tables/*.bids")
    rows = {line.strip() for path in tables for line in path.read_text().splitlines()}
    assert len(notes) == len(results.sql("FROM calls WHERE robot = 'me'"))
    for note in notes:
        assert note["rule"].partition(" (when")[0] in {*rows, "no row applies"}
        call = note["rule"].removeprefix("else ").split()[0]
        assert call == note["action"] or call not in ("Pass", "X", "1NT", "2C", "3NT")
    full, skipping = (
        trickwise.run(["sayc", "bbs"], boards=60, seed="s", workers=0, skip_ties=is_on)
        for is_on in (False, True)
    )
    assert skipping.sql("FROM results WHERE scores IS NULL")
    assert skipping.sql("FROM notes ORDER BY ALL") == full.sql("FROM notes ORDER BY ALL")


def test_a_row_of_sayc_is_not_blamed_for_a_call_that_overrode_it():
    source = """
        class Mine(SAYC):
            def bid(self, view):
                call = super().bid(view)
                view.note(changed=call == "1H")
                return "1S" if call == "1H" else call
    """
    write_robot("mine.py", source)
    notes, _ = notes_of("mine.py+passive", boards=40)
    assert {(row["changed"], row["rule"] is None) for row in notes} == {
        (True, True),
        (False, False),
    }


def test_odd_keys_and_values_stay_as_they_are():
    text = "a'b\"c\n=:<i>é\0"
    mixed = "mixed=[1, 2.5, True, 'x'][view.seat]"
    robot = noting(f"view.note(seat=7, select={text!r}, stärke=float('nan'), big=2**53, {mixed})")
    notes, _ = notes_of(robot, boards=1, isolate=True)
    assert {(row["note_seat"], row["select"], row["big"]) for row in notes} == {(7, text, 2**53)}
    assert {row["seat"]: row["mixed"] for row in notes} == {
        "N": "1",
        "E": "2.5",
        "S": "true",
        "W": "x",
    }
    assert math.isnan(notes[0]["stärke"])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ("cards=view.hand", "must be a text, a number or a bool"),
        ("text='x' * 501", "500 bytes"),
        ("**{f'k{n}': n for n in range(17)}", "16 keys"),
        ("**{'a; DROP': 1}", "cannot name a note"),
        ("n=2**53 + 1", "too large"),
    ],
)
def test_a_note_beyond_the_limits_is_the_robots_fault_at_its_line(values, cause):
    played = trickwise.match(noting(f"view.note({values})"), "passive", boards=1, workers=0)
    [fault, *_] = trickwise.Results(played.folder).sql("FROM faults")
    assert cause in fault["detail"]
    assert "mine.py" in fault["detail"]


def test_files_with_and_without_notes_merge_and_robots_that_note_nothing_store_nothing():
    options = {"boards": 5, "seed": "s", "workers": 0, "out": "r"}
    quiet = trickwise.run(["bbs", "passive"], **options)
    assert not quiet.sql("FROM notes")
    assert all(b"move_notes" not in path.read_bytes() for path in shard_files("r"))
    assert "no robot noted anything" in refusal("why", "r", "--by=rule")
    for boards in range(5, 30, 2):
        grown = trickwise.run(["bbs", "passive", "sayc"], **options | {"boards": boards})
    whole = trickwise.run(["bbs", "passive", "sayc"], **options | {"boards": 29, "out": "whole"})
    assert grown.sql("FROM notes ORDER BY ALL") == whole.sql("FROM notes ORDER BY ALL")
    assert len(command("export", "r", "--to=csv", "--out=-").stdout.splitlines()) == 1 + 29 * 6
    assert "Did you mean 'rule'" in refusal("why", "r", "sayc", "bbs", "--by=rules")


@pytest.mark.processes
def test_notes_survive_crashes_and_a_kill():
    crash = "view.note(hcp=view.hand.hcp); time.sleep(0.004); view.hand.hcp == 21 and os.abort()"
    line = "match", noting(crash), "passive", "--boards=300", "--seed=s", "--no-audit"
    with running(*line, "--out=killed"):
        wait_for(lambda: shard_files("killed"))
    command(*line, "--out=killed")
    results = trickwise.Results("killed")
    assert results.sql("FROM faults")
    own = "robot <> 'passive' ORDER BY board, table_no, seat"
    expected = results.sql(f"SELECT board, seat, hcp(held) AS hcp FROM calls WHERE {own}")
    assert results.sql(f"SELECT board, seat, hcp FROM notes WHERE {own}") == expected


def test_a_report_shows_notes_and_redacts_those_of_others(page):  # noqa: F811
    robot = noting("view.note(why='<b>my secret</b>')", '"1C" if "1C" in view.legal else "Pass"')
    results = trickwise.run([f"me={robot}", "sayc"], boards=10, seed="s", workers=0)
    for options, is_shown in [
        ({"redact": True}, False),
        ({"redact": True, "robot": "sayc"}, False),
        ({"redact": True, "robot": "me"}, True),
    ]:
        text = results.report(**options).read_text()
        assert ("my secret" in text) == is_shown
        assert ("rule=" in text) == (options.get("robot") == "sayc")
    page.goto(results.report().absolute().as_uri())
    assert "why=<b>my secret</b>" in " ".join(page.locator(".noted").all_inner_texts())


def test_on_a_ladder_only_the_owner_sees_its_notes():
    made = club(noting("view.note(why='my secret')"), house="sayc")
    ladder("run", "club", "--boards=30", HERE)
    pages = Pages(made)
    assert pages.entrant("r0", None)["worst_boards"]
    public = [pages.leaderboard(), pages.entrant("r0", None), pages.entrant("house", None)]
    report = trickwise.Results("club").report().read_text()
    for text in (json.dumps(public), json.dumps(pages.own("house")), report):
        assert "my secret" not in text
    assert {row["note"] for row in pages.own("r0")["notes"]} == {"why=my secret"}
