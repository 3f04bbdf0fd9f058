"""Causes, partings, table statistics, and folders combined."""

import json
from pathlib import Path

import pytest

import trickwise
from support import players
from support.bridge_files import AUCTION, PLAY, imported, room
from support.commands import as_json, command, refusal, write_robot
from support.outside import shared_file
from support.players import BEST_BUILT_IN, PYTHON_ROBOTS
from trickwise.core.game import COMPILED_GAMES, game_named
from trickwise.core.positions.record import read_record

OPTIONS = {"seed": "s", "workers": 0}


def played(game):
    source = f"import runpy\nclass Passer(runpy.run_path({players.__file__!r})['Spader']):\n"
    write_robot("passer.py", source + "  def pass_card(self, view): return view.legal[-1]")
    rules = (
        {"blind_nil_gap": 0, "pass_after_nil": True, "hand_limit": 3} if game == "spades" else {}
    )
    robots = {
        "bridge": ("sayc+basic", "sayc"),
        "spades": (PYTHON_ROBOTS[game], "passer.py"),
        "schafkopf": (PYTHON_ROBOTS[game], BEST_BUILT_IN[game]),
    }[game]
    return trickwise.run(
        [f"a={robots[0]}", f"b={robots[1]}"], game=game, rules=rules, boards=12, **OPTIONS
    )


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_causes_add_up_to_each_boards_margin(game):
    results = played(game)
    rows = results.sql("""
        SELECT swings.margin, coalesce(sum(causes.margin), 0) AS explained
        FROM swings LEFT JOIN causes USING (board, robot, opponent)
        GROUP BY board, robot, swings.margin
    """)
    assert len(rows) == 24
    assert all(row["margin"] == row["explained"] for row in rows)
    found = as_json("why", results.folder, "b", "a", "--swings=3")
    assert sum(row["mean"] for row in found["causes"]) == pytest.approx(
        results.match("b", "a").mean
    )
    biggest = sorted((abs(row["margin"]) for row in rows), reverse=True)[:6:2]
    assert [abs(row["margin"]) for row in found["swings"]] == biggest
    assert "The biggest swings" in command("why", results.folder).stdout


def test_why_lists_the_stronger_robots_losses_and_no_forfeits():
    source = "class Bad(BridgeRobot):\n    def bid(s, v): return 'Pass' if v.hand.hcp < 17 else 1"
    write_robot("bad.py", source)
    results = trickwise.run(["a=sayc+basic", "b=bad.py"], boards=150, seed="s", workers=0)
    found = as_json("why", results.folder, "a", "b", "--swings=4")
    clean = "FROM swings WHERE robot = 'a' AND board NOT IN (SELECT board FROM faults)"
    for title, order in (("losses", "margin"), ("gains", "margin DESC")):
        wanted = results.sql(f"SELECT board, margin {clean} ORDER BY {order}, board LIMIT 4")
        assert [{key: row[key] for key in ("board", "margin")} for row in found[title]] == wanted
    assert results.sql("FROM biggest_swings WHERE robot = 'a' LIMIT 1")[0]["margin"] == 24
    told = command("why", results.folder, "a", "b").stdout
    assert told.index("against a: its losses") < told.index("to a: its gains")


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_a_parting_is_the_first_move_that_the_robots_make_differently(game):
    results = played(game)
    partings = results.sql("FROM partings WHERE board <= 5")
    assert partings

    def position(row):
        place = {"table": row["table_no"], "hand": row["hand"], "move": row["move"]}
        return read_record(results.position(row["board"], **place))

    for row in partings:
        own, mirror = position(row), len(game_named(game).seatings(None)) // 2
        other = position(row | {"table_no": (row["table_no"] - 1 + mirror) % (2 * mirror) + 1})
        assert own.actions == other.actions
        assert (own.questioned, other.questioned) == (row["robot_action"], row["opponent_action"])
        assert row["robot_action"] != row["opponent_action"]
        assert own.table().view().seat == row["seat"]


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_asking_about_one_board_does_not_join_the_others(game):
    def rows_joined(step):
        own = step["intermediate_rows"] if "JOIN" in step["type"] else 0
        return max([own, *map(rows_joined, step.get("children", ()))])

    connection = trickwise.run(
        [BEST_BUILT_IN[game], "basic" if game == "bridge" else "random"],
        game=game,
        boards=300,
        **OPTIONS,
    ).connect()
    for view in ("causes", "partings"):
        query = f"EXPLAIN (ANALYZE, FORMAT json) FROM {view} WHERE board = 7"
        [(_, profile)] = connection.execute(query).fetchall()
        assert rows_joined(*json.loads(profile)["operator"]) < 100


