"""Reading the bidding tables."""

import pytest

from trickwise.core.errors import NotationError
from trickwise.robots.bridge.sayc.notation import UNLIMITED, Condition, read_tables


def test_a_row_is_read_column_by_column():
    text = "# Raises.\nwhen last bid 1M\n++M | not ours | hcp 6-9, fit M 9+ | Raise [forcing]"
    [section] = read_tables([("mine.bids", text)])
    [row] = section.rows
    assert section.situation[0].calls == {"1H", "1S"}
    assert (row.level, row.strain, row.text, row.tags) == ("++", "M", "Raise", ["forcing"])
    assert [(test.fact, test.negated) for test in row.situation] == [("ours", True)]
    assert row.hand == [
        Condition("hcp", "", "", 6, 9),
        Condition("length", "M", "we", 9, UNLIMITED),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1C | hcp 12+ | Opening", "four columns"),
        ("8C | | | Opening", "cannot read the call"),
        ("1C | | |", "cannot read the meaning"),
        ("1C | sunny | | Opening", "'sunny' as a situation"),
        ("1C | | pretty | Opening", "'pretty' as a condition"),
        ("1C | | hcp 15-12 | Opening", "not a range"),
        ("1M | | m 4+ | Opening", "only one of"),
        ("when unbid x", "belong in a row"),
    ],
)
def test_a_mistake_is_reported_with_its_place(line, message):
    with pytest.raises(NotationError, match=rf"mine\.bids, line 2: .*{message}"):
        read_tables([("mine.bids", f"when ours\n{line}")])


def test_a_row_needs_a_heading():
    with pytest.raises(NotationError, match="needs a 'when' line"):
        read_tables([("mine.bids", "Pass | | | Nothing")])


def test_a_misspelt_tag_is_noticed():
    with pytest.raises(NotationError, match="no row is tagged staymen"):
        read_tables([("mine.bids", "when partner said staymen\n2C | | | Asks [stayman]")])
