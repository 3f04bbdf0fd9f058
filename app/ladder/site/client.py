"""Uploads a robot to a ladder's site, and waits for its check."""

import json
import tempfile
import time
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.game import family_of, game_named
from trickwise.core.log import log
from trickwise.core.text.words import counted, visible
from trickwise.ladder import archives
from trickwise.ladder.entry_files import SURROUNDINGS, copy_robot
from trickwise.ladder.index import FAILED, GOOD, WAITING
from trickwise.tournament.engine.job import DEFAULT_MEMORY, DEFAULT_MOVE_TIME, PlaySettings
from trickwise.tournament.workers.copy_checks import with_reads
from trickwise.tournament.workers.inspector import admitted
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.replaying import FreshProcess

PATIENCE = 300


def upload(url: str, robot: str, token: str, name: str | None) -> str:
    """Returns a sentence on how it went, or raises if the robot was refused or failed its check."""

    # Any redirect is followed now, so that the upload itself meets none.
    page, found = _ask(f"{url.rstrip('/')}/own.json", token, None)

    def ask(path: str, body: bytes | None = None) -> Any:
        return _ask(urljoin(found, path), token, body)[0]

    if name not in (None, page["name"]):
        raise UsageError(f"that token is for {page['name']}, not {name}")
    content, reference = _packed(robot, page["game"])
    page = ask(f"submit.json?{urlencode({'robot': reference})}", content)
    known = {each["version"] for each in page["versions"] if each["state"] == GOOD}
    number, deadline = page["submitted"], time.monotonic() + PATIENCE
    title = f"Version {number} of {page['name']}"
    if number in known:
        return f"{title} has these very files, so it stands and keeps its boards."
    log.info("%s is accepted, and is being checked.", title)
    while time.monotonic() < deadline:
        [version] = [each for each in page["versions"] if each["version"] == number]
        if version["state"] == FAILED:
            raise TrickwiseError(f"{title} failed its check:\n{version['error']}")
        if version["state"] != WAITING:
            return f"{title} is on the ladder."
        time.sleep(0.5)
        page = ask("own.json")
    return f"{title} is still waiting for its check."


def _packed(robot: str, game: str) -> tuple[bytes, str]:
    """A zip of the robot's files, and its reference within them: empty if `robot` is an archive."""
    if robot.lower().endswith((".zip", *archives.TARS)) and Path(robot).is_file():
        if Path(robot).stat().st_size > archives.MAX_BYTES:
            raise UsageError(archives.TOO_LARGE)
        return Path(robot).read_bytes(), ""
    game = game_named(family_of(game)).name  # A site may not have a file of its choice run here.
    entrant, rules = admitted(robot, game, in_process=False), game_named(game).rules()
    settings = PlaySettings(game, rules, "", DEFAULT_MOVE_TIME, DEFAULT_MEMORY * 10**6, True)
    with closing(FreshProcess(settings, ProcessSettings(), entrant)) as process:
        process.start()
        entrant = with_reads(entrant, process.reads())
    for path in (path for each in entrant.snapshots for path in each.elsewhere):
        raise UsageError(f"it names {path} by its full path, which the ladder will not have")
    with tempfile.TemporaryDirectory(prefix="trickwise-") as scratch:
        (folder := Path(scratch, "files")).mkdir()
        reference = copy_robot(entrant, game, folder)
        if folder.with_name(SURROUNDINGS).exists():
            raise UsageError("it uses files above the working folder: submit it from up there")
        names = sorted(str(p.relative_to(folder)) for p in folder.rglob("*") if p.is_file())
        log.info("Sending %s: %s", counted(len(names), "file"), visible(", ".join(names[:20])))
        if len(content := archives.zipped(folder)) > archives.MAX_BYTES:
            raise UsageError(archives.TOO_LARGE)
    return content, reference


class _SameHost(HTTPRedirectHandler):
    """Passes the token on, unless that would give it to another host or send it unencrypted."""

    def redirect_request(self, request: Request, *more: Any) -> Request | None:
        old, new = urlsplit(request.full_url), urlsplit(more[-1])
        if old.hostname != new.hostname or (old.scheme, new.scheme) == ("https", "http"):
            raise UsageError(f"the ladder has moved to {visible(more[-1])}: give that address")
        return Request(more[-1], request.data, dict(request.header_items()))


def _ask(url: str, token: str, body: bytes | None) -> tuple[Any, str]:
    """The answer, and the address that it came from."""
    if not (token.isascii() and token.isprintable()):
        raise UsageError("that is not a token")
    headers = {"Authorization": f"Bearer {token}"}
    if body:
        headers["Content-Type"] = "application/zip" if body[:2] == b"PK" else "application/x-tar"
    try:
        with build_opener(_SameHost).open(Request(url, body, headers), timeout=120) as response:
            return dict(json.load(response)), response.url
    except HTTPError as error:
        cause = f"{url} answers {error.code} {visible(str(error.reason))}"
        with suppress(ValueError, KeyError, TypeError, OSError, HTTPException):
            cause = f"the ladder refused: {json.load(error)['error']}"
        raise TrickwiseError(cause) from None
    except OSError as error:
        raise TrickwiseError(f"cannot reach {url}: {getattr(error, 'reason', error)}") from None
    except UsageError:
        raise
    except (HTTPException, ValueError, KeyError, TypeError):
        raise TrickwiseError(f"{url} does not answer as a ladder would") from None