@pytest.mark.long_run
def test_each_bridge_cause_is_named():
    deal = "N:AKQ32.AK4.AJ9.A6 J9.QJT9.KQ3.KQJ2 T876.87.T765.T98 54.6532.842.7543"
    write_robot(
        "script.py",
        """
        class Script(BridgeRobot):
            def __init__(self, call="Pass", defend="Pass", high=""):
                self.call, self.defend, self.high = call, defend, high
            def bid(self, view):
                return [self.call, self.defend, "Pass"][min(len(view.auction), 2)]
            def play(self, view):
                role = "declarer" if view.is_declaring else "defence" if view.played else "lead"
                return view.legal[-(role == self.high)]
        """,
    )

    def cause(one, other):
        robots = f"a=script.py,call={one}", f"b=script.py,call={other}"
        rules = {"scoring": "board_a_match"}
        results = trickwise.run(robots, deals=[deal], rules=rules, **OPTIONS)
        return [row["cause"] for row in results.sql("FROM causes WHERE robot = 'a'")]

    assert cause("1S", "1S") == []
    assert cause("1S", "3C") == ["partscore battle"]
    assert cause("1S", "5C") == ["game overbid"]
    assert cause("1S", "7NT") == ["slam overbid"]
    assert cause("5C", "3NT") == ["choice of contract"]
    assert cause("1S,defend=X", "1S") == ["doubles"]
    assert cause("1S", "8S") == ["fault"]
    for role, name in (
        ("declarer", "declarer play"),
        ("defence", "defence"),
        ("lead", "opening lead"),
    ):
        found = [cause(f"{bid},high={role}", bid) for bid in ("1S", "1NT", "1H")]
        assert {each for names in found for each in names} == {name}


def test_a_missed_game_is_one_that_the_other_table_made():
    results = trickwise.run(["sayc+basic", "bbs+basic"], boards=1500, **OPTIONS)
    rows = results.sql("""
        SELECT cause, tricks >= 6 + contract[1]::INT AS made FROM causes JOIN results USING (board)
        WHERE cause LIKE 'game %' AND regexp_matches(contract, '^(3N|4[HSN]|5)')
    """)
    assert {tuple(row.values()) for row in rows} == {("game missed", True), ("game overbid", False)}


def test_the_statistics_view_agrees_with_the_table():
    results = trickwise.run(["sayc+basic", "bbs"], boards=150, **OPTIONS)
    expected = {}
    for ours, theirs in (("NS", "EW"), ("EW", "NS")):
        table = trickwise.Table(seed="s")
        table.seat(ours, "sayc+basic")
        table.seat(theirs, "bbs")
        for _ in range(150):
            table.start_board()
            table.play_out()
        for row in (row for row in table.statistics() if row.side == ours):
            boards, score = expected.get(row.situation, (0, 0))
            expected[row.situation] = (
                boards + row.boards,
                score + round(row.boards * row.mean_score),
            )
    rows = results.sql("FROM statistics WHERE robot = 'sayc+basic'")
    assert {
        r["situation"]: (r["boards"], round(r["boards"] * r["mean_score"])) for r in rows
    } == expected


@pytest.mark.long_run
def test_combined_folders_never_count_a_match_twice():
    trickwise.run(["bbs", "basic"], boards=30, out="short", **OPTIONS)
    whole = trickwise.run(["sayc", "basic", "bbs"], boards=50, out="long", **OPTIONS)
    both = trickwise.Results("short", "long", "short")
    for view in ("swings", "head_to_head", "cause_totals", "statistics"):
        assert both.sql(f"FROM {view} ORDER BY ALL") == whole.sql(f"FROM {view} ORDER BY ALL")
    assert [(row.robot, round(row.low, 9)) for row in both.leaderboard()] == [
        (row.robot, round(row.low, 9)) for row in whole.leaderboard()
    ]
    trickwise.run(["bbs", "basic"], boards=20, seed="other", workers=0, out="fresh")
    boards = {
        row["robot"]: row["boards"] for row in as_json("leaderboard", "long", "fresh", "short")
    }
    assert boards == {"sayc": 100, "bbs": 120, "basic": 120}
    query = "SELECT count(DISTINCT board) AS boards, count(DISTINCT deal) AS deals FROM results"
    assert as_json("sql", "short", "long", "fresh", query) == [{"boards": 70, "deals": 70}]


