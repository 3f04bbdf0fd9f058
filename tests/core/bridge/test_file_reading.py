import logging
import os
import random
import threading
from pathlib import Path

import pytest

from support.bridge_files import (
    AUCTION,
    CARDS,
    DEAL,
    HANDS,
    LIN,
    LIN_DEAL,
    LIN_MOVES,
    OTHER_DEAL,
    PLAY,
    game,
    records,
    saved,
)
from trickwise import UsageError
from trickwise.core.bridge.files.deals import deals_in
from trickwise.core.bridge.files.lin_writer import write_lin
from trickwise.core.bridge.files.pbn_writer import write_pbn
from trickwise.core.bridge.files.reading import BridgeFile
from trickwise.core.bridge.files.replay import Replay, plain_hands
from trickwise.core.cards import Card
from trickwise.core.deal import Deal

PLAYED = game(AUCTION + PLAY, Declarer="E", Contract="2S", Result=9, Score="NS -140")


@pytest.fixture(autouse=True)
def warnings_reach_caplog(monkeypatch):
    monkeypatch.setattr(logging.getLogger("trickwise"), "propagate", True)


def test_a_claim_gives_the_tricks_and_the_score():
    for record in (*records(PLAYED), *records(LIN)):
        assert record.deal == Deal(DEAL)
        assert [Card._members[code] for code in record.play] == CARDS
        assert (record.declarer, record.tricks, record.score) == (1, 9, -140)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\r\r\n"),
        ("\n", "  \n\t"),
        ('"]\n[', '"] ['),
        ("[Deal ", "[ DEAL  "),
        ('[Board "1"]', "[Board 1]"),
        ('[Vulnerable "None"]', '[Vul "love"]'),
        ('"None"', '"-"'),
        ('[Dealer "N"]\n', ""),
        ('[Dealer "N"]\n', '[Dealer "North"]\n% a remark\n'),
        (HANDS, HANDS.lower().replace("t", "10")),
        ("J762.AT975.Q5.65", "-"),
        (" J762.AT975.Q5.65", ""),
        ("Pass Pass Pass", "AP"),
        ("Pass Pass Pass", "All pass"),
        ("Pass Pass Pass", "p P PASS pass"),
        ("Pass Pass Pass", "Pass Pass Pass -"),
        ('[Auction "N"]\n', '[Auction "W"]\n- '),
        ("1S Pass 2S", "1♠\tPass\t2 S"),
        ('"2S"', '"2 s E"'),
        ('[Result "9"]', '[Result "+1"]'),
        ('[Result "9"]', '[Result "NS 4"]'),
        ('[Result "9"]', '[Result "EW 9 NS 4"]'),
        ('[Declarer "E"]\n[Contract "2S"]\n[Result "9"]', '[Contract "2SE+1"]'),
        ("NS -140", "140"),
        ("NS -140", "EW +140"),
        ("D2 D5 D3 DA", "D3 DA D2 D5"),
        ("DA\n*", "da - - - -"),
        ("DA\n*", "DA\n* - - -"),
        (
            '"S"]\nCA C5 C2 C8\nC3 C6 CK CT\nD2 D5 D3 DA',
            '"W"]\nC5 C2 C8 CA\nC6 CK CT C3\nD5 D3 DA D2',
        ),
        ('[Declarer "E"]', '[Declarer\n"E"]'),
        ('[Declarer "E"]', '[\nDeclarer\n"E"\n]'),
        ('[Declarer "E"]', '[Declarer ""]\n[Declarer "E"]'),
        ('[Declarer "E"]', '[Declarer "E"]\n[Declarer "?"]\n[Declarer "E"]'),
        ('[Auction "N"]', '[Auction ""]\n[Auction "N"]'),
        ('[Result "9"]', '[Result ""]'),
        ('[Result "9"]\n[Score "NS -140"]', '[Score "140"]'),
        ("NS -140", "NS \N{MINUS SIGN}140"),
    ],
)
def test_pbn_dialects_read_alike(old, new, caplog):
    assert old in PLAYED
    assert records(2 * PLAYED.replace(old, new)) == 2 * records(PLAYED)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("pg||", "pg||\r\n"),
        ("|\n", "\n"),
        ("|\n", "|"),
        (",|", "|"),
        (",|", ",SKQT8543HKQDA8CT8|"),
        ("mb|p|mb|1S|mb|p|", "MB|p1sP|"),
        ("mb|2S|", "mb|3S|ub|1|mb|2S|"),
        ("pc|CA|", "pc|CQ|pc|C5|up|2|pc|ca|"),
        ("mb|p|mb|p|mb|p|", ""),
        ("sv|o|", "sv|0|"),
        ("SAHJ862DJ942CAQ93", "cAQ93dJ942sAhJ862"),
        (LIN, "https://example.com/viewer.html?lin=" + LIN.replace(" ", "%20")),
        (LIN, "See https://example.com/v.html?bbo=y&lin=" + LIN.replace("|\n", "|&c=9 for it\n")),
        (LIN, LIN.replace(" ", "%20")),
        ("pn|s,w,n,e|st||" + LIN_DEAL, LIN_DEAL + "pn|s,w,n,e|"),
        (LIN, "https://example.com/viewer.html?lin=" + LIN.replace("|", "%7C").replace(" ", "+")),
    ],
)
def test_lin_dialects_read_alike(old, new, caplog):
    assert old in LIN
    assert records(2 * LIN.replace(old, new), ".txt") == 2 * records(LIN)
    assert not caplog.messages


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    assert records(game(North="Zoë").encode(encoding))[0].names[0] == "Zoë"
    assert records(LIN.replace(",n,", ",Zoë,").encode(encoding))[0].names[0] == "Zoë"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_from_the_start(encoding):
    text = game() * 1000 + game(North="Zoë")
    assert {each.names[0] for each in records(text.encode(encoding))} == {"Zoë", None}


