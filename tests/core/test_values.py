"""Seats, suits, cards, calls, contracts and deals, as a robot's author meets them."""

import copy
import pickle

import pytest

from support.tables import GERMAN_PACK, JOKER_PACK, boards, new_table
from trickwise.core.errors import NotationError
from trickwise.robots import (
    Call,
    Card,
    Contract,
    Deal,
    GermanCard,
    GermanHand,
    GermanRank,
    GermanSuit,
    Hand,
    Rank,
    SchafkopfCall,
    Seat,
    SpadesCall,
    Strain,
    Suit,
    Vulnerability,
)

PBN = "E:AKQ32.K4.J98.762 J54.AQJ.T76.AKQJ T98.T987.AKQ.T98 76.6532.5432.543"
# A kind of value, how it prints, and other ways to write it.
SPELLINGS = [
    (Seat, "N", ["n", "North", " NORTH "]),
    (Suit, "H", ["h", "♥", "♥\ufe0f", "♡", "hearts", "Heart"]),
    (Rank, "T", ["t", "10", "ten"]),
    (Strain, "NT", ["N", "nt", "no trump", "No Trumps"]),
    (Vulnerability, "None", ["-", "love", "none"]),
    (Vulnerability, "All", ["Both", "ALL"]),
    (Vulnerability, "NS", ["N/S", "n-s"]),
    (Card, "HT", ["H10", "10h", "TH", "♥10", "ht"]),
    (Card, "SB", ["sb"]),
    (Call, "1NT", ["1N", "1n", "1 NT", "1 notrump"]),
    (Call, "2S", ["2♠", "2 spades"]),
    (Call, "Pass", ["P", "pass", "No bid"]),
    (Call, "X", ["x", "Dbl", "double"]),
    (Call, "XX", ["Rdbl", "redouble"]),
    (Contract, "3NT", ["3N"]),
    (Contract, "4HX", ["4hx", "4♥*", "4 H X"]),
    (Contract, "7NTXX", ["7NXX", "7NT**"]),
    (SpadesCall, "Nil", [0, "0", "nil"]),
    (SpadesCall, "13", [13]),
    (SpadesCall, "Blind Nil", ["blind nil", True]),
    (GermanSuit, "E", ["Eichel"]),
    (GermanRank, "K", ["König", "koenig"]),
    (GermanCard, "GT", ["G10", "gt"]),
    (SchafkopfCall, "Sauspiel G", ["sauspiel gras"]),
    (SchafkopfCall, "Solo H Tout", ["Solo Herz Tout"]),
    (Hand, "AKT.4..", ["AK10.4.-.-", "SA SK S10 H4", "♠AKT ♥4", "AKT 4 - -", "S:AKT H:4"]),
    (Hand, "...", ["", []]),
    (Hand, "BLA...", [["SA", "SB", "SL"]]),
    (GermanHand, "EO SO GU EA HT", ["HT, EA, GU, SO, EO", ["h10", "ea", "gu", "so", "eo"]]),
    (Deal, PBN, [PBN.lower(), PBN.replace("T", "10")]),
]
VALUES = [kind(text) for kind, text, _ in SPELLINGS]
INVALID = {
    Seat: ["", "X", 4],
    Suit: ["NT", "E"],
    Rank: ["1", "11"],
    Card: ["S1", "HB", "EO", "S", "SAK", Call("2S"), GermanCard("HA")],
    Call: ["0C", "8NT", "1", "XXX", "1NTX", Card("S2")],
    Contract: ["Pass", "X", "8C", "3NTXXX"],
    SpadesCall: [14, -1, "14", 2.5, 10**30],
    GermanCard: ["E6", "CA", "HQ", Card("HA")],
    SchafkopfCall: ["Sauspiel H", "Wenz E", "Sauspiel G Tout"],
    Hand: ["AA...", "SA SA", "AK.Q", "A.K.Q.J.T", "AKZ...", "." * 2000, ["SA", 3], Suit.SPADES],
    GermanHand: ["EO EO", "SA CA"],
    Deal: [
        "",
        PBN[:-1],
        PBN[:-1] + "2",
        "X" + PBN[1:],
        PBN + " ...",
        PBN.replace("AKQ32", "BKQ32"),
    ],
}


