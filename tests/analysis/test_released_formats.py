"""Folders that a release stored open, whole, and their views keep their columns and rows.

Never remake a released fixture. A new format gets a new folder beside it.
"""

import json
from hashlib import sha256
from pathlib import Path

import pytest

import trickwise
from trickwise.core.game import GAME_NAMES
from trickwise.tournament.encoding import FORMAT

FIXTURES = Path(__file__).parents[1] / "fixtures"
FOLDERS = sorted(path.parent for path in FIXTURES.glob("format-*/*/manifest.json"))


def summary(results, view, columns):
    """The number of rows, and a hash of them."""
    listed = ", ".join(f'"{column}"' for column in columns.split())
    rows = sorted(
        repr([round(value, 6) + 0.0 if type(value) is float else value for value in row.values()])
        for row in results.sql(f"SELECT {listed} FROM {view}")
    )
    return f"{len(rows)} {sha256(repr(rows).encode()).hexdigest()[:12]}"


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: str(path.relative_to(FIXTURES)))
def test_every_view_gives_what_it_gave(folder, caplog):
    results = trickwise.Results(folder)
    released = json.loads(folder.with_suffix(".json").read_text())
    for view, (columns, expected) in released.items():
        assert summary(results, view, columns) == expected, view
    assert "Board 1" in results.show(1)
    assert not caplog.text


def test_every_format_has_fixtures():
    numbers = {json.loads((folder / "manifest.json").read_text())["format"] for folder in FOLDERS}
    assert numbers == set(range(1, FORMAT + 1))


@pytest.mark.parametrize("game", GAME_NAMES)
def test_a_stored_seed_still_gives_its_rows(game):
    stored = trickwise.Results(FIXTURES / "format-1" / game)
    fresh = trickwise.run(
        stored.robots, game=game, rules=stored.rules, seed=stored.seed, boards=8, workers=0
    )
    assert stored.sql("FROM results ORDER BY ALL") == fresh.sql("FROM results ORDER BY ALL") != []
