"""Position records, as they come back from mail and from editors."""

import re
import textwrap
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trickwise import Table, UsageError
from trickwise.core.game import COMPILED_GAMES
from trickwise.core.positions.record import read_record, write_record

COMMENT = 'Why; "this" > that? End of position. Ünter =3D ='


def record(game="spades"):
    rules = {"jokers": True, "blind_nil_gap": 0} if game == "spades" else {}
    table = Table(game, seed="a seed; 100% = odd", rules=rules)
    table.seat("NESW", "heuristic" if game != "bridge" else "sayc")
    table.start_board(2)
    for _ in range(130 if game == "spades" else 3):
        table.step()
    return table.position(COMMENT)


def quoted_twice(text):
    once = textwrap.fill(textwrap.indent(text, "> "), 31, break_on_hyphens=False)
    return f"On Monday you wrote:\r\n{textwrap.indent(once, '>')}\r\nRegards"


@pytest.mark.parametrize("game", COMPILED_GAMES)
@pytest.mark.parametrize(
    "mangle",
    [
        quoted_twice,
        lambda text: " ".join(text.split()),
        lambda text: f"Title\n=====\n{text}\n=3D",
        lambda text: f"Subject: Trickwise position from today=\n\n{text}",
        lambda text: text.replace(" ", "\xa0"),
    ],
)
def test_a_record_survives_the_mail(game, mangle):
    text = record(game)
    position = read_record(mangle(text))
    assert write_record(position) == text
    assert (position.comment, position.seed) == (COMMENT, "a seed; 100% = odd")


def test_a_seed_can_stand_for_the_deal():
    table = Table(seed="s")
    table.start_board(7)
    position = read_record("Trickwise position 1; seed: s; board: 7; End of position.")
    assert position.table().view() == table.view()


@pytest.mark.parametrize(
    ("was", "now", "message"),
    [
        ("position 1", "position 2", "later Trickwise"),
        ("End of position.", "", "no whole record"),
        ("bags:", "bagz:", "Did you mean 'bags'"),
        ("actions: ", "actions: SA, ", "action 1"),
        ("jokers=true", "jokers=off", "jokers"),
        ("hand: ", "hand: 999", "no hand 999"),
        ("board: 2", "board: two", "board: 'two'"),
        ("deal: ", "deal: X", "deal: .* is not a Seat"),
        ("actions: ", "assigned: 1; actions: ", "cannot be assigned in spades"),
        ("actions: ", "assigned: 99; actions: ", "assigned: '99' is not a whole number from 0"),
    ],
)
def test_a_bad_record_names_its_flaw(was, now, message):
    with pytest.raises(UsageError, match=message):
        read_record(record().replace(was, now))


def test_a_first_hands_score_is_refused_rather_than_dropped():
    with pytest.raises(UsageError, match="score: a first hand"):
        read_record("Trickwise position 1; game: spades; seed: s; score: 9 0 9 0; End of position.")


@pytest.mark.parametrize("minus", ["\N{MINUS SIGN}", "\N{EN DASH}"])
def test_a_word_processors_minus_is_a_minus(minus):
    text = re.sub(r"score: [^;]*", "score: -30 40 -30 40", record())
    position = read_record(text.replace("-30", f"{minus}30"))
    assert "score: -30 40 -30 40" in write_record(position)


def test_the_highest_board_is_read_back():
    table = Table(seed="s")
    table.start_board(2**32 - 1)
    assert Table.from_position(table.position()).board == table.board


def test_a_megabyte_of_near_misses_is_refused_at_once():
    with pytest.raises(UsageError, match="no whole record"):
        read_record("Trickwise position 1; " * 45_000)


@given(st.integers(0, 600), st.integers(0, 9), st.text('0123456789-;:, =%SNA"\\', max_size=12))
def test_an_edited_record_is_read_or_refused(at, cut, insert):
    text = record()
    with suppress(UsageError):
        position = read_record(text[:at] + insert + text[at + cut :])
        assert read_record(write_record(position)).table().view() == position.table().view()


def test_a_record_cannot_start_a_program(caplog):
    text = record("bridge").replace("robots: sayc", "robots: bluechip,command=touch%20x")
    assert "North (sayc+heuristic)" in str(Table.from_position(text))
    assert "stands in" in caplog.text


def test_two_different_records_are_refused_and_a_quoted_copy_is_not():
    with pytest.raises(UsageError, match="more than one position record"):
        read_record(f"{record('bridge')}\n\n{record()}")
    assert read_record(f"{record()}\n{quoted_twice(record())}") == read_record(record())


def test_a_typed_comment_may_hold_a_semicolon():
    text = (
        'Trickwise position 1; seed: s; comment: "odd; board: 7 \\"?"; board: 2; End of position.'
    )
    assert (read_record(text).comment, read_record(text).board) == ('odd; board: 7 "?', 2)
