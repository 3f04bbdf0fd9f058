"""A robot's failure costs that robot the board, and nothing else."""

import shlex
from pathlib import Path
from textwrap import dedent

import pytest

import trickwise
from support.commands import all_rows, as_json, command, running, write_robot
from trickwise.core.game import game_named
from trickwise.core.table import TableState

SEED = "faults"
# Board: the seat that fails there, how, and the kind and text that must be recorded.
PLAN = {
    2: ("N", "1 / 0", "exception", "ZeroDivisionError"),
    3: ("E", "'8NT'", "illegal", "'8NT'"),
    5: ("S", "None", "illegal", "None"),
    6: ("W", "object()", "illegal", "<object object>"),
    8: ("E", "sys.exit(3)", "exception", "SystemExit"),
    9: ("S", "all(iter(lambda: 1, 0))", "timeout", "in bid"),
    12: ("N", "ctypes.PyDLL(None).pause()", "timeout", "more than 1 s"),
    13: ("W", "ctypes.string_at(0)", "crash", "signal 11"),
    14: ("E", "os._exit(0)", "crash", "status 0"),
    20: ("S", "[b'x' * 10**7 for _ in range(200)]", "crash", "memory"),
    21: ("N", "self.bid(view)", "exception", "RecursionError"),
    22: ("W", "exec('raise KeyboardInterrupt')", "exception", "KeyboardInterrupt"),
}
OPTIONS = "--boards=30", "--seed", SEED, "--move-time=1", "--memory=100"


def hand_of(board, seat, game="bridge"):
    table = TableState(game_named(game).rulebook(game_named(game).rules()), SEED)
    table.start_board(board)
    return str(table.deal[seat])


def write_saboteur(path, plan):
    tricks = {hand_of(board, seat): code for board, (seat, code, *_) in plan.items()}
    write_robot(
        path,
        f"""
        class Saboteur(BridgeRobot):
            def bid(self, view):
                print("thinking aloud")
                return eval({tricks}.get(str(view.hand), "'Pass'"))
        """,
    )


