"""`why` finds the direction of a fault that was planted in a robot."""

import pytest

import trickwise
from support.commands import as_json, command, refusal, write_robot
from support.games import VARIANTS

PLANTED = {
    "too timid in bridge": (
        "bridge",
        "call = trickwise.ask('sayc', view)\n        "
        "return 'Pass' if call in ('3NT', '4H', '4S') else call",
        ("game missed", "too timid", "rival"),
    ),
    "too bold in bridge": (
        "bridge",
        "call = trickwise.ask('sayc', view); return '6NT' if call == '3NT' else call",
        ("slam overbid", "too bold", "own"),
    ),
    "too quick to double": (
        "bridge",
        "call = trickwise.ask('sayc', view)\n        "
        "return 'X' if call == 'Pass' and 'X' in view.legal and view.contract[0] == '4' else call",
        ("doubles", "too bold", "rival"),
    ),
    "no nils": (
        "spades",
        "call = trickwise.ask('heuristic', view); return '1' if call == 'Nil' else call",
        ("nil", "too timid", "rival"),
    ),
    "wild solos": (
        "schafkopf",
        "call = trickwise.ask('heuristic', view)\n        "
        "return 'Wenz' if 'Wenz' in view.legal and 'EU' in view.hand else call",
        ("Wenz bidding", "too bold", "own"),
    ),
}


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_has_its_direction_and_its_owner(fault):
    game, body, (cause, direction, owner) = PLANTED[fault]
    base = f"{game.title()}Robot"
    write_robot(
        "mine.py",
        f"import trickwise\nclass Mine({base}):\n    def bid(self, view):\n        {body}",
    )
    sound, rules = ("sayc", {}) if game == "bridge" else ("heuristic", {})
    rules = {"hand_limit": 2} if game == "spades" else rules
    options = {"game": game, "rules": rules, "seed": "s", "workers": 0, "audit": False}
    folder = trickwise.match("mine.py", sound, boards=400, **options).folder
    [row] = [row for row in as_json("why", folder)["causes"] if row["cause"] == cause]
    assert row["direction"] == direction
    assert row[owner] > 2 * row["own" if owner == "rival" else "rival"]
    [turned] = [
        r for r in as_json("why", folder, sound, "mine.py")["causes"] if r["cause"] == cause
    ]
    assert (turned["own"], turned["rival"], turned["direction"]) == (row["rival"], row["own"], None)
    assert direction in command("why", folder).stdout

    results = trickwise.Results(folder)
    if game == "spades":
        query = "SELECT count_if(action = 'Nil') AS n FROM moves WHERE robot = 'heuristic'"
        assert (row["own"], row["rival"]) == (0, results.sql(query)[0]["n"])
        bids = results.sql("FROM contracts WHERE bid BETWEEN 1 AND 4 AND nils = 0")
        [low] = [each for each in results.why().causes if each["cause"] == "bid 2 to 4"]
        assert low["own"] + low["rival"] == len(bids) > 0
    boards = as_json("why", folder, "--cause", cause.upper(), "--swings=1000")["boards"]
    assert len(boards) == row["boards"]
    assert sum(each["margin"] for each in boards) == pytest.approx(row["gained"] - row["conceded"])
    assert boards[0]["diagram"].splitlines()[3].strip() in results.show(boards[0]["board"])
    assert f"Board {boards[0]['board']}" in command("why", folder, "--cause", cause).stdout
    assert cause in refusal("why", folder, "--cause", cause[:-1])


def test_a_game_in_python_has_directions():
    write_robot("bold.py", "class Bold(CardRobot):\n    def bid(self, view): return view.legal[-1]")
    options = {"game": "euchre", "rules": {"hand_limit": 1}, "seed": "s", "workers": 0}
    folder = trickwise.match("bold.py+random", "ismcts+random", boards=60, **options).folder
    [row] = [row for row in as_json("why", folder)["causes"] if row["cause"] == "bidding"]
    assert row["direction"] == "too bold"
    assert row["own"] > row["rival"]
    assert "Table 2" in command("why", folder, "--cause=bidding").stdout


@pytest.mark.parametrize("name", ["bridge", "spades", "schafkopf", *VARIANTS])
def test_the_partings_of_a_board_add_up_to_its_margin(name):
    game, rules = VARIANTS.get(name, (name, {}))
    write_robot("low.py", "class Low(CardRobot):\n    def play(self, view): return view.legal[0]")
    robots = ["random+low.py", "random"] if name in VARIANTS else ["heuristic", "random"]
    robots = ["sayc", "bbs"] if name == "bridge" else robots
    results = trickwise.run(robots, game=game, rules=rules, boards=12, seed="s", workers=0)
    rows = results.sql("""
        SELECT margin, coalesce(parted, 0) AS parted FROM swings
        LEFT JOIN (SELECT board, robot, sum(margin) AS parted FROM partings GROUP BY ALL)
            USING (board, robot)
    """)
    assert any(row["margin"] for row in rows)
    assert [row["parted"] for row in rows] == pytest.approx([row["margin"] for row in rows])


def test_numbers_are_ranked_in_bands_and_the_bad_band_comes_first():
    source = """
        import trickwise

        class Mine(BridgeRobot):
            def bid(self, view):
                view.note(estimate=view.hand.hcp + view.rng.random(), margin=1, value=2)
                is_rash = view.hand.hcp >= 16 and "7NT" in view.legal
                return "7NT" if is_rash else trickwise.ask("bbs", view)
    """
    write_robot("mine.py", source)
    folder = trickwise.match("mine.py", "sayc", boards=150, seed="s", workers=0).folder
    values = as_json("why", folder, "--by=estimate")["values"]
    assert len(values) <= 9
    assert float(values[0]["value"].split(" to ")[0]) >= 16
    assert values[0]["high"] < 0
