"""Small programs that speak JSON Lines, written in Python so that any machine can run them."""

import shlex
import sys
from pathlib import Path
from textwrap import dedent, indent

LOOP = """\
import json, os, signal, sys, time

def reply(action):
    print(json.dumps({{"action": action}}), flush=True)

{start}
for line in sys.stdin:
    view = json.loads(line)
{body}
    if "legal" in view:
        reply(view["legal"][int(view["random"] * len(view["legal"]))])
"""

TWIN = """
def choose(self, view):
    return view.legal[int(view.rng.random() * len(view.legal))]

class Twin({game}Robot):
    bid = play = blind_nil = pass_card = choose
"""


def write_program(path, body="", start="", more=""):
    """A program that runs `body` on each message, then chooses at random. Returns its entry."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(LOOP.format(start=dedent(start), body=indent(dedent(body), "    ")))
    return f'program,command="{shlex.quote(sys.executable)} -ES {path}"{more}'
