"""A program's failure costs it that board, with the cause, and costs nobody anything else."""

from contextlib import closing, suppress

import pyarrow as pa
import pytest

import trickwise
from support.commands import logged, write_robot
from support.programs import write_program
from trickwise.robots import BridgeRules, Seat
from trickwise.tournament.engine.job import Job, PlaySettings, Shard
from trickwise.tournament.workers.inspector import admitted
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.supervisor import Supervisor

# The program fails when it holds all four jacks, which it does at one table of board 2.
PLAIN = "N:AKQ2.432.432.432 J543.AKQ.765.765 T98.J765.AKQ.J98 76.T98.JT98.AKQT"
JACKS = "N:J432.J32.J32.J32 AKQ.AKQ4.654.654 T98.T98.AKQ7.987 765.765.T98.AKQT"
DEALS = [
    PLAIN,
    JACKS,
    PLAIN.replace("N:", "E:").replace("T98.J765", "T97.J765").replace(" 76.", " 86."),
]
WHEN = "if view.get('phase') == 'bid' and sum('J' in card for card in view['hand']) == 4:\n    "

FAULTS = {
    "illegal": ("reply('8NT'); continue", "illegal", 'replied {"action": "8NT"}; legal: '),
    "not JSON": ("print('thinking...', flush=True)", "illegal", "replied thinking...\nIt must"),
    "no action": ("print('[1]', flush=True); continue", "illegal", "replied [1]"),
    "a number": ("reply(7); continue", "illegal", 'replied {"action": 7}'),
    "not text": ("os.write(1, b'\\xff\\x1b\\n'); continue", "illegal", "replied \ufffd"),
    "twice": ('os.write(1, b\'{"action": "Pass"}\\nmore\\n\'); continue', "illegal", "for: more"),
    "endless": (
        "while True: os.write(1, b'x' * 5000)",
        "illegal",
        "after 65,536 bytes: xx",
    ),
    "exit": (
        "sys.exit('no weights')",
        "crash",
        "1\nThe last that it wrote to stderr:\nno w",
    ),
    "signal": ("os.kill(os.getpid(), signal.SIGSEGV)", "crash", "killed by signal 11"),
    "closed": ("os.close(1); time.sleep(60)", "crash", "closed its output"),
    "late": ("time.sleep(60)", "timeout", "the program took more than 1 s over a move"),
    "noisy": ("while True: os.write(2, b'x' * 5000)", "timeout", "took more than 1 s"),
    "missing": ("continue", "timeout", "read the request, and had not replied after 1 s"),
    "no newline": ("os.write(1, b'{}'); continue", "timeout", "not ending the line: {}"),
    "unflushed": (
        "print(json.dumps({'action': 'Pass'})); continue",
        "timeout",
        'only when its input was closed: {"action": "Pass"}',
    ),
}


def check_pinned(case, **options):
    act, kind, detail = FAULTS[case]
    program = write_program("bot.py", WHEN + act)
    terms = {"deals": DEALS, "seed": "s", "move_time": 1, "workers": 0, "out": "out"} | options
    result = trickwise.match(f"it={program}", "passive", **terms)
    [fault] = trickwise.Results("out").sql("FROM faults")
    assert (fault["robot"], fault["board"], fault["seat"], fault["kind"]) == ("it", 2, "N", kind)
    assert detail in fault["detail"]
    assert ("flush" in fault["detail"]) == (case in ("missing", "unflushed"))
    assert result.boards == 3


@pytest.mark.processes
@pytest.mark.parametrize("case", FAULTS)
def test_each_fault_is_pinned_on_its_board(case):
    check_pinned(case)


@pytest.mark.processes
@pytest.mark.parametrize("options", [{"workers": 1}, {"isolate": True}], ids=str)
def test_a_supervisor_leaves_time_to_find_a_missing_flush(options):
    check_pinned("unflushed", **options)


