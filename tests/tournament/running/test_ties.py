"""`--skip-ties` changes no margin, and leaves a board unplayed only where it must tie."""

import pytest

import trickwise
from support.commands import command, write_robot

OPTIONS = {"seed": "s", "workers": 0, "boards": 40}
BIDDER = """
    from trickwise.robots.bridge.sayc.robot import SAYC
    class Bidder(SAYC):
        def bid(self, view):
            {first}
            return "Pass" if view.hand.hcp == {points} else super().bid(view)
"""
SHY = """
    class Bidder({game}Robot):
        def bid(self, view):
            calls = list(view.legal)
            return calls[-1] if view.rng.random() < {chance} else calls[{usual}]
"""
PLAYER = """
    {start}
    class Player(BridgeRobot):
        def play(self, view):
            return view.legal[{choice} % len(view.legal)]
"""


def write_bidder(path="shy.py", points=12, first=""):
    write_robot(path, BIDDER.format(points=points, first=first))
    return path


def write_player(choice="view.rng.randrange(99)", start=""):
    write_robot("player.py", PLAYER.format(choice=choice, start=start))
    return "player.py"


def count(result, condition):
    query = f"SELECT count(DISTINCT board) AS n FROM stored.rows WHERE {condition}"
    return trickwise.Results(result.folder).sql(query)[0]["n"]


def unplayed(result):
    return count(result, "scores IS NULL AND fault_kind IS NULL")


def skipping(*robots, **options):
    """The match with ties skipped, once it is seen to agree with the full one."""
    full, quick = (
        trickwise.match(*robots, **OPTIONS | options, skip_ties=each) for each in (False, True)
    )
    swings = [
        trickwise.Results(each.folder).sql("FROM swings ORDER BY ALL") for each in (full, quick)
    ]
    assert swings[0] == swings[1]
    assert (quick.verdict, quick.faults, unplayed(full)) == (full.verdict, full.faults, 0)
    return quick


@pytest.mark.parametrize(
    "options",
    [
        {},
        pytest.param({"workers": 1}, marks=pytest.mark.processes),
        pytest.param({"isolate": True}, marks=pytest.mark.processes),
        {"rules": {"scoring": "board_a_match"}},
    ],
)
def test_boards_that_are_bid_alike_tie_unplayed(options):
    result = skipping(write_bidder(), "sayc", **options)
    assert unplayed(result) == result.boards - result.differed - count(
        result, "board IN (SELECT board FROM results GROUP BY 1 HAVING bool_and(contract = 'Pass'))"
    )
    assert 0 < result.differed < unplayed(result)


@pytest.mark.parametrize(
    ("game", "usual", "rules"),
    [
        ("Spades", -9, {"hand_limit": 1}),
        ("Spades", -9, {"hand_limit": 4}),
        ("Schafkopf", 0, {"all_pass": "ramsch"}),
    ],
)
def test_the_other_games_skip_what_they_can_and_every_command_reads_it(game, usual, rules):
    for path, chance in ("a.py", 0.03), ("b.py", 0):
        write_robot(path, SHY.format(game=game, chance=chance, usual=f"{usual} % len(calls)"))
    result = skipping(
        "a.py", "b.py", rules=rules | ({"blind_nil": False} if game == "Spades" else {})
    )
    assert 0 < result.differed < result.boards
    assert not result.details
    assert bool(unplayed(result)) == (rules.get("hand_limit") != 4)
    reads_everything(result)


def reads_everything(result):
    results = trickwise.Results(result.folder)
    if results.game == "bridge":
        results.solve(workers=0)
    views = results.sql(
        "SELECT view_name FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal"
    )
    assert all(isinstance(results.sql(f"FROM {row['view_name']}"), list) for row in views)
    [tied] = results.sql("SELECT min(board) AS board FROM stored.rows WHERE scores IS NULL")
    assert "Board" in command("show", result.folder, "--board", tied["board"] or 1).stdout
    assert command("why", result.folder, *result.robots).stdout
    assert result.verdict in results.report().read_text().replace("&#39;", "'")


def test_a_bridge_folder_with_skipped_ties_is_read_exported_and_carried_on():
    result = skipping(write_bidder(), "sayc", boards=4)
    reads_everything(result)
    command("export", result.folder, "--to=pbn", "--out=all.pbn")
    assert trickwise.import_files("all.pbn", out="back").sql("FROM results")
    more = trickwise.match("shy.py", "sayc", **OPTIONS, out=result.folder)
    assert more.mean == trickwise.match("shy.py", "sayc", **OPTIONS).mean


def test_a_fault_in_the_bidding_is_charged_as_ever():
    assert skipping(write_bidder(first="assert view.hand.hcp != 16"), "sayc").faults[0]


@pytest.mark.processes
def test_so_is_a_crash():
    robot = write_bidder(first="view.hand.hcp != 19 or os._exit(1)")
    assert skipping(robot, "sayc", workers=1, audit=False).faults[0]


@pytest.mark.processes
def test_a_users_own_card_player_is_spared_once_the_audit_has_seen_it_play():
    player = write_player()
    result = skipping(f"{write_bidder()}+{player}", f"{write_bidder('bold.py', 99)}+{player}")
    assert unplayed(result) > 10
    assert not count(result, "board <= 8 AND scores IS NULL")


@pytest.mark.processes
def test_a_card_player_that_does_not_repeat_itself_plays_every_board():
    player = write_player("random.SystemRandom().randrange(99)", "import random")
    result = trickwise.match(f"a=sayc+{player}", f"b=sayc+{player}", **OPTIONS, skip_ties=True)
    assert (result.audit, result.boards, unplayed(result)) == ("not possible", 40, 0)


@pytest.mark.parametrize(
    ("robots", "cause"),
    [
        ("sayc+basic sayc", "different card players"),
        ("a=bbs+player.py b=sayc+player.py", "convention cards differ"),
        ("a=bbs+pimc b=sayc+pimc --assigner=standard --rule=play=estimated", "no cards are played"),
        ("a=whole.py b=whole.py", "keep state from the bidding"),
        ("a=sayc+player.py b=sayc+player.py --no-audit", "the audit has not found"),
        ("a=sayc b=sayc --rule=scoring=matchpoints", "needed for the field"),
    ],
)
def test_where_a_tie_is_not_certain_all_is_played_and_the_run_says_why(robots, cause):
    write_player()
    write_robot("whole.py", PLAYER.format(choice=0, start="") + "        bid = play\n")
    line = *robots.split(), "--skip-ties", "--boards=10", "--workers=0", "--out=out"
    assert cause in command("match", *line).stderr
    assert not trickwise.Results("out").sql("FROM stored.rows WHERE scores IS NULL")


@pytest.mark.long_run
def test_a_slow_match_of_like_bidders_points_to_the_option():
    player = write_player("len([time.sleep(0.002)])")
    line = "match", f"a=sayc+{player}", f"b=sayc+{player}", "--boards=12", "--workers=0"
    assert "100% of the boards were bid alike, and --skip-ties" in command(*line).stderr
    assert "--skip-ties" not in command("match", "a=sayc", "b=sayc", "--workers=0").stderr
