"""What the browser is told of a table. Cards and calls come only from the person's view."""

from typing import Any

from trickwise.core.seats import SEATS
from trickwise.core.text import diagram
from trickwise.core.visibility import arranged, hands_seen, moves_seen, result_text, score_lines
from trickwise.table.browser.menu import rules_in_force
from trickwise.table.play_session import PlaySession


def page_state(session: PlaySession, *, open_cards: bool) -> dict[str, Any]:
    game, table, person = session.game, session.table, session.person
    view: Any = table.view(person)
    hands = hands_seen(game, table, None if open_cards else person)
    phase = None if table.is_over else game.phases[table.phase]
    scores, rules = session.running_score, table.rulebook.rules
    roles = {} if phase == "bid" else game.display.roles(view)
    carried = game.carried and getattr(table.view(SEATS[0]), game.carried)
    legal = list(table.legal) if session.is_my_turn else []
    return {
        "game": game.name,
        "pack": game.display.pattern,
        "display": {
            key: each for key, each in game.display._asdict().items() if not callable(each)
        },
        "has_partners": game.has_partners(rules),
        "rules": rules_in_force(rules),
        "goal": game.display.goal(rules),
        "carried": carried and {"name": game.carried, "by_side": carried},
        "earlier_games": session.earlier_games,
        "is_long_game": table.rulebook.max_hands > 1,
        "you": person,
        "adviser": session.adviser.name,
        "board": table.board,
        "heading": diagram.heading(game, table, game.spell, is_current=True),
        "seats": {
            seat: {
                "name": session.names[seat],
                # A hand that may not be looked at yet is empty in the view, and stays face down.
                "hand": arranged(game, hands.get(seat, game.hand(())), view)
                or len(table.hands[seat]),
                "tricks": view.tricks_won[seat],
                "score": scores[seat],
                "role": roles.get(seat),
            }
            for seat in session.seats
        },
        "phase": phase,
        "detail": game.display.detail(view) if legal else "",
        "turn": None if table.is_over else table.view().seat,
        "legal": legal,
        "wants_card": any(isinstance(action, game.card) for action in legal),
        "moves": [
            {"seat": seat, "phase": method, "action": action}
            for seat, method, action in moves_seen(game, table, person)
        ],
        "assigned": table.assigned,
        "tricks": [
            {"plays": trick.plays, "winner": trick.winner if trick.is_over else None}
            for trick in (*view.tricks, view.trick)
            if len(trick)
        ],
        "progress": "" if table.is_over else game.progress(view, game.spell),
        "result": result_text(game, table, game.spell),
        "account": score_lines(game, table),
        "plays_on": table.plays_on,
        "can_undo": session.can_undo,
        "can_assign": game.assigning is not None,
    }