def test_an_accent_far_down_a_pipe():
    os.mkfifo("pipe.pbn")
    content = (game() * 1000 + game(North="Zoë")).encode("cp1252")
    threading.Thread(target=Path("pipe.pbn").write_bytes, args=[content], daemon=True).start()
    assert list(BridgeFile("pipe.pbn"))[-1].names[0] == "Zoë"


def test_a_file_of_two_encodings_keeps_every_record_and_its_first_accents():
    text = game(North="Zoë").encode() + game().encode() * 1000 + game(North="Zoë").encode("cp1252")
    found = records(text)
    assert (len(found), found[0].names[0], found[-1].names[0]) == (1002, "Zoë", "Zo\ufffd")


@pytest.mark.parametrize(
    ("charset", "site"), [("windows-1250", "Łódź"), ("Shift_JIS", "横浜"), ("cp850", "Málaga")]
)
def test_a_declared_character_set(charset, site):
    text = f"%Content-type: text/x-pbn; charset={charset}\n" + game(Site=site)
    assert records(text.encode(charset))[0].tags["Site"] == site


def test_games_need_no_blank_line_between():
    assert records(3 * (PLAYED.strip() + "\n")) == 3 * records(PLAYED)


def test_games_after_a_flood_of_other_text_are_read():
    assert records("words words\n\n" * 100_000 + 2 * PLAYED) == 2 * records(PLAYED)


def test_inherited_tags():
    found = records(game(Event="Cup", Site="##Club") + game(Event="#", Deal="#") + game())
    assert [(each.tags.get("Event"), each.tags["Site"]) for each in found] == [
        ("Cup", "Club"),
        ("Cup", "Club"),
        (None, "Club"),
    ]


def test_comments_hide_what_they_hold():
    inner = f'see\n\n[Deal "{OTHER_DEAL}"]'
    text = PLAYED.replace("[Dealer", f"{{one}}\n{{{inner}}}[Dealer").replace("1S", "1S {2H} ;3H\n")
    [record] = records(text)
    assert record.comments == ["one", inner, "2H", "3H"]
    record.comments = []
    assert [record] == records(PLAYED)


def test_notes_and_alerts():
    auction = AUCTION.replace("1S", "1S!=1=").replace("2S", "2S $2") + '[Note "1: five"]\n'
    play = PLAY.replace("D2", "D2 =1=") + '[Note "1:count"]\n'
    assert records(game(auction + play))[0].notes == {2: "! five", 4: "?", 18: "count"}
    assert records(LIN.replace("mb|1S|", "mb|1S!|an|five|"))[0].notes == {2: "Alert. five"}


