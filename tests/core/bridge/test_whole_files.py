"""Ordinary files are read whole, and whatever is not kept gets a warning."""

import logging

import pytest

import trickwise
from support.bridge_files import (
    AUCTION,
    DEAL,
    HANDS,
    LIN,
    LIN_DEAL,
    LIN_MOVES,
    OTHER_DEAL,
    PLAY,
    assert_pbn_keeps_all,
    exported,
    game,
    imported,
    records,
    room,
    saved,
)
from support.outside import shared_file
from trickwise.core.bridge.files.deals import deals_in
from trickwise.core.deal import Deal

MADE = {"Declarer": "E", "Contract": "2S", "Result": 9}
TITLE = "vg|Cup,Final,I,1,2,Reds,0,Blues,0|\n"
NORTH, EAST, SOUTH, WEST = HANDS.split()


@pytest.fixture(autouse=True)
def warnings_reach_caplog(monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("trickwise"), "propagate", True)
    caplog.set_level(logging.WARNING, "trickwise")


def scores(content, suffix=".pbn"):
    return [each.score for each in records(content, suffix)]


def is_strictly_sound(content):
    try:
        return bool(trickwise.import_files(saved(content), out="strict", strict=True))
    except trickwise.TrickwiseError:
        return False


@pytest.mark.long_run
@pytest.mark.parametrize(
    ("name", "boards", "expected"),
    [
        ("link-with-spaces.lin", {2}, [-420]),
        ("unclosed-comment.pbn", {2}, [-420]),
        ("unfinished-play.pbn", {1}, [None]),
        ("good-call-mark.pbn", {1}, [-50]),
        ("vugraph-no-sv.lin", {4}, [140, -200]),
        ("score-without-result.pbn", {2}, [50]),
        ("second-room-no-deal.pbn", {2}, [-420, -170]),
        ("claim-against-list.lin", {4}, [140, -200]),
        ("score-table.pbn", {2}, [-420, 50, -170]),
        ("swapped-declarer.pbn", {1}, [-50]),
        ("tag-on-two-lines.pbn", {1}, [-50]),
        ("rubber-score.pbn", {1}, [110]),
        ("link-by-seats.txt", {2}, [-420]),
    ],
)
def test_files_with_known_answers(name, boards, expected):
    results = imported(shared_file(f"bridge/failing/{name}"))
    rows = results.sql("FROM results ORDER BY table_no")
    assert ({row["board"] for row in rows}, [row["ns_score"] for row in rows]) == (boards, expected)
    assert_pbn_keeps_all(results)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (game('[Result "8"]\n', **MADE), 8, "Result is given again, as '8'"),
        (game(AUCTION + AUCTION, **MADE), 11, "Auction is given again"),
        (game(AUCTION + "* 3S\n", **MADE), 8, "'3S' follows the auction"),
        (game(AUCTION + '[Note "1:x"]\nPass 3S\n', **MADE), 12, "'Pass 3S' is not PBN"),
        (game('{open\n[Result "9"]\n{shut}\n', Declarer="E", Contract="2S"), 7, "never closed"),
        (
            game(AUCTION.replace("1S", "1S {open").replace(" Pass 2S", "\nPass 2S"), **MADE),
            9,
            "never",
        ),
        (game('[ScoreTable "A;B"]\n1 2 3\n', **MADE), 8, "do not fill its 2 columns"),
        (LIN.replace("mc|9|", "nt|a|b c d|mc|9|"), 1, "'b c d' is not LIN"),
        (f"{TITLE}rs|2SE+1,,3NN=,|\nqx|o1|{LIN_DEAL}", 2, "results with no deal are skipped: 3NN="),
        (f"{TITLE}rs|2SE+1,|\nqx|o1|{LIN_DEAL}{LIN_MOVES}\nmc|8|", 4, "8 tricks are claimed"),
    ],
)
def test_a_part_that_is_not_used_is_named_and_a_strict_import_refuses_it(text, line, cause, caplog):
    assert scores(text) == [-140]
    [warning] = caplog.messages
    assert f".pbn:{line}: " in warning
    assert cause in warning
    assert not is_strictly_sound(text)


