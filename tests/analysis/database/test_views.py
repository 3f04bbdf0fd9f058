"""The documented SQL views say what happened at the tables."""

import pyarrow as pa
import pytest

import trickwise
from support.commands import shard_files
from support.players import BEST_BUILT_IN, PYTHON_ROBOTS, WILD
from trickwise.core.game import COMPILED_GAMES, game_named
from trickwise.core.table import TableState
from trickwise.robots import Deal, Vulnerability, imps

COMMON = "board table_no north east south west dealer hands auction play scores"
COLUMNS = {
    "bridge": f"{COMMON} deal vulnerable contract declarer tricks ns_score",
    "spades": f"{COMMON} hand",
    "schafkopf": f"{COMMON} contract declarer",
}


def played(game, boards=40, rival=None, **rules):
    robots = f"a={PYTHON_ROBOTS[game]}", rival or f"b={BEST_BUILT_IN[game]}"
    return trickwise.run(robots, game=game, rules=rules, boards=boards, seed="s", workers=0)


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_the_views_have_their_promised_columns(game):
    connection = played(game, boards=2).connect()
    for view, columns in {
        "results": COLUMNS[game],
        "swings": "board robot opponent margin",
        "faults": "board robot seat kind detail",
        "leaderboard": "rank robot rating low high boards faults",
    }.items():
        assert set(columns.split()) <= set(connection.sql(f"FROM {view}").columns)


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("bridge", {}),
        ("spades", {}),
        ("spades", {"jokers": True, "pass_after_nil": True, "lowest_club": True}),
        ("schafkopf", {"all_pass": "ramsch"}),
    ],
)
def test_every_row_replays_to_its_scores(name, rules):
    game, results = game_named(name), played(name, **rules)
    table = TableState(game.rulebook(game.rules.read(results.rules)))
    rows = results.sql(f"FROM results ORDER BY board, table_no{', hand' * (name == 'spades')}")
    assert {row["board"] for row in rows} == set(range(1, 41))
    for row in rows:
        deal = Deal(map(game.hand, row["hands"]), row["dealer"])
        table.start(deal, game.conditions_code(row), row.get("hand", 1))
        for action in (*row["auction"], *row.get("passed", ()), *row["play"]):
            if "Look" in table.legal and action != "Blind Nil":
                table.apply("Look")
            table.apply(action)
        assert table.deal == deal
        assert list(table.scores) == row["scores"]


def test_endplay_reads_the_bridge_rows_to_the_same_contract_tricks_and_score():
    types = pytest.importorskip("endplay.types")
    rows = played("bridge", boards=150, rival="b=trickwise.robots.bridge.wild:Wild").sql(
        "FROM results WHERE contract <> 'Pass'"
    )
    assert any(row["contract"].endswith("XX") for row in rows)
    for row in rows:
        calls = [types.Bid(call.lower()) for call in row["auction"]]
        contract = types.Contract.from_auction(types.Player.find(row["dealer"]), calls)
        deal = types.Deal(row["deal"], first=contract.declarer.lho, trump=contract.denom)
        tricks = 0
        for count, card in enumerate(row["play"], 1):
            deal.play(card)
            tricks += count % 4 == 0 and deal.first in (
                contract.declarer,
                contract.declarer.partner,
            )
        contract.result = tricks - 6 - contract.level
        score = contract.score(types.Vul.find(row["vulnerable"]))
        assert (contract.declarer.abbr, tricks) == (row["declarer"], row["tricks"])
        assert row["ns_score"] == (score if row["declarer"] in "NS" else -score)
        assert row["vulnerable"] in tuple(Vulnerability)


def bridge_margin(rows):
    return imps(sum(row["ns_score"] * (1 if row["north"] == "a" else -1) for row in rows))


def spades_margin(rows):
    leads = [row["scores"][0] - row["scores"][1] for row in rows]
    return sum(
        lead if row["north"] == "a" else -lead for lead, row in zip(leads, rows, strict=True)
    )


def schafkopf_margin(rows):
    alone = {}
    for row in rows:
        names = [row[seat] for seat in ("north", "east", "south", "west")]
        loner = min(names, key=names.count)
        alone[loner, names.index(loner)] = row["scores"][names.index(loner)]
    assert len(alone) == 8
    return sum(alone["a", seat] - alone["b", seat] for seat in range(4)) / 8


@pytest.mark.parametrize(
    ("game", "margin"),
    [("bridge", bridge_margin), ("spades", spades_margin), ("schafkopf", schafkopf_margin)],
)
def test_a_swing_follows_from_its_tables_and_is_seen_from_both_sides(game, margin):
    results = played(game)
    rows, swings = results.sql("FROM results"), results.sql("FROM swings")
    assert len(swings) == 80
    for swing in swings:
        expected = margin([row for row in rows if row["board"] == swing["board"]])
        assert swing["margin"] == (expected if swing["robot"] == "a" else -expected)


def test_a_spades_match_reports_games_won():
    results = played("spades")
    games = results.sql("FROM games")
    assert len(games) == 80
    for game in games:
        assert max(game["ns_score"], game["ew_score"]) >= 500 or (
            min(game["ns_score"], game["ew_score"]) <= -200
        )
    won = tuple(sum(game["winner"] == name for game in games) for name in "ab")
    assert results.match("a", "b").details == {"games_won": won}


def test_any_arrow_reader_opens_the_files():
    [path] = shard_files(played("bridge").folder)
    table = pa.ipc.open_file(path).read_all()
    table.validate(full=True)
    assert table.num_rows == 80


def test_names_stay_text():
    name = "x'); DROP VIEW results; --<b>"
    results = trickwise.run([f"{name}={WILD}", "bbs"], boards=5, workers=0, out="it's here")
    assert results.match(name, "bbs").boards == 5
    assert results.sql("SELECT DISTINCT north FROM results WHERE north = ?", [name])
    assert name in {row["robot"] for row in results.sql("FROM thinking")}
