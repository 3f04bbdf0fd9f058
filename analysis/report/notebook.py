"""How verdicts, leaderboards, boards and cards look in a notebook. The drawing is the report's."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from trickwise.analysis.database.dataset import Dataset, Row
from trickwise.analysis.matches.head_to_head import pairing_is
from trickwise.analysis.matches.why import Why
from trickwise.analysis.report import charts
from trickwise.analysis.report.replays import scenes_of
from trickwise.analysis.report.writing import templates
from trickwise.analysis.stats.ratings import Ranking
from trickwise.analysis.stats.verdict import MatchResult, decimals
from trickwise.core.game import Game, game_with
from trickwise.core.python_games.pack import pattern_of
from trickwise.core.seats import SEATS, Seat
from trickwise.core.table import TableState
from trickwise.core.visibility import arranged, calls_heard, hands_seen, result_text
from trickwise.tournament.store.stored_tables import StoredTable

MOST_ROWS, MOST_PAIRINGS = 30, 3


@cache
def _parts() -> Any:
    return templates().get_template("notebook.html").module


def of_match(match: MatchResult) -> str:
    return str(_parts().match(match, charts.margin(match)))


def of_leaderboard(rows: Sequence[Ranking], unit: str) -> str:
    spans = [row.high - row.low for row in rows if row.high is not None and row.low is not None]
    places = decimals(max(spans, default=0) / 2)
    chart = rows and charts.leaderboard(rows, unit, places, wide=True)
    return str(_parts().leaderboard(rows, unit, places, chart))


def of_why(why: Why) -> str:
    tables = {"By cause": why.causes, "Where they bid otherwise": why.directions}
    tables["The biggest losses"] = why.losses
    if why.key is not None:
        tables = {f"By the {why.key} noted where the tables parted": why.values}
    elif why.cause is not None:
        columns = "board", "margin", "contract", "direction", "robot_action", "opponent_action"
        tables = {why.cause: [{key: row[key] for key in columns} for row in why.boards]}
    return str(_parts().why(why.match, tables, MOST_ROWS))


def of_board(dataset: Dataset, tables: Sequence[StoredTable]) -> str:
    """The report's viewer, for each of a board's first few pairings."""
    frames = []
    for pairing in [*dict.fromkeys(table.pairing for table in tables)][:MOST_PAIRINGS]:
        query = f"FROM partings WHERE board = {tables[0].board} AND {pairing_is(*pairing)}"
        own = [table for table in tables if table.pairing == pairing]
        board = scenes_of(own, dataset.query(query), pairing)
        replays = {"pack": dataset.game.display.pattern, "groups": [[board]]}
        frames.append(_frame("viewer", replays, 1000, "viewer.js"))
    return "".join(frames)


def of_view(view: Any) -> str:
    game = game_with(type(view.rules))
    legal = f"Legal: {', '.join(view.legal)}" if view.legal else ""
    return _table_in(game, view, game.faced(view), (), view.seat, legal)


def of_table(game: Game, table: TableState, names: Sequence[str]) -> str:
    view: Any = table.view(table.to_act or Seat.NORTH)
    hands = hands_seen(game, table, None)
    return _table_in(game, view, hands, names, Seat.SOUTH, result_text(game, table, game.spell))


def of_hand(hand: Any) -> str:
    return _frame("hand", {"pack": pattern_of([*hand]), "hand": _suits(hand)}, 110)


def of_deal(deal: Any) -> str:
    seats = {seat: {"hand": _suits(deal[seat])} for seat in SEATS}
    drawing = {"pack": pattern_of([*deal[Seat.NORTH]]), "seats": seats}
    return _frame("table", {"table": drawing, "lines": [f"Dealer {deal.dealer}."]}, 470)


def _suits(hand: Any) -> list[list[str]]:
    cards = [*hand][::-1]
    suits = dict.fromkeys(card.suit for card in cards)
    return [[card for card in cards if card.suit == suit] for suit in suits]


def _table_in(
    game: Game, view: Any, hands: Mapping[Seat, Any], names: Sequence[str], bottom: Seat, last: str
) -> str:
    calls, roles = calls_heard(game, view), game.display.roles(view)
    seats = {
        seat: {
            "hand": arranged(game, hands[seat], view) if seat in hands else 0,
            "name": names[seat.code] if names else None,
            "call": dict(calls).get(seat),
            "note": roles.get(seat) if view.played else None,
        }
        for seat in game.seats(view.rules)
    }
    trick = view.trick if view.trick.plays or not view.tricks else view.tricks[-1]
    drawing: Row = {"pack": game.display.pattern, "seats": seats, "bottom": bottom}
    drawing["turn"] = view.seat if view.legal else None
    if trick.plays:
        drawing["trick"] = {"plays": trick.plays, "winner": trick.is_over and trick.winner}
    auction = ", ".join(f"{seat} {call}" for seat, call in calls)
    facts = f"{game.situation(view, game.spell)}. {game.progress(view, game.spell)}"
    return _frame("table", {"table": drawing, "lines": [facts, auction, last]}, 540)


def _frame(kind: str, data: Row, height: int, *scripts: str) -> str:
    """A page of its own, so that its styles and the notebook's leave each other alone."""
    own, shared = files("trickwise.analysis.report"), files("trickwise.analysis.static")
    style = "\n".join(
        path.read_text("utf-8") for path in (shared / "cards.css", own / "report.css")
    )
    paths = shared / "cards.js", *(own / name for name in (*scripts, "notebook.js"))
    script = "\n".join(path.read_text("utf-8") for path in paths)
    return str(_parts().frame(str(_parts().page(kind, data, style, script)), height))
