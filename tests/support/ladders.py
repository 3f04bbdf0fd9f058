"""Ladders made by the command line, and their sites on loopback."""

import io
import json
import tarfile
import zipfile
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest

import trickwise
from support.commands import HEADER, as_json, command, running, wait_for
from trickwise.ladder.index import Index
from trickwise.ladder.ladder import new_ladder
from trickwise.tournament.config.spec import Spec

LOWEST = """
class Mine(BridgeRobot):
    def bid(self, view):
        return "Pass"

    def play(self, view):
        return view.legal.lowest()
"""
BOLD = LOWEST.replace('"Pass"', '"7NT" if "7NT" in view.legal else "Pass"')
BROKEN = LOWEST.replace('return "Pass"', 'raise ValueError("<b>my secret</b>")')


HERE = "--workers=0"


def club(*robots, house="bbs+heuristic", **terms):
    made = new_ladder(Path("club"), Spec(robots=[house, house], seed="s", **terms))
    for number, robot in enumerate(robots):
        made.submit(f"r{number}", robot, is_sandboxed=False)
    return made


def sql(query, folder="club"):
    return trickwise.Results(folder).sql(query)


def stored(folder="club"):
    return {
        row["board"]: row["margin"] for row in sql("FROM swings WHERE robot > opponent", folder)
    }


def assert_the_index_agrees_with_the_boards(folder="club"):
    [(boards, squares)] = Index(Path(folder)).rows("SELECT sum(boards), sum(squares) FROM matches")
    margins = [row["margin"] for row in sql("FROM swings WHERE robot > opponent", folder)]
    assert len(margins) == len(stored(folder)) == boards, "a board was dealt twice, or lost"
    assert sum(margin**2 for margin in margins) == pytest.approx(squares)


def ladder(*arguments, **options):
    return command("ladder", *arguments, **options)


def leaders(folder="club"):
    return {row["robot"]: row for row in as_json("leaderboard", folder)}


def zip_of(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def tar_of(files):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


class Site:
    def __init__(self, process):
        self.process, self.url = process, process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), process.stderr.read()

    def ask(self, path, token=None, body=None, headers=()):
        """The status and the body."""
        headers = dict(headers) | ({"Authorization": f"Bearer {token}"} if token else {})
        headers |= {"Content-Type": "application/zip"} if body else {}
        try:
            with urlopen(Request(self.url + path, body, headers), timeout=60) as response:
                return response.status, response.read()
        except HTTPError as error:
            return error.code, error.read()

    def json(self, path, token=None, body=None):
        status, content = self.ask(path, token, body)
        assert status == 200, content
        return json.loads(content)

    def upload(self, token, source, robot=""):
        content = zip_of({"mine.py": HEADER + source})
        return self.json("submit.json?" + urlencode({"robot": robot}), token, content)["submitted"]

    def checked(self, token):
        """The owner's view of the latest version, once its check is over."""

        def latest():
            version = self.json("own.json", token)["versions"][0]
            return version["state"] != "waiting" and version

        return wait_for(latest)

    def boards(self):
        return {row["robot"]: row["boards"] for row in self.json("leaderboard.json")["leaderboard"]}


@contextmanager
def site_of(folder="club", *options, **keywords):
    line = "ladder", "serve", folder, "--port=0", "--workers=0", *options
    with running(*line, **keywords) as process:
        yield Site(process)
