"""What the browser is told of a table. Cards and calls come only from the person's view."""

from typing import Any

from trickwise.core.seats import SEATS
from trickwise.core.text import diagram
from trickwise.core.visibility import arranged, hands_seen, moves_seen, result_text
from trickwise.playing.sitting import Sitting


def scene(sitting: Sitting, *, open_cards: bool) -> dict[str, Any]:
    game, table, person = sitting.game, sitting.table, sitting.person
    view: Any = table.view(person)
    hands = hands_seen(game, table, None if open_cards else person)
    phase = None if table.is_over else game.phases[table.phase]
    scores = sitting.running_score
    return {
        "game": game.name,
        "pack": game.display.pattern,
        "display": game.display._asdict() | {"held_first": None},
        "is_long_game": table.rulebook.max_hands > 1,
        "you": person,
        "adviser": sitting.adviser.name,
        "board": table.board,
        "heading": diagram.heading(game, table),
        "seats": {
            seat: {
                "name": sitting.names[seat],
                # A hand that may not be looked at yet is empty in the view, and stays face down.
                "hand": arranged(game, hands.get(seat, game.hand(())), view)
                or len(table.hands[seat]),
                "tricks": view.tricks_won[seat],
                "score": scores[seat],
            }
            for seat in SEATS
        },
        "declarer": None if phase == "bid" else getattr(view, "declarer", None),
        "phase": phase,
        "turn": None if table.is_over else table.view().seat,
        "legal": list(table.legal) if sitting.is_my_turn else [],
        "moves": [
            {"seat": seat, "phase": method, "action": action}
            for seat, method, action in moves_seen(game, table, person)
        ],
        "assigned": table.assigned,
        "latest_robot_move": sitting.latest_robot_move(),
        "tricks": [
            {"plays": trick.plays, "winner": trick.winner if len(trick) == 4 else None}
            for trick in (*view.tricks, view.trick)
            if len(trick)
        ],
        "progress": "" if table.is_over else game.progress(view),
        "result": result_text(game, table),
        "plays_on": table.plays_on,
        "can_undo": sitting.can_undo,
        "can_assign": game.assigning is not None,
    }