@pytest.mark.parametrize(
    ("sections", "cause", "moves", "kept"),
    [
        ('[Auction "N"]\n1NT ^I 1S Pass 2S AP\n', "call 2: an insufficient bid", 0, "1NT ^I 1S"),
        ('[Auction "N"]\n^S 1S Pass 2S AP\n', "call 1: a call out of turn", 0, "^S 1S Pass"),
        (AUCTION + PLAY.replace("C6", "^R H5"), "trick 2: a revoke", 11, "C3 ^R H5 CK"),
        (AUCTION + PLAY.replace("D5", "^L D5"), "trick 3: a lead out of turn", 15, "D2 ^L D5"),
    ],
)
def test_a_marked_irregularity_keeps_its_result_and_its_moves(sections, cause, moves, kept, caplog):
    [record] = records(text := game(sections, **MADE))
    assert (record.score, len(record.auction + record.play)) == (-140, moves)
    assert kept in record.comments[0]
    assert cause in caplog.text
    assert is_strictly_sound(text)


def test_when_dummy_plays_the_hand_the_other_defender_leads():
    play = '[Play "N"]\nC2 C8 CA C5\n*\n'
    results = imported(game(AUCTION + play, **MADE | {"Declarer": "^W"}))
    [row] = results.sql("FROM results")
    assert (row["declarer"], row["play"][0], len(row["auction"])) == ("W", "C2", 7)
    assert "2S by W" in results.show(1)
    assert_pbn_keeps_all(results)


@pytest.mark.parametrize("ending", ["- - - +", "+ - - -", "+", "- - - -", ""])
def test_until_the_play_has_ended_the_result_is_the_tricks_so_far(ending):
    [record] = records(game(AUCTION + PLAY.replace("*", ending), Result=1))
    assert (len(record.play), record.tricks, record.score) == (12, None, None)
    assert scores(game(AUCTION + PLAY, Result=1)) == [350]


@pytest.mark.parametrize("mark", ["=1=", " =1=", "=1", "^1", "(1)"])
def test_a_note_mark_may_touch_its_call(mark):
    assert records(game(AUCTION.replace("1S", f"1S{mark}") + '[Note "1:x"]\n'))[0].notes == {2: "x"}


@pytest.mark.long_run
@pytest.mark.parametrize(
    ("tags", "tricks", "score"),
    [
        (MADE | {"Result": None, "Score": "NS 100"}, 6, 100),
        (MADE | {"Vulnerable": None, "Result": 6, "Score": "NS 200"}, 6, 200),
        (MADE | {"Declarer": None, "Score": "EW 140"}, 9, -140),
        (MADE | {"Contract": "1NT", "Result": None, "Score": "150"}, None, None),  # +2, or -3.
        ({"Score": "EW 420"}, None, -420),
        ({"Score": "NS 0"}, None, None),
        (MADE | {"Scoring": "Chicago", "Score": "EW 90"}, 9, -140),
    ],
)
def test_a_score_settles_what_it_can(tags, tricks, score):
    results = imported(game(**tags))
    assert results.sql("SELECT tricks, ns_score FROM results") == [
        {"tricks": tricks, "ns_score": score}
    ]
    assert score is None or f"N-S {score:+}" in results.show(1)
    assert_pbn_keeps_all(results)


def test_a_score_table_gives_each_table_once():
    columns = r"Names_NS;PairId_EW\2R;Contract;Declarer;Result;+Score_NS;Score_EW;Lead"
    table = f"""[ScoreTable "{columns}"]
        "Ann;Bob" 4 2S E 9 - "140" CA
        "Cy - Di" 5 4SX E 9 "100" - ?
        "Club 3" 6 Pass - - 0 0 -
        "Ed;Flo" 7 - - - "^60%" - -
        "Gus;Hal" 8 2S E
            9 -140 140 -
    """
    found = records(game(table))
    assert [each.score for each in found] == [-140, 100, 0, None, -140]
    assert [each.names[::2] for each in found[:3]] == [
        ("Ann", "Bob"),
        ("Cy", "Di"),
        ("Club 3",) * 2,
    ]
    assert (found[0].tags["Lead"], found[3].tags["Score_NS"]) == ("CA", "^60%")
    # Two of its tables also have a full record, and each repeats the table.
    text = game(AUCTION + table, North="Gus", **MADE) + game(AUCTION + table, **MADE)
    assert [each.tags["ScoreTableRow"] for each in records(text)] == list("51234")
    assert_pbn_keeps_all(imported(text))


def test_a_score_tables_columns_may_be_in_any_case():
    table = '[ScoreTable "NAMES_NS;ContrAct;declarer;RESULT;score_ew"]\n"Ann;Bob" 2S E 9 140\n'
    [row] = records(game(table))
    assert (row.names[::2], row.tricks, row.score) == (("Ann", "Bob"), 9, -140)