@pytest.fixture(scope="module", params=["supervised", "isolated"])
def sabotaged(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    write_saboteur(folder / "bad.py", PLAN)
    isolate = ["--isolate"] if request.param == "isolated" else []
    done = command("match", "bad.py:Saboteur", "bbs", *OPTIONS, "--out=out", *isolate, cwd=folder)
    return trickwise.Results(folder / "out"), done


@pytest.mark.long_run
def test_each_fault_is_pinned_to_its_board_and_seat(sabotaged):
    faults = sabotaged[0].sql("FROM faults ORDER BY board")
    assert [(row["board"], row["seat"], row["kind"], row["robot"]) for row in faults] == [
        (board, seat, kind, "Saboteur") for board, (seat, _, kind, _) in PLAN.items()
    ]
    for row in faults:
        assert PLAN[row["board"]][3] in row["detail"]


def test_a_fault_costs_24_imps_and_leaves_all_else_as_it_was(sabotaged):
    clean = trickwise.match("Saboteur=passive+heuristic", "bbs", boards=30, seed=SEED, workers=0)
    expected, found = all_rows(clean.folder), all_rows(sabotaged[0].folder)
    for was, now in zip(expected["results"], found["results"], strict=True):
        seat = PLAN.get(now["board"], "?")[0]
        if seat in ("NS" if now["north"] == "Saboteur" else "EW"):
            assert now["scores"] is now["ns_score"] is now["contract"] is None
        else:
            assert now == was
    for was, now in zip(expected["swings"], found["swings"], strict=True):
        forfeit = -24 if now["robot"] == "Saboteur" else 24
        assert now["margin"] == (forfeit if now["board"] in PLAN else was["margin"])


def test_the_summary_counts_faults_and_prints_go_to_the_log(sabotaged):
    results, done = sabotaged
    assert f"Saboteur had {len(PLAN)} faults" in done.stdout
    assert "thinking aloud" not in done.stdout + done.stderr
    assert "thinking aloud" in (results.folder / "robots.log").read_text()
    assert [row.faults for row in results.leaderboard()] == [0, len(PLAN)]


def test_the_printed_command_opens_a_debugger_on_the_fault(sabotaged):
    results, done = sabotaged
    line = done.stdout.partition("To reproduce it: trickwise ")[2].splitlines()[0]
    typed = "up\np str(view.hand)\nquit\n"
    session = command(*shlex.split(line), stdin=typed, cwd=results.folder.parent).stdout
    assert "It fails again" in session
    assert repr(hand_of(2, "N")) in session
    typed = "p view.seat\ncontinue\n"
    session = command("debug", results.folder, "--board=3", stdin=typed).stdout
    assert "Seat.EAST" in session
    assert "The robot answers '8NT'" in session


def test_debugging_restores_the_robots_memory_and_random_numbers():
    write_robot(
        "moody.py",
        """
        class Moody(BridgeRobot):
            def __init__(self):
                self.drawn = []
            def play(self, view):
                self.drawn.append(view.rng.random())
                assert len(self.drawn) < 9 or sum(self.drawn) / len(self.drawn) > 0.35, self.drawn
                return view.legal[0]
        """,
    )
    result = trickwise.match("moody.py", "bbs", boards=30, seed=SEED, workers=0)
    fault = trickwise.Results(result.folder).sql("FROM faults ORDER BY board, table_no")[0]
    session = command("debug", result.folder, "--board", fault["board"]).stdout
    assert fault["detail"].splitlines()[-1] in session.partition("It fails again")[2]


@pytest.mark.long_run
def test_without_workers_exceptions_and_illegal_actions_give_the_same_rows():
    write_saboteur("bad.py", {board: PLAN[board] for board in (2, 3, 5, 6, 8)})
    for workers in (0, 1):
        command("match", "bad.py", "bbs", *OPTIONS, "--workers", workers, "--out", workers)
    assert len(all_rows("0")["faults"]) == 5
    assert all_rows("0") == all_rows("1")


def test_when_both_fail_neither_gains():
    write_saboteur("bad.py", {2: PLAN[2]})
    result = trickwise.match("bad.py", "bad.py", boards=3, seed=SEED, workers=0)
    assert result.faults == (1, 1)
    assert result.tied == 3


@pytest.mark.parametrize(
    ("game", "base", "rules", "forfeit"),
    [
        ("spades", "SpadesRobot", {}, 3226),
        ("spades", "SpadesRobot", {"hand_limit": 1}, 1826),
        ("schafkopf", "SchafkopfRobot", {}, 780),
        ("schafkopf", "SchafkopfRobot", {"scoring": "points"}, 18),
    ],
)
def test_a_forfeit_is_worse_than_any_board_that_is_played(game, base, rules, forfeit):
    write_robot(
        "bad.py",
        f"""
        class Bad({base}):
            def bid(self, view):
                assert str(view.hand) != {hand_of(2, "E", game)!r}
                return super().bid(view)
        """,
    )
    options = {"game": game, "rules": rules, "seed": SEED, "workers": 0}
    result = trickwise.match("bad.py:Bad", "heuristic", boards=2000, **options)
    rows = trickwise.Results(result.folder).sql("FROM swings WHERE robot = 'Bad' ORDER BY margin")
    assert (rows[0]["board"], rows[0]["margin"]) == (2, -forfeit)
    assert rows[1]["margin"] > -forfeit


def test_a_robot_that_always_fails_stops_the_run_with_its_traceback():
    write_robot("bad.py", "class Bad(BridgeRobot):\n    def bid(self, view): return view.hnad")
    done = command("match", "bbs", "bad.py:Bad", "--boards=1000000", "--workers=1", status=1)
    assert "Bad failed on all of its first 20 boards" in done.stderr
    assert 'File "bad.py", line 5, in bid' in done.stderr
    assert "hnad" in done.stderr


@pytest.mark.long_run
def test_a_slow_leak_is_nobodys_fault():
    write_robot(
        "leaky.py",
        """
        KEPT = []
        class Leaky(BridgeRobot):
            def bid(self, view):
                KEPT.append(b"x" * 10**6)
                time.sleep(0.002)
                return "Pass"
        """,
    )
    result = as_json("match", "leaky.py", "bbs", "--boards=60", "--memory=100", "--workers=1")
    assert (result["boards"], result["faults"]) == (60, [0, 0])


@pytest.mark.long_run
def test_the_log_is_capped():
    write_robot(
        "loud.py",
        """
        class Loud(BridgeRobot):
            def bid(self, view):
                os.write(1, b"x" * 50_000)
                return "Pass"
        """,
    )
    for boards in range(10, 200, 10):
        trickwise.match("loud.py", "bbs", boards=boards, workers=0, out="out")
    assert 1 << 19 < Path("out/robots.log").stat().st_size < (1 << 20) + 100


def test_thinking_time_is_queryable_for_python_and_compiled_robots():
    write_robot(
        "slow.py",
        """
        class Slow(BridgeRobot):
            def bid(self, view):
                time.sleep(0.002)
                return "Pass"
        """,
    )
    results = trickwise.run(["slow.py:Slow", "bbs"], boards=20, workers=0)
    thinking = {row["robot"]: row for row in results.sql("FROM thinking")}
    [played] = results.sql("SELECT sum(len(auction) + len(play)) AS moves FROM results")
    assert thinking["Slow"]["moves"] + thinking["bbs"]["moves"] == played["moves"]
    assert thinking["Slow"]["seconds"] > 20 * 4 * 0.002
    assert thinking["bbs"]["seconds"] > 0


@pytest.mark.compiler
def test_a_compiled_robots_faults_in_the_play_are_pinned_to_their_seats():
    """Such robots play in a loop of their own, which reads no clock."""
    plan = {
        3: ("W", 0, "return 63", "illegal"),
        4: ("E", 5, "abort()", "crash"),
        6: ("S", 12, "pause()", "timeout"),
        2: ("E", 2, "assert False, 'no'", "exception"),
        7: ("N", 7, "return -1", "illegal"),
    }
    rules = {"hand_limit": 1, "blind_nil": False, "lowest_club": True}
    table, traps = trickwise.Table("spades", seed=SEED, rules=rules), ""
    for board, (seat, trick, failure, _) in plan.items():
        table.start_board(board)
        traps += f"""
        if self.dealt == {table.deal[seat].mask}ULL and view.tricks.count >> 2 == {trick}:
            {failure}"""
    # Here the last bid and the opening lead are one seat's, and each is slow but in time.
    table.start_board(8)
    while "C2" not in (slow := table.deal[table.deal.dealer]):
        table.start_board(table.board + 1)
    assert table.board <= 30
    Path("bad.pyx").write_text(f"""
from libc.stdlib cimport abort
from posix.unistd cimport pause, usleep
from trickwise.robots.spades.compiled cimport SpadesRobot, cardset_t, first, rng_t, view_t

cdef class Bad(SpadesRobot):
    cdef cardset_t dealt

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        self.dealt = view.hand
        if view.hand == {slow.mask}ULL:
            usleep(600_000)
        return 1

    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:{traps}
        if view.hand == {slow.mask}ULL:
            usleep(600_000)
        return first(view.legal)
""")
    options = [f"--rule={name}={value}" for name, value in rules.items()]
    command("match", "bad=bad.pyx", "heuristic", "--game=spades", "--out=out", *options, *OPTIONS)
    found = trickwise.Results("out").sql("""
        SELECT board, seat, len(play) // 4 AS trick, kind, faults.robot
        FROM faults JOIN results USING (board, table_no) ORDER BY board
    """)
    assert [tuple(row.values()) for row in found] == [
        (board, seat, trick, kind, "bad") for board, (seat, trick, _, kind) in sorted(plan.items())
    ]


@pytest.mark.compiler
def test_a_compiled_robots_exceptions_are_faults_and_its_hang_gives_way_to_a_signal():
    Path("bad.pyx").write_text(
        dedent("""
        from trickwise.robots.bridge.compiled cimport PASS, BridgeRobot, hcp, rng_t, view_t
        from posix.unistd cimport write

        cdef class Bad(BridgeRobot):
            cdef bint is_tired

            cdef void new_table(self) noexcept nogil:
                if self.is_tired:
                    self.is_tired = False
                    assert False, "tired"

            cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
                if hcp(view.hand) == 37:
                    write(1, b"hanging\\n", 8)
                    while True:
                        write(1, b"", 0)
                self.is_tired = hcp(view.hand) == 5
                assert hcp(view.hand) < 16, "too strong"
                return PASS
        """)
    )
    for out, option in (("here", "--workers=0"), ("apart", "--isolate")):
        line = "match", "bad=bad.pyx", "bbs", "--boards=15", "--seed=s", "--workers=0", option
        command(*line, "--out", out)
        found = trickwise.Results(out).sql("SELECT DISTINCT robot, kind, detail FROM faults")
        assert {tuple(row.values()) for row in found} == {
            ("bad", "exception", "AssertionError: tired\nin bad.Bad.new_table"),
            ("bad", "exception", "AssertionError: too strong\nin bad.Bad.choose_call"),
        }
    with running("ask", "bad.pyx", "--hand=AKQJ.AKQ.AKQ.AKQ") as process:
        assert process.stdout.readline() == "hanging\n"
        process.terminate()
        assert process.wait(30) == 1


@pytest.mark.parametrize("how", ["--workers=0", "--workers=0 --isolate", "--workers=1"])
def test_each_line_of_the_log_names_its_robot(how):
    source = """
        print("importing", "{0}")
        class Talker(BridgeRobot):
            @classmethod
            def setup(cls):
                os.write(1, b"from C\\n")
                print("setting up {0}", file=sys.stderr)

            def bid(self, view):
                print("one {0}\\ntwo", end=" ")
                print("{0}")
                return "Pass"
    """
    for name in "ab":
        write_robot(f"{name}.py", source.format(name))
    command("match", "a=a.py", "b=b.py", "--boards=2", "--out=out", *how.split())
    # With no other process, the robots were imported when they were entered.
    said = ["setting up", "one", "two"] + ["importing"] * (how != "--workers=0")
    expected = {f"{name}: {text} {name}" for name in "ab" for text in said} | {"a or b: from C"}
    assert set(Path("out/robots.log").read_text().splitlines()) == expected
