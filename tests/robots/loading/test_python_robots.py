"""How a Python robot is named, loaded and called."""

from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, logged, write_robot
from support.players import Wild
from trickwise.robots.loading.reference import read_reference

OPTIONS = {"boards": 20, "seed": "s", "workers": 0}


def printed(result):
    return logged(result.folder)


@pytest.mark.long_run
def test_a_robot_enters_by_file_by_module_or_by_class():
    source = Path(__file__).parents[2] / "support" / "players.py"
    entries = f"{source}:Wild", "support.players:Wild", Wild
    rows = [all_rows(trickwise.match(entry, "bbs", **OPTIONS).folder) for entry in entries]
    assert rows[0] == rows[1] == rows[2]


def test_a_method_left_out_is_the_placeholders_only_if_joined_to_it():
    write_robot("lazy.py", "class Lazy(BridgeRobot):\n  def bid(self, view): return 'P'")
    results = trickwise.run(["lazy.py=lazy.py+passive", "passive", "bbs"], **OPTIONS)
    assert results.match("lazy.py", "bbs").mean == results.match("passive", "bbs").mean != 0


def test_a_robot_may_build_on_a_compiled_one():
    write_robot(
        "heir.py",
        """
        from trickwise.robots.bridge.bbs import BBS
        class Heir(BBS):
            def bid(self, view): return super().bid(view)
        """,
    )
    assert trickwise.match("heir.py:Heir", "bbs", **OPTIONS).tied == 20


def test_two_versions_with_the_same_module_names_meet():
    for folder, call in (("old", "1C"), ("new", "1S")):
        write_robot(f"{folder}/system.py", f"OPENING = {call!r}")
        write_robot(
            f"{folder}/bot.py",
            """
            import system
            class Bot(BridgeRobot):
                def bid(self, view): return "Pass" if view.auction else system.OPENING
            """,
        )
    results = trickwise.run(["old/bot.py:Bot", "new/bot.py:Bot"], **OPTIONS)
    rows = results.sql(
        "SELECT DISTINCT if(dealer IN ('N', 'S'), north, east) AS robot, contract FROM results"
    )
    contracts = {row["robot"]: row["contract"] for row in rows}
    assert len(rows) == 2
    assert [contracts[name] for name in results.robots] == ["1C", "1S"]


def test_state_lasts_one_table_and_setup_runs_once_for_each_entry():
    write_robot(
        "counter.py",
        """
        class Counter(BridgeRobot):
            def __init__(self, size=1):
                self.size, self.views = size, []
            @classmethod
            def setup(cls, size):
                print("setup", size)
                cls.loaded = size
            def bid(self, view):
                assert self.loaded == self.size
                assert len(self.views) == len(view.calls_by(view.seat))
                assert all(len(old.auction) < len(view.auction) for old in self.views)
                self.views.append(view)
                return "1C" if "1C" in view.legal else "Pass"
        """,
    )
    result = trickwise.match("counter.py", "counter.py,size=2", **OPTIONS)
    assert result.faults == (0, 0)
    assert printed(result) == ["setup 1", "setup 2"]


def test_a_failing_setup_stops_the_run_with_its_traceback():
    write_robot("a.py", "class A(BridgeRobot):\n  @classmethod\n  def setup(cls): open('absent')")
    with pytest.raises(trickwise.TrickwiseError, match=r"(?s)failed in its set-up.*line 6.*absent"):
        trickwise.match("a.py", "bbs", **OPTIONS)


def test_robots_see_the_rules():
    write_robot(
        "a.py",
        """
        class A(SpadesRobot):
            def bid(self, view):
                print(view.rules.nil_bonus)
                return 3
        """,
    )
    result = trickwise.match("a.py", "random", game="spades", rules={"nil_bonus": 50}, **OPTIONS)
    assert set(printed(result)) == {"50"}


@pytest.mark.parametrize(
    ("text", "alias", "mentions"),
    [
        ("bbs+basic", None, [("bbs", {}), ("basic", {})]),
        (
            "v2=a/b.py:C,x=-1.5,y=true+basic",
            "v2",
            [("a/b.py:C", {"x": -1.5, "y": True}), ("basic", {})],
        ),
        ('p.m:C,name="a,b+c",rate=1e+3', None, [("p.m:C", {"name": "a,b+c", "rate": 1000.0})]),
    ],
)
def test_a_reference_is_read_and_written_back(text, alias, mentions):
    reference = read_reference(text)
    assert reference.alias == alias
    assert [(each.target, each.parameters) for each in reference.mentions] == mentions
    assert read_reference(str(reference)).mentions == reference.mentions
