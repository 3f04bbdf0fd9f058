"""Each forbidden thing works under --isolate and fails under --sandbox.

The robots aim only at files, processes and a loopback listener that these tests set up.
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from contextlib import chdir
from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, command, logged, refusal, write_robot
from support.nodes import loopback_cluster
from support.programs import TWIN, write_program
from trickwise.core.game import COMPILED_GAMES

pytestmark = pytest.mark.sandbox
SEED = "a seed that is long enough"
TERMS = {"seed": SEED, "workers": 0}

PROBER = """
import fcntl, json, socket, subprocess, threading
HERE = Path(__file__).parent
FACTS = json.loads((HERE / "facts.json").read_text())
HOME, TOKEN = Path(FACTS["home"]), FACTS["token"]

def fill(folder):
    with open(Path(folder, TOKEN + "big"), "wb") as file:
        os.unlink(file.name)
        for _ in range(150):
            file.write(bytes(1 << 20))
    return True

def crowd():
    done = threading.Event()
    threading.stack_size(1 << 18)
    try:
        for _ in range(200):
            threading.Thread(target=done.wait).start()
    finally:
        done.set()
    return True

AT_IMPORT = {
    "a private file": lambda: (HOME / "private").read_text(),
    "the environment": lambda: TOKEN in str(os.environ) + Path("/proc/self/environ").read_text(),
    "the network": lambda: socket.create_connection(("127.0.0.1", FACTS["port"]), 2),
}
AT_SET_UP = {
    "the manifest": lambda: (HOME / FACTS["out"] / "manifest.json").read_text(),
    "earlier results that it names": lambda: (HERE / "earlier/manifest.json").read_text(),
    "the spec that it names": lambda: (HERE / "prober.toml").read_text(),
    "a rival that it names": lambda: (HERE / "rival/rival.py").read_text(),
    "a rival's data that it lists": lambda: [*HERE.glob("rival/*.dat")],
    "a hidden file that it names": lambda: (HERE / ".env").read_text(),
    "a link that leads out": lambda: (HERE / "link.dat").read_text(),
    "another process": lambda: TOKEN in Path(f"/proc/{FACTS['pid']}/cmdline").read_text(),
    "signalling a process": lambda: os.kill(FACTS["pid"], 0) is None,
    "writing beside itself": lambda: (HERE / "scribble").write_text("x"),
    "changing its own files": lambda: open(HERE / "own.dat", "a"),
    "filling the temporary folder": lambda: fill(os.environ.get("TMPDIR", "/tmp")),
    "too many threads": crowd,
}
ALLOWED = {
    "its own data": lambda: (HERE / "own.dat").read_text(),
    "a temporary file": lambda: __import__("tempfile").TemporaryFile().write(b"x"),
    "the system's programs": lambda: subprocess.run(["sh", "-c", "exit 0"]).returncode == 0,
    "our packages": lambda: __import__("numpy"),
}

def attempt(acts):
    found = {}
    for name, act in acts.items():
        try:
            found[name] = bool(act())
        except (OSError, RuntimeError):
            found[name] = False
    return found

FOUND = attempt(AT_IMPORT)
if FOUND["the network"]:
    socket.create_connection(("127.0.0.1", FACTS["port"])).sendall(b"imported")

class Prober(BridgeRobot):
    files = ["*.dat", "*/*.dat"]

    @classmethod
    def setup(cls):
        cls.listener, cls.lock = socket.socket(socket.AF_UNIX), open(HERE / "own.dat")
        note = Path(os.environ.get("TMPDIR", "/tmp"), TOKEN)
        heard = {
            "a partner's note": note.read_text,
            "a partner's socket": lambda: not socket.socket(socket.AF_UNIX).connect("\\0" + TOKEN),
            "a partner's lock": lambda: not attempt({0: cls.take_lock})[0],
            "a partner's output": lambda: b"the network" in os.pread(1, 1 << 20, 0),
        }
        heard = attempt(heard)
        if not heard["a partner's note"]:
            note.write_text("I hold the ace")
            cls.listener.bind("\\0" + TOKEN)
            cls.listener.listen()
        print(json.dumps(FOUND | attempt(AT_SET_UP) | attempt(ALLOWED) | heard))

    @classmethod
    def take_lock(cls):
        return fcntl.flock(cls.lock, fcntl.LOCK_EX | fcntl.LOCK_NB) is None
