"""A game in Python gets the whole of Trickwise, with no further code."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test

import trickwise
import trickwise.pettingzoo
from support.browser import chromium, page  # noqa: F401
from support.commands import all_rows, as_json, command, refusal, write_robot
from support.games import OH_HELL, SCHNAPSEN, VARIANTS, flags, write_game
from support.web import web_table
from trickwise.core.python_games import name as names
from trickwise.games import CardGame, Pack
from trickwise.robots.loading import game_files

LOW = """
    class Low(CardRobot):
        def __init__(self, share=0.0):
            self.share = share

        def play(self, view):
            return view.legal[int(self.share * (len(view.legal) - 1))]

        bid = pass_card = declare = play
"""
BATCHED = """
    class Batched(CardRobot):
        def play_batch(self, batch):
            return batch.legal.argmax(axis=1)

        bid_batch = pass_card_batch = declare_batch = play_batch
"""
PROGRAM = """import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if "legal" in message:
        assert message["game"] == sys.argv[1] and message["seat"] in message["seats"]
        assert sum(len(t["cards"]) for t in [*message["tricks"], message["trick"]]) == sum(
            event["kind"] == "play" for event in message["history"])
        print(json.dumps({"action": message["legal"][0]}), flush=True)
"""


@pytest.fixture(params=VARIANTS)
def variant(request):
    write_robot("low.py", LOW)
    return VARIANTS[request.param]


def match(variant, robot="low.py", **options):
    options = {"boards": 12, "seed": "s", "workers": 0, "audit": False} | options
    return trickwise.match(f"a={robot}", "random", game=variant[0], rules=variant[1], **options)


def test_a_robot_against_itself_scores_zero_from_every_seat(variant):
    results = trickwise.run(
        ["a=random", "b=random"], game=variant[0], rules=variant[1], workers=0, boards=50
    )
    assert results.sql("SELECT DISTINCT margin FROM swings") == [{"margin": 0}]
    seated = results.sql("SELECT seat, count(DISTINCT table_no) n FROM moves GROUP BY seat, robot")
    assert len({row["n"] for row in seated}) == 1


@pytest.mark.processes
def test_every_kind_of_robot_gives_the_same_rows(variant, request):
    write_robot("batched.py", BATCHED)
    Path("program.py").write_text(PROGRAM)
    expected, name = match(variant, audit=True), request.node.callspec.id
    assert expected.audit == "passed"
    for robot in ("batched.py", f'program,command="{sys.executable} program.py {name}"'):
        assert all_rows(match(variant, robot).folder) == all_rows(expected.folder)


@pytest.mark.sandbox
def test_a_game_travels_with_its_files_into_a_sandbox_and_to_ray():
    hand = "table.deal(helper.SIZE)\nyield table.play_tricks('N')\nreturn table.tricks_won"
    game = write_game(hand, "seats = 2", "home/mine.py")
    Path(game).write_text("import helper\n" + Path(game).read_text())
    source = "import pathlib\nSIZE = int(pathlib.Path(__file__).with_name('size.txt').read_text())"
    Path("home/helper.py").write_text(source)
    Path("home/size.txt").write_text("4")
    searching = "return max(view.legal, key=lambda _: sample_worlds(view, 1)[0].play_out()[0])"
    write_robot(
        "robot/searcher.py", f"class Searcher(CardRobot):\n    def play(self, view): {searching}"
    )
    plain = match((game, {}), "robot/searcher.py", boards=4, seed="a long enough seed")
    options = {"boards": 4, "seed": "a long enough seed", "sandbox": True, "workers": 1}
    assert all_rows(match((game, {}), "robot/searcher.py", **options).folder) == all_rows(
        plain.folder
    )
    assert plain.faults == (0, 0)


def test_the_views_agree_with_the_tables_and_with_each_other(variant):
    results = trickwise.Results(match(variant).folder)
    table = trickwise.Table(variant[0], rules=variant[1], seed="s")
    table.start_board(3)
    where = "WHERE board = 3 AND table_no = 2 AND hand = 1"
    [row], dealt = (
        results.sql(f"FROM results {where}"),
        [table.view(s).hand for s in table.view().seats],
    )
    assert [sorted(hand) for hand in row["hands"]] == [sorted(map(str, hand)) for hand in dealt]
    for move in results.sql(f"FROM moves {where} ORDER BY move"):
        assert table.to_act == move["seat"]
        assert move["robot"] == row[table.to_act.name.lower()]
        table.step(move["action"])
    view = table.view("N")
    assert (row["scores"], row["tricks"]) == ([*table.scores], [*view.tricks_won])
    assert (row["auction"], row["trumps"]) == ([*view.auction], view.trump_suit)
    cards = results.sql(f"SELECT trick, position, seat, card, won FROM cards {where} ORDER BY ALL")
    assert [tuple(each.values()) for each in cards] == [
        (number, place, seat, card, seat == trick.winner)
        for number, trick in enumerate(view.tricks, 1)
        for place, (seat, card) in enumerate(trick.plays, 1)
    ]
    calls = results.sql(f"SELECT seat, call FROM calls {where} ORDER BY call_no")
    assert [tuple(each.values()) for each in calls] == [*view.calls]
    sums = "SELECT board, sum(margin) AS margin FROM {} WHERE robot = 'a' GROUP BY 1"
    causes, swings = (
        {r["board"]: r["margin"] for r in results.sql(sums.format(each))}
        for each in ("causes", "swings")
    )
    assert {board: causes.get(board, 0) for board in swings} == pytest.approx(swings, abs=1e-4)
    keys = "board, table_no, hand, move, seat, robot, phase"
    strays = f"FROM partings ANTI JOIN moves USING ({keys})"
    assert results.sql("FROM partings")
    assert not results.sql(strays)


def test_a_folder_opens_and_is_shown_without_running_its_game(monkeypatch):
    shutil.copy(SCHNAPSEN, "game.py")
    write_robot("low.py", LOW)
    folder = match(("game.py", {})).folder
    lines = [("leaderboard",), ("why",), ("show", "--board=1"), ("sql", "FROM moves LIMIT 9")]
    lines += [("show", "--board=1", "--move=3"), ("report",)]
    before = [command(first, folder, *rest).stdout for first, *rest in lines]
    Path("game.py").write_text("raise SystemExit('it ran')")
    monkeypatch.setattr(names, "_names", {})
    assert [command(first, folder, *rest).stdout for first, *rest in lines] == before
    assert "Marriage" in trickwise.Results(folder).report().read_text()
    Path("game.py").unlink()
    assert "no game file" in refusal("study", folder, "--board=1", "--move=3")


def test_a_changed_game_is_another_tournament():
    line = "match", "random", "random", "--game", write_game(), "--workers=0", "--out=out"
    command(*line, "--boards=5")
    command(*line, "--boards=9")
    assert len(trickwise.Results("out").sql("FROM swings")) == 18
    Path("mine.py").write_text(Path("mine.py").read_text().replace("deal(3)", "deal(4)"))
    assert "the game mine has changed" in refusal(*line, "--boards=12")
    command(*line[:-1], "--out=other", "--boards=5")
    assert "another version of it" in refusal("leaderboard", "out", "other")


def test_a_spec_names_a_game_beside_it_and_a_package_offers_one(monkeypatch):
    write_game(path="home/mine.py")
    Path("home/spec.toml").write_text('game = "mine.py"\nrobots = ["ismcts", "random"]\nboards = 3')
    assert len(trickwise.run("home/spec.toml", workers=0).leaderboard()) == 2
    (info := Path("home/offer-1.dist-info")).mkdir()
    (info / "METADATA").write_text("Name: offer\nVersion: 1")
    (info / "entry_points.txt").write_text(f"[{game_files.ENTRY_POINTS}]\nours = mine:Mine")
    monkeypatch.syspath_prepend("home")
    assert "ours" in [row["name"] for row in as_json("games", "list")]
    assert as_json("match", "random", "random", "--game=ours", "--boards=3")["boards"] == 3


def test_a_class_from_memory_with_a_pack_of_its_own_plays_in_another_process():
    tarots = Pack("BC", "123", extra=["T1", "T2"], copies=2)

    class Tarots(CardGame):
        name, pack, seats, left_out = "tarots", tarots, 3, "B1"

        def play_hand(self, table):
            table.deal(5)
            table.set_trumps("T2 T1")
            taken = yield table.play_tricks("N", must_trump=True)
            return [len(cards & tarots.suit("C")) for cards in taken]

    result = trickwise.match("ismcts", "random", game=Tarots, boards=40, seed="s")
    assert result.winner == "ismcts"
    assert "T2'" in trickwise.Results(result.folder).show(1)


def test_a_sequential_test_stops_and_a_tuning_finds_the_better_end():
    write_robot("low.py", LOW)
    line = "--game=hearts", "--rule=hand_limit=1", "--workers=0", "--seed=s"
    found = as_json("match", "low.py", "low.py,share=1", *line, "--sprt", "0", "1")
    assert found["boards"] < 2000
    tuned = as_json(
        "tune", "low.py", "--against=random", "--vary=share=0:1", *line, "--boards=600", "--out=t"
    )
    assert "share" in json.dumps(tuned)


@pytest.mark.processes
def test_a_ladder_plays_a_game_from_a_file():
    write_robot("low.py", LOW)
    command(
        "ladder", "new", "club", *flags(OH_HELL, {"seats": 3, "hand_limit": 1}), "--house=random"
    )
    command("ladder", "submit", "club", "low.py", "--name=low")
    command("ladder", "run", "club", "--boards=40", "--workers=0")
    assert len(trickwise.Results("club").leaderboard()) == 2


def test_study_and_suites_take_its_records(variant):
    folder = match(variant).folder
    record = command("show", folder, "--board=1", "--table=1", "--move=3").stdout
    study = trickwise.Study(record, robot="random", workers=0)
    assert study.rollouts(10).options
    assert all(sum(chances.values()) <= 1 + 1e-9 for chances in study.beliefs(50).values())
    table = trickwise.Table.from_position(record)
    Path("cases.txt").write_text(record.replace("End of", f"accept: {table.legal[0]};\nEnd of"))
    assert "1 of 1" in command("suite", "low.py", "cases.txt").stdout


def test_learners_step_the_same_tables(variant):
    game, rules = variant
    env, table = (
        trickwise.VectorEnv(game, 3, "s", rules),
        trickwise.Table(game, seed="s", rules=rules),
    )
    step, total = env.reset(), 0
    while not step.done[0]:
        if table.to_act is None:
            table.next_hand()
        assert (trickwise.encode(table.view())[0] == step.observations[0]).all()
        actions = step.legal.argmax(axis=1)
        table.step(env.actions[actions[0]])
        step = env.step(actions)
        total += step.rewards[0]
    assert np.array_equal(total, table.totals)
    api_test(trickwise.pettingzoo.env(game, rules), num_cycles=100)


def test_a_new_game_and_a_new_robot_work_at_once():
    command("games", "new", "my-game")
    assert "no problems" in command("games", "check", "my_game.py", "--boards=30").stdout
    assert "exists already" in refusal("games", "new", "my_game")
    command("robots", "new", "eager", "--game=my_game.py")
    command("robots", "add", "eager.py")
    found = as_json("match", "eager", "random", "--game=my_game.py", "--workers=0", "--seed=s")
    assert found["winner"] == "eager"
    assert (
        "no problems"
        in command("robots", "check", "eager", "--game=my_game.py", "--boards=3").stdout
    )
    assert "plays my_game, not bridge" in refusal("match", "eager.py", "bbs")


def test_a_hand_is_played_in_the_terminal(variant):
    table = trickwise.Table(variant[0], rules=variant[1], seed="s")
    calls = "\n".join(["Pass", "Play", "0", "1", "", *table.deal.cards] * 16)
    line = "play", *flags(*variant), "--seed=s", "--opponents=random"
    assert "Running score: N" in command(*line, stdin=calls).stdout


def test_a_hand_is_played_in_a_browser_and_replayed_in_the_report(variant, page):  # noqa: F811
    with web_table(*flags(*variant), "--seed=s", "--opponents=random") as client:
        page.goto(client.address)
        page.wait_for_selector(".tw-seat")
        assert page.locator(".tw-seat").count() == len(client.state["seats"])
        page.evaluate("() => { const wait = setTimeout; window.setTimeout = (f) => wait(f, 0); }")
        while True:
            page.wait_for_selector("[data-action]:enabled, #next:visible")
            if page.is_visible("#next"):
                break
            version = client.state["version"]
            page.locator("[data-action]").last.press("Enter")
            while client.state["version"] == version:
                pass
            page.wait_for_timeout(30)
        assert "Scores: North" in page.inner_text("#prompt")
    page.goto(trickwise.Results(match(variant).folder).report().absolute().as_uri())
    page.click("#last")
    assert "Scores: North" in page.inner_text("#tables")
    assert page.locator("#tables .tw-won").count() == 2


def test_a_folder_is_studied_only_under_the_rules_that_were_played():
    line = "match", "random", "a=random", "--boards=1", "--workers=0", "--out=r", "--game"
    study = "study", "r", "--board=1", "--move=1", "--repeat=1", "--workers=0"
    command(*line, write_game())
    command("ladder", "new", "lad", "--game=mine.py", "--house=random")
    Path("mine.py").rename("moved.py")
    for words in (study, ("ladder", "run", "lad", "--boards=1", "--workers=0")):
        assert "there is no game file" in refusal(*words, own_process=True)
    command(*line, "moved.py")
    command(*study, own_process=True)
    Path("moved.py").write_text(Path("moved.py").read_text() + "# Another version.\n")
    assert "as they were" in refusal(*study, own_process=True)


def test_a_call_that_is_named_like_a_command_can_be_typed():
    hand = "table.deal(1)\ncall = yield table.bid('S', self.bids)\nreturn [len(call)] * 4"
    game = write_game(hand, "bids = 'Up', 'Next'")
    assert "+4" in command("play", "--game", game, stdin="next\n").stdout