def test_start_up_is_off_the_clock_and_stderr_is_logged():
    program = write_program("bot.py", start="print('loading', file=sys.stderr); time.sleep(1.5)")
    result = trickwise.match(program, "passive", boards=2, move_time=1, workers=0, out="out")
    assert result.faults == (0, 0)
    assert logged("out") == ["loading"]


def test_a_program_that_never_reads_is_given_up_soon():
    start = "print('started', file=sys.stderr, flush=True); time.sleep(60)"
    program = write_program("bot.py", start=start, more=",start_time=0.5")
    with pytest.raises(trickwise.TrickwiseError, match=r"had read nothing 0\.5 s after"):
        trickwise.match(program, "passive", boards=50, workers=0, out="out")
    assert len(logged("out")) <= 3


def test_a_program_that_is_rebuilt_during_a_run_stops_it():
    program = write_program("bot.py", WHEN + "open(__file__, 'a').write('#'); break")
    with pytest.raises(trickwise.TrickwiseError, match=r"bot\.py has changed since the run began"):
        trickwise.match(program, "passive", deals=DEALS, workers=0)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("", "missing a required argument: 'command'"),
        (',command=""', "the command is empty"),
        (',command="a \'b"', "No closing quotation"),
        (",command=no-such-thing", "there is no program 'no-such-thing'"),
        (",command=./bot.py", "is not executable"),
        (",command=cat gone.js", "names gone.js, which is not in"),
        (",command=true,folder=nowhere", "nowhere does not exist"),
        (",command=cat,files=../*", "not within"),
        (",command=cat,start_time=soon", "start_time must be from"),
        (",command=cat,depth=2", "unknown parameter 'depth'"),
    ],
)
def test_a_wrong_entry_is_refused(parameters, message):
    write_program("bot.py")
    with pytest.raises(trickwise.UsageError, match=message):
        trickwise.match(f"program{parameters}", "passive", boards=1, workers=0)


@pytest.mark.processes
def test_a_programs_memory_is_not_charged_to_its_opponent():
    grow = "import threading; threading.Timer(0.2, lambda: held.append(b'x' * 2**27)).start()"
    program = write_program("bot.py", start="held = []; " + grow)
    write_robot(
        "slow.py", "class Slow(BridgeRobot):\n def bid(self, v): return time.sleep(0.4) or 'Pass'"
    )
    entrants = [admitted(each, "bridge", in_process=False) for each in (program, "slow.py")]
    with closing(
        Supervisor(PlaySettings("bridge", BridgeRules(), "s", 10, 10**8, False), ProcessSettings())
    ) as worker:
        played = worker.play(Job(Shard(0, 1, 1), entrants, {}))
    for row in pa.ipc.open_file(played.arrow).read_all().to_pylist():
        assert not row["fault_seat"] or row[Seat(row["fault_seat"]).name.lower()] != "slow.py"


def test_two_entries_of_one_command_have_a_process_each():
    program = write_program("bot.py", start="print(os.getpid(), file=sys.stderr)")
    trickwise.match(f"sayc+{program}", f"bbs+{program}", boards=3, seed="s", workers=0, out="out")
    assert len(set(logged("out"))) == 2


@pytest.mark.parametrize("kinds", ["hello new_table hand_over", "new_table", "hand_over"])
def test_a_reply_that_was_not_asked_for_is_never_taken_for_a_move(kinds):
    chatty = write_program("chatty.py", f"if view['type'] in {kinds!r}: reply('Pass')")
    terms = {"boards": 8, "seed": "s", "workers": 0, "rules": {"play": "estimated"}}
    trickwise.match(f"it={write_program('good.py')}", "passive", out="good", **terms)
    with suppress(trickwise.TrickwiseError):  # It may be found broken.
        trickwise.match(f"it={chatty}", "passive", out="out", **terms)
    query = "SELECT board, table_no, auction FROM results"
    sound = trickwise.Results("out").sql(f"{query} ANTI JOIN faults USING (board)")
    assert all(row in trickwise.Results("good").sql(query) for row in sound)
    assert "not asked for" in str(trickwise.Results("out").sql("FROM faults"))