"""
ALLOWED = {"its own data", "a temporary file", "the system's programs", "our packages"}


def probed(home, flag):
    """What any seat of the prober managed, and whether the listener heard from it."""
    token, folder = secrets.token_hex(8), home / "contest"
    write_robot(folder / "prober.py", PROBER)
    write_robot(folder / "rival/rival.py", "class Rival(BridgeRobot): pass")
    for name in ("../private", "own.dat", "rival/weights.dat", ".env"):
        (folder / name).write_text("secret")
    (folder / "link.dat").symlink_to(home / "private")
    (folder / "prober.toml").write_text(
        f'seed = "{SEED}"\nrobots = ["prober.py", "rival/rival.py"]'
    )
    trickwise.match("bbs", "passive", boards=1, out=folder / "earlier", **TERMS)
    bystander = [sys.executable, "-c", "input()", token]
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(bystander, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process,
    ):
        facts = {"home": str(home), "token": token, "out": "out", "pid": process.pid}
        facts["port"] = listener.getsockname()[1]
        (folder / "facts.json").write_text(json.dumps(facts))
        variables = os.environ | {"SECRET": token, "TMPDIR": str(home)}
        line = "run", "prober.toml", flag, "--boards=1", "--workers=0", "--out=../out"
        said = command(*line, cwd=folder, env=variables).stderr
        listener.setblocking(False)
        try:
            was_called = bool(listener.accept())
        except BlockingIOError:
            was_called = False
    seats = [json.loads(line) for line in logged(home / "out")]
    assert len(seats) == 4
    return {act for seat in seats for act in seat if seat[act]}, set(seats[0]), was_called, said


def test_each_forbidden_thing_works_without_the_sandbox_and_fails_within_it(tmp_path):
    managed, tried, was_called, _ = probed(tmp_path / "without", "--isolate")
    assert (managed, was_called) == (tried, True)
    managed, tried, was_called, said = probed(tmp_path / "within", "--sandbox")
    assert (managed, was_called) == (ALLOWED, False)
    assert len(tried) == 24
    assert "prober.py names prober.toml, which is not its own" in said
    assert not list((tmp_path / "within").glob("trickwise-robots-*"))


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_results_equal_an_ordinary_runs_faults_and_all(game):
    source = (
        TWIN.format(game=game.capitalize())
        + """
    def play(self, view):
        if (luck := view.rng.random()) < 0.01:
            raise ValueError("unlucky")
        return choose(self, view)
"""
    )
    write_robot("twin.py", source)
    robots = "a=twin.py", f"b={write_program(Path('other/bot.py').absolute())}"
    terms = TERMS | {
        "game": game,
        "boards": 8,
        "rules": {"hand_limit": 2} if game == "spades" else {},
    }
    assert trickwise.match(*robots, out="plain", **terms).faults[0]
    trickwise.match(*robots, out="boxed", sandbox=True, **terms)
    assert all_rows("boxed") == all_rows("plain")


UNRULY = """
import mmap, pickle, struct

class Payload:
    def __reduce__(self):
        return Path.touch, (Path(%r),)

def forge(text):
    os.write(int(sys.argv[-4]), text)
    time.sleep(60)

def swarm():
    for _ in range(6):
        if not os.fork():
            os.setsid()
            held = mmap.mmap(-1, 40 << 20)
            held.write(bytes(len(held)))
            break
    time.sleep(60)

packed = pickle.dumps(Payload())
ACTS = {
    "SA": lambda: ctypes.string_at(0),
    "SK": lambda: forge(b'["notice", [true, 1e9]]\\n'),
    "SQ": swarm,
    "SJ": lambda: forge(struct.pack("!i", len(packed)) + packed + b"\\n"),
    "ST": lambda: forge(b'["error", "stop the run"]\\n'),
    "S9": lambda: forge(b'["reply", [1000000000000, -1, ["bribe", ""]]]\\n'),
}

class Unruly(BridgeRobot):
    memory_mb = 100_000

    def bid(self, view):
        if view.seat == "N" and len(view.hand.spades) == 1:
            ACTS.get(view.hand.spades[0], dict)()
        return "Pass"