def test_what_is_unknown_stays_unknown():
    [unplayed] = records(game(Declarer="?", Contract="?", Result="?", North="?"))
    assert (unplayed.contract, unplayed.score, unplayed.names[0]) == (None, None, None)
    assert records(LIN_DEAL + "sv|e|pg||")[0].contract is None
    [abandoned] = records(game(AUCTION + PLAY))
    assert (abandoned.declarer, abandoned.tricks, abandoned.score) == (1, None, None)
    [blind] = records(game(AUCTION, Vulnerable=None, Result=9))
    assert (blind.tricks, blind.score) == (9, None)


def test_play_is_kept_up_to_an_unknown_card():
    [record] = records(PLAYED.replace("C6", "-"))
    assert (len(record.play), record.score) == (5, -140)
    assert record.comments == ["Played after a card that is not known: CK CT D2 D5 D3 DA"]


def test_a_summary_after_the_last_game_is_only_a_warning(caplog):
    for text in (game(), game(AUCTION)):
        caplog.clear()
        assert records(text + "Generated 10 hands\nProduced 1 hands\n") == records(text)
        [warning] = caplog.messages
        assert "'Generated 10 hands' is not PBN" in warning


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("C3 C6", "C3 H5", 12, "trick 2: West revokes, playing H5 while holding clubs"),
        ("C3 C6", "C3 CQ", 12, "trick 2: West is to play, and does not hold CQ"),
        ("C3 C6", "CA C6", 12, "trick 2: CA is played a second time"),
        ("C3 C6", "C3 C1", 12, "trick 2: 'C1' is not a card"),
        ("C6 CK", "- HQ", 12, "trick 2: North does not hold HQ"),
        ('Declarer "E"', 'Declarer "W"', 5, "West, but East was the first"),
        ('Contract "2S"', 'Contract "2SX"', 6, "given as 2SX, but the auction ends in 2S"),
        ('Contract "2S"', 'Contract "8S"', 6, "'8S' is not a Contract"),
        ("Pass 2S", "Pass 1H", 9, "West may not make call 4, 1H"),
        ("Pass Pass Pass", "Pass Pass Pass X", 9, "X comes after the auction's end"),
        ('Result "9"', 'Result "12"', 7, "12 tricks, but declarer has 1 after trick 3"),
        ('Result "9"', 'Result "14"', 7, "'14' is not a result"),
        ("NS -140", "NS 140", 8, "given as 'NS 140', not NS -140"),
        ('Dealer "N"', 'Dealer "E"', 2, "East deals, but North calls first"),
        ("N:9.43", "N:.43", 4, "North has 12 cards"),
        ("N:9.43", "N:A.43", 4, "dealt twice: SA"),
        (HANDS, "9.43.KT763.KJ742 - - -", 4, "3 of the hands are not given"),
        ('"None"', '"Some"', 3, "'Some' is not a Vulnerability"),
        ('"2S"]', '"2S', 6, "is not a whole tag"),
        ('Play "S"', 'Play S"', 12, "is not a whole tag"),
        ("NS -140", "x" * 30_000, 8, "more than 20,000 characters"),
        ("*\n", "C2 C3\n" * 200_000, None, "more than 1,000,000 characters"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unsound_record_is_reported_and_the_rest_kept(old, new, line, cause, caplog):
    after = game("{fine}\n", Board=2, Deal=OTHER_DEAL)
    assert records(PLAYED.replace(old, new) + after) == records(after)
    [warning] = caplog.messages
    assert cause in warning
    assert f".pbn:{line}: board 1: " in warning or line is None


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("pc|C6", "pc|H5", "trick 2: West revokes"),
        ("mb|2S", "mb|2Z", "call 4: '2Z' is not a call"),
        ("mc|9", "mc|0", "declarer has 1 after trick 3"),
        ("md|3", "md|", "must begin with its dealer"),
        ("SAHJ", "SAKHJ", "South has 14 cards"),
    ],
)
def test_an_unsound_lin_record(old, new, cause, caplog):
    assert len(records(LIN + LIN.replace(old, new) + LIN, ".lin")) == 2
    [warning] = caplog.messages
    assert ".lin:2: board 7: " in warning
    assert cause in warning


