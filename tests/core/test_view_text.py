"""A view's text tells all that the view holds, and its dict is what a program gets."""

import json
import random
import sys
from pathlib import Path

import pytest

import trickwise
from support.commands import write_robot
from support.games import VARIANTS

GAMES = {name: (name, {}) for name in ("bridge", "schafkopf")} | VARIANTS
GAMES["spades"] = "spades", {"hand_limit": 3, "pass_after_nil": True, "blind_nil_gap": 0}


def views_of(name, boards):
    game, rules = GAMES[name]
    table, rng = trickwise.Table(game, seed="s", rules=rules), random.Random(1)
    for _ in range(boards):
        table.start_board()
        while not table.is_over:
            if not table.to_act:
                table.next_hand()
            yield table.view()
            table.step(rng.choice(table.legal[:4]))


@pytest.mark.parametrize("name", GAMES)
def test_the_text_has_every_card_and_call_that_the_seat_knows_and_tells_views_apart(name):
    texts = {}
    for view in views_of(name, 2):
        text = view.text()
        assert texts.setdefault(text, view) == view
        assert text.endswith(f"Choose one of: {', '.join(view.legal)}")
        known = [*view.hand, *view.played, *view.auction, *(getattr(view, "dummy", None) or ())]
        known += [*getattr(view, "passed", ()), *getattr(view, "turned", ())]
        assert all(each in text for each in known)
        if name in ("bridge", "spades") and not view.trumps & getattr(view, "unseen", view.trumps):
            assert not {*getattr(view, "unseen", ())} & {*text.replace(",", " ").split()}


def test_declarer_is_told_when_it_plays_for_dummy():
    view = next(view for view in views_of("bridge", 3) if getattr(view, "is_dummy", False))
    text = view.text()
    assert text.startswith(f"You are {view.declarer.name.title()}")
    assert f"a card from {view.seat.name.title()}'s hand" in text
    assert f"Your partner is {view.seat.name.title()}" in text


@pytest.mark.parametrize("game", ["bridge", "spades", "schafkopf", "euchre"])
def test_the_dict_is_the_protocols_message(game):
    base = "CardRobot" if game == "euchre" else f"{game.title()}Robot"
    body = "print(json.dumps(view.to_dict())); view.rng.random(); return view.legal[0]"
    methods = "blind_nil = pass_card = play = bid"
    write_robot(
        "mine.py", f"import json\nclass Mine({base}):\n def bid(self, view): {body}\n {methods}"
    )
    Path("echo.py").write_text(
        "import json, sys\nfor line in sys.stdin:\n if legal := json.loads(line).get('legal'):\n"
        "  sys.stderr.write(line); print(json.dumps({'action': legal[0]}), flush=True)"
    )
    rules = {"hand_limit": 1} if game in ("spades", "euchre") else {}
    options = {"game": game, "rules": rules, "boards": 1, "seed": "s", "audit": False}
    heard = []
    for robot in ("mine.py", f'program,command="{sys.executable} echo.py"'):
        folder = trickwise.match(
            f"me={robot}", "heuristic" if game != "euchre" else "random", **options
        ).folder
        lines = (folder / "robots.log").read_text().splitlines()
        heard.append([json.loads(line.removeprefix("me: ")) | {"player": 0} for line in lines])
    assert heard[0] == heard[1] != []