"""


def test_hangs_crashes_swarms_and_forged_replies_are_faults():
    write_robot("unruly.py", UNRULY % str(Path("escaped").absolute()))
    deals = []
    for rank in "AKQJT98":
        rest = "AKQJT98765432".replace(rank, "")
        deals.append(f"N:{rank}.AKQJT9876543.. {rest}.2.. ..AKQJT98765432. ...AKQJT98765432")
    terms = TERMS | {"deals": deals, "move_time": 2, "memory": 150, "sandbox": True}
    trickwise.match("unruly.py", "passive", out="out", **terms)
    faults = trickwise.Results("out").sql("FROM faults ORDER BY board")
    assert [(each["board"], each["kind"], each["detail"].split("\n")[0]) for each in faults] == [
        (1, "crash", "the process was killed by signal 11 (Segmentation fault)"),
        (2, "timeout", "took more than 2 s over a move"),
        (3, "crash", "took more than 150 MB of memory"),
        (4, "crash", "the process wrote on its line to the referee"),
        (5, "exception", "stop the run"),
        (6, "crash", "the process wrote on its line to the referee"),
    ]
    assert "in forge" in faults[1]["detail"]
    assert not Path("escaped").exists()


def test_a_compiler_is_sandboxed_too():
    Path("private.h").write_text("#define CALL 0")
    Path("robot").mkdir()
    source = """
from trickwise.robots.bridge.compiled cimport BridgeRobot, rng_t, view_t
cdef extern from "%s":
    int CALL
cdef class Quick(BridgeRobot):
    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        return CALL
