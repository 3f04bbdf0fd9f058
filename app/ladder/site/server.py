"""The ladder's site. A token comes with each request, and never as a cookie."""

import ipaddress
import json
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread
from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Flask, Response, abort, jsonify, request
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge
from werkzeug.exceptions import HTTPException

from trickwise.analysis.report.writing import templates
from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.game import game_named
from trickwise.core.log import log
from trickwise.ladder import archives
from trickwise.ladder.ladder import Ladder, TooOften
from trickwise.ladder.site.pages import Page, Pages
from trickwise.ladder.uploads import UPLOADS_AN_HOUR
from trickwise.tournament.workers.sandbox.bubblewrap import NoSandbox, check_available
from trickwise.web_server import HEADERS, assets_in, listening

FORM_BYTES = 1 << 16
"""What a request may hold besides its file."""
OWN_FILES = "trickwise.ladder.site.files"


class _Refusal(ErrorTask):
    """Says what the limit is, where the web server would refuse a large upload in its own words."""

    def execute(self) -> None:
        asked: Any = self.request
        if isinstance(asked.error, RequestEntityTooLarge):
            is_json = str(asked.path).endswith(".json")
            text = json.dumps({"error": archives.TOO_LARGE}) if is_json else archives.TOO_LARGE
            kind = "application/json" if is_json else "text/plain"
            reply = "413 Content Too Large", [("Content-Type", kind)], text.encode()
            vars(asked.error)["to_response"] = lambda *_: reply
        super().execute()


class _Channel(HTTPChannel):
    error_task_class = _Refusal


@contextmanager
def serving(ladder: Ladder, host: str, port: int, names: tuple[str, ...]) -> Iterator[str]:
    """Serve in the background, and give the address. `names` are those of any proxy."""
    try:
        check_available()
        takes_uploads = True
    except NoSandbox as error:
        log.warning("Uploading is off: %s", error)
        takes_uploads = False
    with listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        # Against DNS rebinding, a loopback server answers only to known host names.
        is_local = ipaddress.ip_address(address).is_loopback
        public = (
            urlsplit(name if "//" in name else f"//{name}").hostname or name for name in names
        )
        known = {address, "localhost", *public} if is_local or names else None
        app = application(ladder, known, takes_uploads=takes_uploads)
        most = archives.MAX_BYTES + FORM_BYTES
        server = create_server(app, sockets=[listener], threads=8, max_request_body_size=most)
        server.channel_class = _Channel  # type: ignore[union-attr]
        Thread(target=server.run, daemon=True).start()
        yield f"http://{f'[{address}]' if ':' in address else address}:{port}/"


def application(ladder: Ladder, hosts: set[str] | None, *, takes_uploads: bool) -> Flask:
    app, pages = Flask(__name__, static_folder=None), Pages(ladder)
    environment = templates(OWN_FILES)
    environment.filters["entrant"] = lambda name, version=None: (
        "entrant?" + urlencode({"name": name} | ({"version": version} if version else {}))
    )
    assets = assets_in("trickwise.analysis.static", "trickwise.analysis.report", OWN_FILES)
    assets["icon.svg"] = assets_in("trickwise.table.browser.page")["icon.svg"]
    limits = {
        "size": archives.LIMITS,
        "most_bytes": archives.MAX_BYTES,
        "uploads_an_hour": UPLOADS_AN_HOUR,
    }
    pack = game_named(ladder.terms.game).display.pattern

    def reply(template: str, page: Page, status: int = 200) -> Response:
        if request.path.endswith(".json"):
            response = jsonify(page)
        else:
            # The address under which a browser is to remember the answer to a form.
            answers = "own" if template == "own.html" else "submit"
            extras = {"pack": pack, "answers": answers if request.method == "POST" else ""}
            html = environment.get_template(template).render(pages.about | page | extras)
            response = Response(html.encode(errors="replace"), mimetype="text/html")
        response.status_code = status
        return response

    def owner() -> str:
        header = request.headers.get("Authorization", "").removeprefix("Bearer ")
        found = ladder.owner_of(header or request.form.get("token", ""))
        return found or abort(403, "That token is not valid. The organiser issues them.")

    @app.before_request
    def refuse_other_names() -> None:
        if hosts and urlsplit(f"//{request.host}").hostname not in hosts:
            abort(403, "This site does not answer to that name: its organiser must add it.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        policy = HEADERS["Content-Security-Policy"].replace(
            "form-action 'none'", "form-action 'self'"
        )
        response.headers["Content-Security-Policy"] = policy
        return response

    @app.get("/")
    @app.get("/leaderboard.json")
    def leaderboard() -> Response:
        return reply("leaderboard.html", pages.leaderboard())

    @app.get("/entrant")
    @app.get("/entrant.json")
    def entrant() -> Response:
        page = pages.entrant(request.args.get("name", ""), request.args.get("version", type=int))
        return reply("entrant.html", page or abort(404, "There is no such entrant or version."))

    @app.get("/submit")
    @app.get("/submit.json")
    def form() -> Response:
        return reply("submit.html", pages.about | limits | {"takes_uploads": takes_uploads})

    @app.post("/submit")
    @app.post("/submit.json")
    def submit() -> Response:
        name = owner()
        if not takes_uploads:
            abort(403, "Uploading is off, since this machine has no sandbox.")
        if file := request.files.get("file"):
            given = file.read(), file.filename or "", request.form.get("robot", "")
        elif request.mimetype == "application/zip":
            given = request.get_data(), "upload.zip", request.args.get("robot", "")
        elif request.mimetype in ("application/gzip", "application/x-tar"):
            given = request.get_data(), "upload.tar", request.args.get("robot", "")
        else:
            abort(400, "Choose a file.")
        version = ladder.upload(name, *given)
        return own_page(name, submitted=version.number)

    @app.route("/own", methods=["GET", "POST"])
    @app.route("/own.json", methods=["GET", "POST"])
    def own() -> Response:
        if request.method == "GET" and request.path == "/own" and not request.authorization:
            return reply("own.html", {"name": None})
        return own_page(owner())

    def own_page(name: str, submitted: int | None = None) -> Response:
        page = pages.own(name) | {"submitted": submitted}
        if not request.path.endswith(".json"):
            page["token"] = request.form.get("token", "")
        return reply("own.html", page)

    @app.route("/code", methods=["GET", "POST"])
    def code() -> Response:
        number = request.values.get("version", type=int)
        own = ladder.index.versions("entrant = ?", owner())
        version = next((each for each in own if each.number == number), None) or abort(404)
        headers = {"Content-Disposition": f"attachment; filename=version-{version.number}.zip"}
        content = archives.zipped(ladder.index.files_of(version))
        return Response(content, headers=headers, mimetype="application/zip")

    @app.get("/files/<name>")
    def asset(name: str) -> Response:
        content, kind = (not name.endswith(".html") and assets.get(name)) or abort(404)
        return Response(content, mimetype=kind)

    @app.errorhandler(TrickwiseError)
    def refused(error: TrickwiseError) -> Response:
        if not isinstance(error, UsageError):
            log.warning("%s", error)
            return reply("error.html", {"error": "The ladder could not do that just now."}, 503)
        status = 429 if isinstance(error, TooOften) else 400
        return reply("error.html", {"error": str(error)}, status)

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> Response:
        return reply("error.html", {"error": error.description}, error.code or 500)

    return app