def test_a_games_result_without_a_contract_is_not_given_to_a_row():
    text = game('[ScoreTable "Contract;Declarer"]\n2S E\n', Result=11)
    assert [each.tags.get("Result") for each in records(text)] == ["11", None]
    assert_pbn_keeps_all(imported(text))


def test_a_table_with_no_deal_takes_its_boards_unless_that_is_in_doubt(caplog):
    bare = {"Dealer": None, "Vulnerable": None, "Deal": None} | MADE
    first, other = game(**MADE), game(Board=2, Deal=OTHER_DEAL)
    assert scores(first + game(Board=None, **bare)) == [-140, -140]
    assert scores(first + other + game(**bare)) == [-140, None, -140]
    assert scores(first + game(Board=3, **bare)) == [-140]
    assert scores(first + game(**bare | {"Dealer": "S"})) == [-140]
    assert scores(first + game(Deal=OTHER_DEAL) + other + game(**bare)) == [-140, None, None]
    assert caplog.text.count("there is no deal. The record is left out.") == 3


def test_a_broadcast_fills_in_the_room_that_it_does_not_show():
    text = f"{TITLE}rs|2SE+1,2SE-2,,|\nqx|o1|{LIN_DEAL}"
    assert scores(text) == scores(f"{text}\nqx|c1|{LIN_MOVES}") == [-140, 100]


def test_lin_without_a_vulnerability_has_that_of_its_board():
    def vulnerable(board):
        return records(f"{LIN_DEAL}ah|Board {board}|")[0].vulnerable

    assert [*map(vulnerable, (1, 5, 9, 13, 17))] == [0, 1, 2, 3, 0]
    assert vulnerable(2) is None  # East would deal it.


def test_links_by_seats():
    hands = "s=sahj862dj942caq93&w=sj762hat975dq5c65&n=s9h43dkt763ckj742"
    link = f"https://example.com/handviewer.html?{hands}&d=n&v=e&b=9&nn=North%20One"
    text = f"{link}&a=p1s!(5+%20cards)p2sppp{{hi}}&p=cac5c2c8&c=9\n{link}&a=-3nxw&c=8\n"
    one, two = records(text, ".txt")
    assert (one.deal, one.names[0], len(one.play)) == (Deal(DEAL), "North One", 4)
    assert (one.notes, one.comments, one.score) == ({2: "Alert. 5+ cards"}, ["hi"], -140)
    assert (two.auction, two.declarer, two.score) == (b"", 3, 200)


@pytest.mark.parametrize(
    "line",
    [
        "{link}&a=p1s(5 cards)p2sppp&c=9&sn=Al Smith&nn=Bo Jones",
        "Look at {link}&sn=Al Smith&nn=Bo Jones&a=p1s(5 cards)p2sppp&c=9. It went well.",
        "See ({link}&sn=Al Smith&nn=Bo Jones&c=9&a=p1s(5 cards)p2sppp), and the rest.",
        "[Here](https://example.com/v?lin=pn|Al Smith,,Bo Jones,|{lin}mc|9|).",
    ],
)
def test_a_link_may_hold_spaces_and_end_in_a_sentence(line, caplog):
    link = "https://example.com/v?s=sahj862dj942caq93&w=sj762hat975dq5c65&n=s9h43dkt763ckj742&v=-"
    lin = f"{LIN_DEAL}sv|o|mb|p|mb|1S|an|5 cards|mb|p|mb|2S|mb|p|mb|p|mb|p|"
    [one] = records(line.format(link=link, lin=lin), ".txt")
    assert (one.names[::2], one.notes, one.score) == (
        ("Bo Jones", "Al Smith"),
        {2: "5 cards"},
        -140,
    )
    assert not caplog.messages


def test_a_guessed_team_match_and_an_unread_file_are_told_of(caplog):
    caplog.set_level(logging.INFO, "trickwise")
    two = LIN + LIN.replace("s,w,n,e", "a,b,c,d")
    imported(saved(two, ".lin"), saved("hello", ".txt"))
    assert "No teams or rooms are named on 1 board" in caplog.text
    assert "Not read: 1 file." in caplog.text
    caplog.clear()
    exported(imported(room("Open") + room("Closed")), "lin")
    assert "No teams or rooms" not in caplog.text
    assert "teams' names are not written for 2 tables" in caplog.text