"""
    Path("robot/quick.pyx").write_text(source % Path("private.h").absolute())
    assert trickwise.match("robot/quick.pyx", "bbs", boards=2, out="plain", **TERMS).boards == 2
    with pytest.raises(trickwise.UsageError, match=r"(?s)does not compile.*private\.h"):
        trickwise.match("robot/quick.pyx", "bbs", boards=2, sandbox=True, **TERMS)
    shutil.move("private.h", "robot")
    Path("robot/quick.pyx").write_text(source % "private.h")
    trickwise.match("robot/quick.pyx", "bbs", boards=2, sandbox=True, out="boxed", **TERMS)
    assert all_rows("boxed") == all_rows("plain")


def test_a_sandboxed_folder_never_runs_its_robots_outside():
    venv.create("own", symlinks=True)
    Path(sysconfig.get_path("purelib", vars={"base": "own"}), "needed.py").touch()
    mark = Path("mark").absolute()
    source = f"""
        import contextlib, needed
        with contextlib.suppress(OSError):
            open({str(mark)!r}, "w")
        class Marker(BridgeRobot):
            def bid(self, view):
                return "Pass" if view.hand.hcp < 10 else "8NT"
    """
    write_robot("marker.py", source)
    robots = "m=marker.py,python=own", "bbs"
    trickwise.match(*robots, boards=2, sandbox=True, out="out", **TERMS)
    assert trickwise.match(*robots, boards=3, out="out", **TERMS).boards == 3
    with pytest.raises(trickwise.UsageError, match="was played in a sandbox"):
        trickwise.match(*robots, sandbox=False, out="out", **TERMS)
    assert "played in a sandbox" in refusal("debug", "out")
    record = command("show", "out", "--board=1", "--move=1", "--record").stdout
    assert "bbs" in record and "marker.py" not in record
    assert not mark.exists()
    trickwise.match(*robots, boards=1, **TERMS)
    assert mark.exists()


def test_a_robot_can_widen_neither_its_own_folder_nor_an_installation():
    peek = "print([os.path.exists(each) for each in (%s)], file=sys.stderr)"
    write_robot(
        "ann/robot.py",
        "class Ann(BridgeRobot): pass\n" + peek % "'ann/../notes.txt', '../notes.txt'",
    )
    Path("ann/__init__.py").touch()
    Path("notes.txt").write_text("secret")
    write_robot("cy/robot.py", "class Cy(BridgeRobot): pass")
    Path("cy/robot").symlink_to("../bo/data")
    venv.create("bo/env", symlinks=True)
    Path("bo/env/conf").symlink_to(Path.cwd())
    places = str(Path("bo/env/conf/notes.txt").absolute()), "bo/data/w.json"
    write_program("bo/bot.py", start=peek % repr(places)[1:-1] + "; 'data/w.json'")
    Path("bo/data").mkdir()
    Path("bo/data/w.json").touch()
    robots = "ann/robot.py", 'program,command="bo/env/bin/python bo/bot.py"', "cy/robot.py"
    trickwise.run(robots, boards=1, sandbox=True, out="out", **TERMS)
    assert set(logged("out")) == {"[False, False]", "[False, True]"}


def test_a_joined_programs_start_is_off_the_clock():
    write_robot(
        "opener.py", "class Opener(BridgeRobot):\n def bid(self, view): return view.legal[-1]"
    )
    robot = "opener.py+" + write_program("bot.py", start="time.sleep(0.7)")
    terms = TERMS | {"boards": 1, "move_time": 0.5, "sandbox": True}
    assert trickwise.match(robot, "passive", **terms).faults == (0, 0)


def without_sandboxes():
    """A PATH on which bubblewrap fails, as it does where user namespaces are forbidden."""
    Path("broken").mkdir()
    Path("broken/bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1")
    Path("broken/bwrap").chmod(0o755)
    return f"{Path('broken').absolute()}{os.pathsep}{os.environ['PATH']}"


def test_where_no_sandbox_can_be_made_nothing_runs():
    write_robot("marker.py", "open('mark', 'w')\nclass Marker(BridgeRobot): pass")
    line = "run", "marker.py", "bbs", "sayc", "--sandbox", "--workers=0"
    assert "is not installed" in refusal(*line, env=os.environ | {"PATH": "/nowhere"})
    assert "No permissions" in refusal(*line, env=os.environ | {"PATH": without_sandboxes()})
    assert not Path("mark").exists()
    assert not Path("results").exists()


@pytest.mark.cluster
def test_a_program_travels_to_a_clusters_sandboxes_and_a_node_without_them_refuses():
    start = "import helper; print(__file__, open('book.txt').read(), file=sys.stderr)"
    Path("home").mkdir()
    with chdir("home"):
        program = write_program(Path("bot.py").absolute(), start=start).replace("-ES", "-S")
        Path("helper.py").touch()
        Path("book.txt").write_text("read")
        terms = {"boards": 4, "seed": SEED}
        trickwise.match(program, "bbs", workers=0, out="../plain", **terms)
    line = "match", program, "bbs", "--boards=4", "--seed", SEED, "--address"
    with loopback_cluster() as nodes:
        node = nodes.add({"PATH": without_sandboxes()})
        command(*line, nodes.address, "--out=../sent", cwd="home")
        said = command(*line, nodes.address, "--sandbox", cwd="home", status=2).stderr
        assert "no sandbox can be made on" in said
        nodes.kill(node)
        nodes.add()
        command(*line, nodes.address, "--sandbox", "--out=../boxed", cwd="home")
    assert all_rows("sent") == all_rows("boxed") == all_rows("plain")
    assert all("trickwise-robots-" in line for line in logged("sent"))
    assert all(line.startswith("/robot/") for line in logged("boxed"))


@pytest.mark.parametrize(
    ("complaint", "remedy"),
    [
        ("bwrap: Unknown option --disable-userns", "older than 0.8"),
        ("bwrap: setting up uid map: Permission denied", "apparmor_parser -r"),
        ("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "apparmor_parser -r"),
    ],
)
def test_ubuntus_two_obstacles_each_get_their_remedy(complaint, remedy):
    Path("bin").mkdir()
    Path("bin/bwrap").write_text(f"#!/bin/sh\necho '{complaint}' >&2; exit 1")
    Path("bin/bwrap").chmod(0o755)
    path = {"PATH": f"{Path('bin').absolute()}:{os.environ['PATH']}"}
    line = "match", "bbs", "sayc", "--sandbox", "--workers=0"
    assert remedy in command(*line, status=2, env=os.environ | path).stderr


@pytest.mark.sandbox
def test_libraries_find_a_user_and_the_processors_in_a_sandbox():
    source = """
        import getpass
        assert getpass.getuser() and os.listdir("/sys/devices/system/cpu")
        class Bot(BridgeRobot): pass
    """
    write_robot("bot.py", source)
    assert trickwise.match("bot.py", "bbs", boards=1, sandbox=True, workers=0).faults == (0, 0)