def test_a_broadcast_takes_names_by_room_and_results_from_its_list(caplog):
    text = "vg|Cup,Final,I,7,7,Reds,0,Blues,0|\nrs|2SE+1,4SEx-1|\npn|a,b,c,d,e,f,g,h|pg||\n"
    text += f"qx|o7|{LIN_DEAL}sv|o|{LIN_MOVES}pg||\nqx|c7|{LIN_DEAL}sv|o|pg||\n"
    assert [(each.names, each.score, each.tags["Room"]) for each in records(text)] == [
        (("c", "d", "a", "b"), -140, "Open"),
        (("g", "h", "e", "f"), 100, "Closed"),
    ]
    assert records(text.replace("pg||\nqx|c7", "mc|8|\nqx|c7")) == records(text)
    assert "8 tricks are claimed, but the list of results has 9" in caplog.text


def test_each_deal_of_a_file_comes_once(caplog):
    turned = game(Board=9, Dealer="E", Vulnerable="EW", Deal=f"E:{HANDS}")
    other = game(Dealer="S", Deal=OTHER_DEAL, Vulnerable=None)
    path = saved(game(Vulnerable="NS") + game(Deal="N:AK") + other + turned)
    assert [each[1:3] for each in deals_in(path)] == [
        (Deal(DEAL), 1),
        (Deal(OTHER_DEAL, "S"), None),
    ]
    assert ":9: board 1" in caplog.text
    for path, cause in ((saved("hello"), "holds no deal"), ("absent.pbn", "cannot read")):
        with pytest.raises(UsageError, match=cause):
            list(deals_in(path))


def mutated(text, rng):
    pieces = [*'[]{}";|\\%#*-+=!?$^:,. \n\n\0é', "AP", "=1=", "md|", "qx|c1|", "SB", "XX", "7NT"]
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randrange(len(text)), rng.randrange(len(text))
        new = rng.choice([rng.choice(pieces), rng.choice(pieces), "", text[other : other + 12]])
        text = text[:at] + new + text[at + rng.choice([0, 0, 1, 2, 9]) :]
    return text


def fuzz(seed, rounds):
    """Damaged files never raise, and what is read from them survives being written."""
    rng, kept = random.Random(seed), 0
    noted = PLAYED.replace("1S", "1S =1=").replace("[Play", '[Note "1:x"]\n{c}\n[Play')
    noted = '[Event "##e"]\n[North "n"]\n[ScoreTable "a;b\\2R"]\n1 "x y"\n' + noted
    heading = "vg|a,b,I,7,7,c,0,d,0|\nrs|2SE+1,|\nqx|o7|nt|hi|"
    samples = [noted, heading + LIN.replace("1S|", "1S!|an|x|")]
    for _ in range(rounds):
        text = "".join(mutated(sample, rng) for sample in [rng.choice(samples)] * 5)
        found = records(text)
        kept += len(found)
        assert records("".join(map(write_pbn, found))) == found, text
        assert len(records("".join(map(write_lin, found)))) == len(found), text
    return kept


@pytest.mark.long_run
def test_fuzzed_files():
    assert fuzz(1, 600) > 300


def test_the_compiled_replay_takes_any_bytes():
    rng, replay = random.Random(2), Replay()
    for _ in range(3000):
        replay.call(rng.randbytes(3))
        replay.play(rng.randbytes(rng.randrange(70)), True)
        replay.start(plain_hands(HANDS), rng.randrange(-9, 9))
        assert replay.call(bytes([rng.randrange(3, 38), 0, 0, 0, 0])) == 4
        cards = bytes(rng.randrange(70) for _ in range(rng.randrange(9)))
        assert set(replay.play(cards, rng.random() < 0.5)[0]) <= set(cards)
        assert plain_hands("".join(rng.choices("AKQ2. ♠\U0010ffff", k=67))) is None
    with pytest.raises(ValueError, match="not a deal"):
        replay.start((1, 2, 3, 4), 0)
