"""What a program is told, and that it plays as a Python robot with the same mind does."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, command, logged, refusal, write_robot
from support.outside import CHECKOUT
from support.programs import TWIN, write_program
from trickwise.core.game import COMPILED_GAMES, game_named
from trickwise.core.sets import ActionSet
from trickwise.robots import Seat, Trick
from trickwise.robots.protocols.json_lines.messages import ViewWriter

RULES = {
    "bridge": {},
    "spades": {"jokers": True, "blind_nil_gap": 0, "pass_after_nil": True, "hand_limit": 3},
    "schafkopf": {},
}
RECORDER = "print(line, end='', file=sys.stderr)"


def rows_of(robot, game, out, **options):
    opponent = game_named(game).robots.steady
    terms = {"game": game, "rules": RULES[game], "boards": 6, "seed": "s", "workers": 0} | options
    result = trickwise.match(f"it={robot}", opponent, out=out, **terms)
    assert result.faults == (0, 0)
    return all_rows(out)


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_a_program_plays_card_for_card_as_its_python_twin(game):
    write_robot("twin.py", TWIN.format(game=game.capitalize()))
    assert rows_of(write_program("bot.py"), game, "program") == rows_of("twin.py", game, "twin")


@pytest.mark.processes
def test_it_does_so_isolated_on_ray_and_as_either_half_of_a_join():
    write_robot("twin.py", TWIN.format(game="Bridge"))
    program, expected = write_program("bot.py"), rows_of("twin.py", "bridge", "twin")
    assert rows_of(program, "bridge", "isolated", isolate=True) == expected
    assert rows_of(f"twin.py+{program}", "bridge", "playing", workers=1) == expected
    assert rows_of(f"{program}+twin.py", "bridge", "bidding") == expected


def as_json(value):
    if isinstance(value, Trick):
        told = {"leader": value.leader, "cards": list(value.cards), "winner": value.winner}
        return told | ({"beaten_by": list(value.beaten_by)} if len(value) < 4 else {})
    return list(map(as_json, value)) if isinstance(value, tuple | ActionSet) else value


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_a_request_holds_the_whole_view(game):
    table, writer = trickwise.Table(game, seed="s", rules=RULES[game]), ViewWriter()
    table.seat("NESW", game_named(game).robots.wild)
    manual = "".join(page.read_text() for page in (CHECKOUT / "docs").rglob("*.md"))
    for _ in range(3):
        table.start_board()
        while table.to_act:
            view = table.view()
            sent = json.loads(writer._line(b'{"type":"move"', view))
            names = {n for n in dir(view) if n[0] != "_" and not callable(getattr(view, n))}
            whole = {name: as_json(getattr(view, name)) for name in names - {"rng", "rules"}}
            whole |= {"type": "move", "rules": view.rules.as_dict()}
            whole["shown_out"] = [list(view.shown_out(seat)) for seat in Seat]
            if game == "bridge":
                whole["convention_cards"] = [None] * 4
            assert sent == whole
            table.step()
    assert [key for key in sent if f"`{key}" not in manual] == []


def test_a_convention_card_stays_text():
    notes = 'a "quote"\n{"legal": []} \u2660'
    card = f"ConventionCard('x', (), {notes!r})"
    write_robot("odd.py", f"class Odd(BridgeRobot): convention_card = {card}")
    trickwise.match(write_program("bot.py", RECORDER), "odd.py", boards=1, workers=0, out="out")
    moves = [view for view in map(json.loads, logged("out")) if "legal" in view]
    assert {card["notes"] for view in moves for card in view["convention_cards"] if card} == {notes}


@pytest.mark.parametrize("isolate", [False, True])
def test_a_program_is_started_once_and_told_of_tables_and_hands(isolate):
    program = write_program("bot.py", "print(os.getpid(), line, end='', file=sys.stderr)")
    rules = {"hand_limit": 2, "floor": -5000}
    terms = {"game": "spades", "rules": rules, "boards": 3, "workers": 0, "isolate": isolate}
    trickwise.match(f"heuristic+{program}", "heuristic", out="out", **terms)
    stories, pids = {}, set()
    for line in logged("out"):
        pid, _, text = line.partition(" ")
        message = json.loads(text)
        pids.add(pid)
        stories.setdefault((pid, message.get("player")), []).append(message["type"][0])
    assert len(pids) == (4 if isolate else 1)
    assert ["".join(story) for (_, player), story in stories.items() if player is None] == [
        "h"
    ] * len(pids)
    seats = ["".join(story) for (_, player), story in stories.items() if player is not None]
    assert len(seats) == 4
    # The run may end before a program has logged the last hand's end.
    assert all(re.fullmatch("(n(m{13}h){2}){2}nm{13}hm{13}h?", story) for story in seats), seats


def test_the_end_of_a_hand_has_its_score_at_a_library_table_too():
    keep = "if view['type'] == 'hand_over': open('ends.log', 'a').write(line)"
    table = trickwise.Table("bridge", seed="s")
    table.seat("NESW", "sayc+basic")
    table.seat("N", write_program("bot.py", keep))
    table.start_board()
    table.play_out()
    scores = list(table.scores)
    table.start_board()
    table.play_out()
    first = json.loads(Path("ends.log").read_text().splitlines()[0])
    assert (first["seat"], first["totals"], len(first["tricks"])) == ("N", scores, 13)


@pytest.mark.parametrize(
    ("at", "game", "rival"), [(0, "bridge", "sayc+basic"), (1, "spades", "heuristic")]
)
def test_the_manuals_transcript_is_true(at, game, rival):
    page = (CHECKOUT / "docs/programs.md").read_text()
    Path("first.py").write_text(re.search(r'title="first.py"\n(.*?)```', page, re.S)[1])
    Path("spy.py").write_text(SPY)
    spied = 'program,command="python3 spy.py"'
    trickwise.match(spied, rival, game=game, boards=2 - at, seed="manual", workers=0, out="out")
    shown, said = re.findall(r"```transcript\n(.*?)```", page, re.S)[at].splitlines(), logged("out")
    rest = iter(said)
    assert len(shown) > 1
    assert [line for line in shown if line != "..." and line not in rest] == []


SPY = """
import builtins, runpy, sys