def test_the_summary_says_why_records_have_no_score(caplog):
    caplog.set_level(logging.INFO, "trickwise")
    lacking = [{}, {}, MADE | {"Result": None}, MADE | {"Vulnerable": None}, {"Contract": "2S"}]
    imported("".join(game(**tags) for tags in lacking) + game('[Auction "N"]\n1S *\n'))
    assert (
        "Not scored: 2 not played, 1 with no final result, 1 with no declarer, "
        "1 with an unfinished auction, 1 with no vulnerability."
    ) in caplog.text


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        (game('[Auction "E"]\n1C AC\n[Play "S"]\nXX\n', Contract="9Z", Result="?!"), ".pbn"),
        (game('[Contract "4S\n'), ".txt"),
        (LIN.replace("mb|2S", "mb|2Z").replace("pc|CA", "pc|HK"), ".txt"),
        (f"n {NORTH} e {EAST} s {SOUTH} w {WEST} \n", ".txt"),
        (f"w {WEST} n {NORTH} e {EAST} s {SOUTH}\r\n", ".out"),
        (f"{WEST} {NORTH} {EAST} {SOUTH}:55553333777766664444\n", ".gib"),
        (f"# A comment\n{DEAL}\n", ""),
    ],
)
def test_given_deals_need_only_the_cards_the_dealer_and_the_vulnerability(text, suffix, caplog):
    assert [Deal(each.deal) for each in deals_in(saved(text, suffix))] == [Deal(DEAL)]
    assert not caplog.messages


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("RBN", f"B 2\nH W:{WEST}:{NORTH}:{EAST}:\n"),
        ("BRI", "01" * 39 + " " * 10 + "\0" * 40),
        ("DUP", "01" * 39 + "\x06AK\x03"),
        ("DGE", "\x06AKQ\x03T9\x04432\x05" + "\0" * 60),
        ("DLM", "[DOCUMENT]\r\nStatus=Show\r\n"),
    ],
)
def test_a_format_that_we_do_not_read_is_refused_by_its_name(name, content, caplog):
    for path in (saved(content, ".txt"), saved("?", f".{name}")):
        with pytest.raises(trickwise.UsageError, match=f"is in the {name} format"):
            trickwise.match("bbs", "basic", deals=path, workers=0)
        with pytest.raises(trickwise.TrickwiseError):
            trickwise.import_files(path, out="out")
        assert f"{path} is in the {name} format" in caplog.text


def test_a_hand_record_without_names_does_not_take_the_last_ones():
    nameless = LIN.replace("pn|s,w,n,e|", "")
    assert [each.names for each in records(LIN + nameless, ".lin")] == [tuple("nesw"), (None,) * 4]
    series = f"pn|s,w,n,e|qx|o1|{nameless}qx|o2|{nameless}"
    assert [each.names for each in records(series, ".lin")] == [tuple("nesw")] * 2


def test_a_game_and_its_row_of_the_score_table_complete_each_other():
    table = """[ScoreTable "Section;Names_NS;Names_EW;Contract;Declarer;Result"]
        A "Ann;Bob" "Cy;Di" 2S E 9
        B "Ed;Flo" "Gus;Hal" 2S E 8
    """
    own, other = records(game(table, Section="A", North="Ann", **MADE | {"Result": "?"}))
    assert (own.names, own.score) == (("Ann", "Cy", "Bob", "Di"), -140)
    assert (other.tags["Section"], other.score) == ("B", -110)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LIN + game(Deal=OTHER_DEAL), "is not LIN"),
        (game() + LIN, "is not PBN"),
        (game(Contract="Pass", Result=9), "passed out, so its result of '9'"),
    ],
)
def test_a_strict_import_refuses_a_deal_or_a_result_that_is_skipped(text, cause, caplog):
    with pytest.raises(trickwise.TrickwiseError, match="strict import wrote nothing"):
        trickwise.import_files(saved(text, ".txt"), out="out", strict=True)
    assert cause in caplog.text


def test_lin_keeps_the_score_of_a_ruling_and_warns_of_its_play(caplog):
    results = imported(game(AUCTION + PLAY, **MADE | {"Result": "^0"}))
    back = imported(exported(results, "lin"))
    assert back.sql("SELECT tricks, ns_score FROM results") == [{"tricks": 0, "ns_score": 400}]
    assert "cannot mark a director's ruling" in caplog.text


def test_a_line_end_in_a_name_starts_no_tag():
    more = "%Trickwise-more North %0A%5BRoom%20%22Closed%22%5D\n"
    [record] = records(exported(imported(game(more, North="Ann")), "pbn").read_text())
    assert (record.names[0], "Room" in record.tags) == ('Ann [Room "Closed"]', False)
