"""What each of the site's pages says. The same facts make its HTML and its JSON."""

import threading
from dataclasses import asdict
from typing import Any

from trickwise.core.game import game_named
from trickwise.ladder.index import Version
from trickwise.ladder.ladder import Ladder
from trickwise.ladder.standings import Standings
from trickwise.ladder.worst_boards import worst_boards

Page = dict[str, Any]


class Pages:
    def __init__(self, ladder: Ladder) -> None:
        self._ladder, self._lock = ladder, threading.Lock()
        self._latest: tuple[object, Standings] | None = None
        game, rules = game_named(ladder.terms.game), ladder.terms.settings.rules
        self.about: Page = {
            "game": str(game.name),
            "unit": game.unit(rules),
            "rules": rules.as_dict(),
        }
        self.about["move_time"] = ladder.terms.move_time
        self._standings()  # So that the first visitor does not wait for it.

    def leaderboard(self) -> Page:
        standings = self._standings()
        rows = [
            asdict(row) | {"version": standings.current[row.robot].number}
            for row in standings.leaderboard
        ]
        return self.about | {"boards": standings.boards, "leaderboard": rows}

    def entrant(self, name: str, number: int | None) -> Page | None:
        """An entrant's versions, and the matches and worst boards of one: by default its latest."""
        standings = self._standings()
        own = [version for version in standings.versions if version.entrant == name]
        chosen = [version for version in own if version.number == number] if number else own
        if not chosen:
            return None
        version = (not number and standings.current.get(name)) or chosen[-1]
        return self.about | {
            "name": name,
            "is_standing": name in standings.current,
            "versions": standings.history(name),
            "version": version.number,
            "head_to_head": standings.head_to_head(version),
            "worst_boards": worst_boards(self._ladder, version),
        }

    def own(self, name: str) -> Page:
        """What only the entrant may see."""
        versions = self._ladder.index.versions("entrant = ?", name)
        standing = self._ladder.index.current().get(name)
        rows = [
            self._private(each) | {"is_current": bool(standing and standing.id == each.id)}
            for each in versions[::-1]
        ]
        return self.about | {
            "name": name,
            "versions": rows,
            "notes": standing and self._notes(standing),
        }

    def _notes(self, version: Version) -> list[Page]:
        """What a version noted on its worst boards."""
        return [
            {"board": row["board"], "table": table["number"], "hand": scene["hand"], "move": move}
            | {"seat": table["moves"][move - 1][0], "action": table["moves"][move - 1][2:]}
            | {"note": text}
            for row in worst_boards(self._ladder, version, for_owner=True)
            for scene in row["replay"]["scenes"]
            for table in scene["tables"]
            for move, text in table.get("notes", {}).items()
        ]

    def _private(self, version: Version) -> Page:
        notes = self._ladder.index.rows(
            "SELECT kind, text FROM notes WHERE version = ? AND kind <> 'may recover'", version.id
        )
        facts = {"version": version.number, "state": version.state, "robot": version.reference}
        return facts | dict.fromkeys(("error", "fault", "log"), "") | dict(notes)

    def _standings(self) -> Standings:
        """Rating takes a moment, so it is done once for each change, and by one thread."""
        with self._lock:
            [stamp] = self._ladder.index.rows("""
                SELECT (SELECT total(boards) FROM matches),
                    (SELECT group_concat(name) FROM entrants WHERE is_withdrawn),
                    (SELECT group_concat(state || turn) FROM versions)
            """)
            if not self._latest or self._latest[0] != stamp:
                self._latest = stamp, self._ladder.standings()
                _ = self._latest[1].leaderboard
            return self._latest[1]
