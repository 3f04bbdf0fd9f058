"""Reading the bidding tables."""

import pytest

from trickwise.core.errors import NotationError
from trickwise.robots.bridge.sayc.notation import UNLIMITED, Condition, read_tables
from trickwise.robots.bridge.sayc.robot import SAYC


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
        ("when last bid 3S-3C", "runs downwards"),
        ("2C | partner said staymen | | Asks [stayman]", "no row is tagged staymen"),
        ("when unbid x", "belong in a row"),
    ],
)
def test_a_mistake_is_reported_with_its_place(line, message):
    with pytest.raises(NotationError, match=rf"mine\.bids, line 2: .*{message}"):
        read_tables([("mine.bids", f"when ours\n{line}")])


def test_a_row_needs_a_heading():
    with pytest.raises(NotationError, match="needs a 'when' line"):
        read_tables([("mine.bids", "Pass | | | Nothing")])


def test_the_last_of_64_tags_works(tmp_path):
    rows = [f"7NT | | hcp 38+ | Never [{'a' * size}]" for size in range(1, 61)]
    text = "\n".join(
        ["when my bids 0", *rows, "2C | partner said last | | Answer", "1C | | | Opening [last]"]
    )
    (tmp_path / "mine.bids").write_text(text)
    assert SAYC(tables=tmp_path).explain(["1C", "Pass", "2C"]).text == "Answer"