@pytest.mark.parametrize(("kind", "text", "others"), SPELLINGS)
def test_values_read_and_print_as_players_write_them(kind, text, others):
    for written in (text, *others, kind(text)):
        value = kind(written)
        assert (type(value), value, str(value), f"{value}") == (kind, kind(text), text, text)


@pytest.mark.parametrize("kind", INVALID)
def test_an_invalid_value_cannot_be_built(kind):
    for written in (*INVALID[kind], None, object(), b"SA"):
        with pytest.raises(NotationError):
            kind(written)


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_values_survive_pickle_copy_and_repr(value):
    twins = [pickle.loads(pickle.dumps(value, protocol)) for protocol in (2, 5)]
    for twin in (*twins, copy.copy(value), copy.deepcopy(value), eval(repr(value))):
        assert (type(twin), twin, hash(twin)) == (type(value), value, hash(value))


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_values_cannot_be_changed(value):
    for name in ("code", "suit", "level", "mask", "hands", "dealer", "anything"):
        with pytest.raises(AttributeError):
            setattr(value, name, 1)
        with pytest.raises(AttributeError):
            delattr(value, name)


def test_values_work_in_match_statements():
    def describe(value):
        match value:
            case Seat.NORTH | "Pass":
                return "by name"
            case Card(Suit.SPADES, rank):
                return f"spade {rank}"
            case Call(level, Strain.NOTRUMP):
                return f"notrump {level}"
            case Contract(_, "H", doubled):
                return f"hearts {doubled}"
            case SpadesCall(tricks, is_nil=False):
                return f"{tricks} tricks"
            case GermanCard(suit, GermanRank.OBER):
                return f"Ober {suit}"
            case SchafkopfCall("Solo", suit, True):
                return f"Tout {suit}"
            case Hand([], [heart], _, _):
                return f"bare {heart}"
            case Deal([north, *_], Seat.EAST):
                return f"{north.hcp} HCP"
        return None

    described = {
        Seat("N"): "by name",
        Call("P"): "by name",
        Card("SQ"): "spade Q",
        Call("3N"): "notrump 3",
        Contract("4HXX"): "hearts 2",
        SpadesCall(4): "4 tricks",
        GermanCard("GO"): "Ober G",
        SchafkopfCall("Solo E Tout"): "Tout E",
        Hand(".K.A2."): "bare HK",
        Deal(PBN): "0 HCP",
    }
    assert {value: describe(value) for value in described} == described
    assert not any(map(describe, [Card("HQ"), Call("3S"), SpadesCall(0), Hand("A.K..")]))


@pytest.mark.parametrize(
    ("kind", "rising"),
    [
        (Rank, "2 9 T J Q K A"),
        (Strain, "C D H S NT"),
        (Call, "Pass 1C 1S 1NT 2C"),
        (Card, "C2 CT CA D2 SA SB"),
        (SpadesCall, "Nil 2 10 13"),
    ],
)
def test_values_sort_by_the_game_rather_than_the_alphabet(kind, rising):
    assert sorted(map(kind, reversed(rising.split()))) == rising.split()


def test_seats_know_their_neighbours_and_index_lists():
    assert (Seat.WEST.left, Seat.WEST.opposite, Seat.WEST.right) == ("N", "E", "S")
    assert [10, 11, 12, 13][Seat.SOUTH] == 12


def test_a_deals_text_runs_clockwise_from_its_dealer():
    deal = Deal(PBN)
    assert (deal.dealer, deal["E"], deal["N"].hcp) == ("E", Hand("AKQ32.K4.J98.762"), 0)
    assert Deal(PBN, dealer="S").hands == deal.hands
    assert Deal(deal.hands).dealer == "N"


@pytest.mark.parametrize(
    ("game", "rules"), [("bridge", {}), ("spades", {"jokers": True}), ("schafkopf", {})]
)
def test_any_packs_deal_reads_back_from_text_or_lists(game, rules):
    table = new_table(game, **rules)
    for _ in boards(table, 25):
        deal = table.deal
        assert Deal(str(deal)) == pickle.loads(pickle.dumps(deal)) == deal
        assert Deal(map(str, deal), deal.dealer) == deal
        assert Deal([map(str, hand) for hand in deal], deal.dealer) == deal


def test_every_card_reads_back_from_its_parts():
    for card in (*JOKER_PACK, *GERMAN_PACK):
        assert type(card)(card.suit + card.rank) is card
