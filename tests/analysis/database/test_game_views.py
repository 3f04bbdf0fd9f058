"""`contracts`, `calls` and `cards`, against the core's own replay of each table."""

import pytest

import trickwise
from support.commands import as_json, refusal, write_robot
from support.outside import shared_file
from trickwise.results import dataset_of
from trickwise.robots import Contract, Deal, Hand, Seat, imps

WILD = "trickwise.robots.bridge.wild:Wild"
RUNS = [
    ("bridge", [WILD, "sayc+heuristic"], {}),
    ("spades", ["random", "heuristic"], {"hand_limit": 4, "pass_after_nil": True, "jokers": True}),
    ("schafkopf", ["random", "heuristic"], {"all_pass": "ramsch"}),
]


def played(game, robots, rules, boards=30):
    return trickwise.run(robots, game=game, rules=rules, boards=boards, seed="views", workers=0)


def rows(results, columns, view):
    return [tuple(row.values()) for row in results.sql(f"SELECT {columns} FROM {view}")]


def check_moves(results):
    dataset, calls, cards = dataset_of(results), [], []
    for stored in dataset.tables_where("true"):
        for table in stored.replayed():
            key = stored.board, stored.number, table.hand_no
            said = [(s, a) for s, _, a in table.moves if isinstance(a, dataset.game.call)]
            said = [each for each in said if each[1] != "Look"]
            calls += [
                (*key, at + 1, seat, stored.names[seat], call, [c for _, c in said[:at]])
                for at, (seat, call) in enumerate(said)
            ]
            for number, trick in enumerate(table.view("N").tricks, 1):
                for at, card in enumerate(trick.cards):
                    seat = list(Seat)[(trick.leader.code + at) % 4]
                    won = seat == trick.winner
                    cards.append((*key, number, at + 1, seat, stored.names[seat], card, won))
    columns = "board, table_no, hand, {}, seat, coalesce(robot, '?'), {}"
    found = rows(results, columns.format("call_no", "call, earlier"), "calls")
    assert sorted(found) == sorted(calls)
    whole = "cards QUALIFY count(*) OVER (PARTITION BY board, table_no, hand, trick) = 4"
    found = rows(results, columns.format("trick, position", "card, won"), whole)
    assert sorted(found) == sorted(cards) != []


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run[0])
def test_calls_and_cards_are_what_the_table_saw(run):
    with played(*run) as results:
        check_moves(results)
        for view in ("contracts", "calls", "cards"):
            pairs = set(rows(results, "robot, opponent", view))
            assert pairs == {tuple(results.robots), tuple(results.robots[::-1])}


def test_imported_tables_have_them_too():
    file = shared_file("bridge/bridgebots_usbf_vugraph.lin")
    with trickwise.import_files(file, out="out") as results:
        check_moves(results)
        check_contracts(results)


def check_contracts(results):
    tables = {(r["board"], r["table_no"]): r for r in results.sql("FROM results")}
    for row in (found := results.sql("FROM contracts")):
        table, seat = tables[row["board"], row["table_no"]], Seat(row["declarer"])
        deal, contract = Deal(table["deal"]), Contract(row["contract"])
        both = deal[seat] | deal[seat.opposite]
        assert row["hcp"] == both.hcp
        assert row["fit"] == max(both.length(s) for s in row["strain"].replace("NT", "SHDC"))
        assert (row["level"], row["strain"]) == (contract.level, contract.strain)
        assert row["doubled"] + row["redoubled"] == contract.doubled
        assert row["robot"] == table[seat.name.lower()]
        assert row["score"] == contract.score(row["tricks"], vulnerable=row["vulnerable"])
        assert row["made"] == (row["score"] > 0) == (row["overtricks"] >= 0)
    assert len(found) == sum(table["contract"] not in ("Pass", None) for table in tables.values())


def test_bridges_contracts_and_functions():
    with played(*RUNS[0], boards=100) as results:
        check_contracts(results)
        for held, points, spades, shape in rows(
            results, "held, hcp(held), suit_length(held, 'S'), shape(held)", "calls"
        ):
            hand = Hand(held)
            assert (points, spades) == (hand.hcp, len(hand.spades))
            assert shape == sorted(hand.shape, reverse=True)
        text = "'AKQ102.-.J9876.k62'"
        asked = f"hcp({text}), suit_length({text}, 'S'), suit_length({text}, 'hearts'), imps(NULL)"
        assert rows(results, asked, "range(1)") == [(13, 5, 0, None)]
        for points, found in rows(results, "range, imps(range)", "range(-5000, 5000, 10)"):
            assert found == imps(points)


@pytest.mark.parametrize("helps", [False, True])
def test_a_spades_contract_accounts_for_its_score(helps):
    rules = {"hand_limit": 2, "blind_nil": False, "bag_penalty": 0, "overtrick_points": 0}
    rules["nil_tricks_help"] = helps
    with played("spades", ["random", "heuristic"], rules, 200) as results:
        contracts = results.sql("FROM contracts")
    for row in contracts:
        nils = 100 * (2 * row["nils_made"] - row["nils"])
        assert row["score"] == row["bid"] * (10 if row["made"] else -10) + nils
    assert {row["nils_made"] for row in contracts} >= {0, 1}


def test_a_schafkopf_game_is_made_with_61_points():
    with played(*RUNS[2], boards=100) as results:
        found = rows(results, "made, points > 60", "contracts WHERE NOT tout AND points NOT NULL")
    assert set(found) == {(True, True), (False, False)}


def test_spades_ratings_read_as_win_rates():
    robots = ["heuristic", "heuristic,aggression=0.2", "heuristic,aggression=0.4"]
    with played("spades", robots, {}, 200) as results:
        shares = "avg(if(winner IS NULL, 0.5, (winner = ?)::INT)) AS share, count(*) AS games"
        query = f"SELECT {shares} FROM games WHERE ? IN (ns, ew)"
        for row in as_json("leaderboard", results.folder, "--win-rates"):
            [own] = results.sql(query, [row["robot"]] * 2)
            assert (row["win_rate"], row["games"]) == (pytest.approx(own["share"]), own["games"])
            assert row["low"] < row["win_rate"] < row["high"]
        assert rows(results, "avg(win_rate), count(*)", "win_rates") == [(pytest.approx(0.5), 6)]
    assert "won or lost" in refusal("leaderboard", played(*RUNS[2], 1).folder, "--win-rates")


def test_nobody_is_credited_with_the_calls_of_an_assigned_contract():
    results = trickwise.run(["basic", "heuristic"], assigner="standard", boards=5, workers=0)
    assert results.sql("FROM contracts") and not results.sql("FROM calls")


def test_contracts_left_unsolved_are_pointed_out(caplog):
    results = trickwise.run(["bbs", "bbs"], rules={"play": "double_dummy"}, boards=5, workers=0)
    assert results.sql("SELECT level FROM contracts") and not caplog.text
    assert results.sql("SELECT count(made) AS known FROM contracts") == [{"known": 0}]
    assert "no fair sample" in caplog.text


def test_two_nils_are_made_only_if_both_are():
    write_robot("nil.py", "class Nil(SpadesRobot):\n    def bid(self, view): return 'Nil'")
    results = trickwise.run(["nil.py", "heuristic"], game="spades", boards=5, workers=0)
    rows = results.sql("SELECT made, nils_made FROM contracts WHERE nils = 2")
    assert rows and all(row["made"] == (row["nils_made"] == 2) for row in rows)