def test_a_robot_that_changed_between_folders_is_kept_apart():
    for out, call in (("old", "'Pass'"), ("new", "view.legal[-1]")):
        write_robot("mine.py", f"class Mine(BridgeRobot):\n  def bid(self, view): return {call}")
        trickwise.match("mine.py:Mine", "bbs", boards=10, out=out, **OPTIONS)
    rows = trickwise.Results("old", "new").leaderboard()
    boards = sorted((row.robot[:7], row.boards) for row in rows)
    assert boards == [("Mine@20", 10), ("Mine@20", 10), ("bbs", 20)]
    trickwise.match("random", "heuristic", game="spades", boards=1, out="spades", **OPTIONS)
    assert "old holds bridge, and spades spades" in refusal("leaderboard", "old", "spades")


def test_show_explains_calls_and_gives_a_faults_position():
    Path("bad.py").write_text(
        "from trickwise.robots import *\nclass Bad(BridgeRobot):\n  play = len"
    )
    results = trickwise.run(["sayc", "bad.py"], boards=1, **OPTIONS)
    assert "HCP" in command("show", results.folder, "--board=1", "--explain").stdout
    record = command("show", results.folder, "--board=1", "--record").stdout
    [fault, *_] = results.sql("FROM faults ORDER BY table_no")
    assert trickwise.Table.from_position(record).to_act == fault["seat"]
    assert "no move 99" in refusal("show", results.folder, "--board=1", "--move=99")
    assert "go with --move" in refusal("show", results.folder, "--board=1", "--table=2")
    assert "no --explain or --format" in refusal(
        "show", results.folder, "--board=1", "--record", "--format=json"
    )


def test_given_deals_are_matched_by_their_cards_and_rules_do_not_hide_a_repeat():
    table = trickwise.Table(seed="deals")
    deals = [table.start_board() or table.deal for _ in range(30)]
    for out, given in (("one", deals[:20]), ("two", [deals[0], *deals[15:]])):
        trickwise.match("bbs", "basic", deals=given, workers=0, out=out)
    query = "SELECT count(*) AS tables, count(DISTINCT (board, deal)) AS boards FROM results"
    assert trickwise.Results("one", "two").sql(query) == [{"tables": 60, "boards": 30}]
    for scoring in ("imps", "victory_points"):
        trickwise.match("bbs", "basic", rules={"scoring": scoring}, out=scoring, **OPTIONS)
    assert trickwise.Results("imps", "victory_points").match("bbs", "basic").boards == 1000


def test_computed_views_can_be_read_together_on_many_threads():
    connection = trickwise.run(["bbs", "basic"], boards=50, **OPTIONS).connect()
    connection.execute("SET threads = 8")
    query = "FROM statistics JOIN leaderboard USING (robot) JOIN standings USING (robot)"
    assert all(connection.execute(query).fetchall() for _ in range(10))


def test_an_imported_table_that_is_turned_by_a_seat_has_its_parting_and_its_side():
    results = trickwise.import_files(shared_file("bridge/ben_v_wbridge5.pbn"), out="out")
    unexplained = "FROM swings ANTI JOIN partings USING (board, robot) WHERE margin <> 0"
    assert results.sql("FROM swings WHERE margin <> 0")
    assert not results.sql(unexplained)
    players = results.sql("""
        SELECT partings.robot, [north, east, south, west][instr('NESW', seat)] AS player
        FROM partings JOIN results USING (board, table_no)
    """)
    assert all(row["robot"] == row["player"] for row in players)
    query = "SELECT north AS robot, sum(ns_score) AS ns FROM results GROUP BY ALL"
    [north] = results.sql(query)
    scores = results.sql("FROM statistics WHERE situation = 'all boards'")
    assert north["ns"] in [round(row["boards"] * row["mean_score"]) for row in scores]


@pytest.mark.parametrize("short", ["Open", "Closed"])
def test_play_that_one_table_did_not_record_is_blamed_on_no_card(short):
    for cards in ("", PLAY.replace("D2 D5 D3 DA\n", "")):
        rooms = [room(n, sections=cards if n == short else PLAY) for n in ("Open", "Closed")]
        assert {row["cause"] for row in imported("".join(rooms)).sql("FROM causes")} == {"play"}


def test_tables_do_not_part_at_an_auction_that_only_one_recorded():
    results = imported(room("Open", sections=AUCTION + PLAY) + room("Closed", sections=PLAY))
    assert results.sql("FROM swings")
    assert not results.sql("FROM partings")


def test_why_and_show_take_any_imported_names():
    name = "R\x1b[31med's"
    folder = imported(room("Open", name) + room("Closed", name)).folder
    told = command("why", folder, name, "Blues").stdout
    assert "for R\\x1b[31med's" in told
    assert "\x1b" not in told
    assert "R\\x1b[31med's" in refusal("why", folder, "Blues")
    assert len(as_json("show", folder, "--board=1", "--robot=?")) == 2