def heard(lines):
    for line in lines:
        sys.stderr.write("> " + line)
        yield line

def say(text, **options):
    sys.stderr.write("< " + text + "\\n")
    plain(text, **options)

plain, builtins.print, sys.stdin = print, say, heard(sys.stdin)
runpy.run_path("first.py")
"""


@pytest.mark.compiler
def test_the_starts_in_javascript_and_cpp_play_every_game_alike():
    if not (shutil.which("node") and shutil.which("c++")):
        pytest.skip("this needs Node.js and a C++ compiler")
    for name, language in (("script", "javascript"), ("binary", "c++")):
        steps = command("robots", "new", name, "--language", language).stderr.splitlines()[1:]
        for step in steps:
            words = shlex.split(step)
            command(*words[1:]) if words[0] == "trickwise" else subprocess.run(words, check=True)
    assert "no problems" in command("robots", "check", "binary", "--boards=3").stdout
    assert trickwise.match("script", "passive", boards=100, seed="s", workers=0).winner == "script"
    for game in COMPILED_GAMES:
        script = rows_of('program,command="node script.js"', game, f"{game}-script")
        assert script == rows_of("program,command=./binary", game, f"{game}-binary")
    assert "exists already" in refusal("robots", "new", "script.js")
    assert "javascript" in refusal("robots", "new", "other", "--language", "javascrip")


@pytest.mark.parametrize(("bid", "fault"), [(4, None), (99, "legal: Nil, 1, 2")])
def test_a_reply_may_be_a_number_or_a_bool(bid, fault):
    Path("counting.py").write_text(f"""
import json, sys
for line in sys.stdin:
    if legal := (message := json.loads(line)).get("legal"):
        action = {{"bid": {bid}, "blind_nil": False}}.get(message["phase"], legal[0])
        print(json.dumps({{"action": action}}), flush=True)
""")
    rules = {"hand_limit": 2, "blind_nil_gap": 0}
    robot = 'me=program,command="python3 counting.py"'
    played = trickwise.match(robot, "random", game="spades", rules=rules, boards=1, workers=0)
    if fault:
        assert fault in played.sql("FROM faults")[0]["detail"]
    else:
        calls = played.sql(
            "SELECT DISTINCT action FROM moves WHERE robot = 'me' AND phase = 'call'"
        )
        assert {row["action"] for row in calls} == {"Look", "4"}
