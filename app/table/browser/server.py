"""Serves a `SharedTable` on loopback, refusing requests from any page but its own."""

import webbrowser
from contextlib import closing
from threading import Thread
from typing import Any

import click
import msgspec
from flask import Flask, Response, abort, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from trickwise.core.errors import TrickwiseError
from trickwise.table.browser.requests import AnyRequest
from trickwise.table.browser.shared_table import SharedTable, StaleError
from trickwise.table.play_session import PlaySession
from trickwise.web_server import HEADERS, LOOPBACK, assets_in, listening

MAX_BYTES = 1 << 16

Reply = tuple[dict[str, Any], int]


def serve(session: PlaySession, port: int, *, open_cards: bool, opens_browser: bool) -> None:
    """Serve the table until Ctrl-C. Port 0 means any free one."""
    with (
        listening(LOOPBACK, port) as listener,
        closing(SharedTable(session, open_cards=open_cards)) as shared,
    ):
        port = listener.getsockname()[1]
        app = application(shared, port)
        server = create_server(app, sockets=[listener], threads=8, max_request_body_size=MAX_BYTES)
        address = f"http://{LOOPBACK}:{port}/"
        click.echo(address)
        click.echo("The table is open at this address. Ctrl-C closes it.", err=True)
        if opens_browser:  # Some browsers' commands return only when their window closes.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()


def application(shared: SharedTable, port: int) -> Flask:
    app = Flask(__name__, static_folder=None)
    hosts = [f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")]
    assets = assets_in("trickwise.analysis.static", "trickwise.table.browser.page")

    @app.before_request
    def refuse_strangers() -> None:
        """Guard against DNS rebinding and cross-site requests."""
        host = request.headers.get("Host")
        if host not in hosts:
            abort(403, f"this table answers only at {hosts[0]}")
        is_foreign = request.headers.get("Origin", f"http://{host}") != f"http://{host}"
        if request.path != "/":  # A link may lead to the page, but to nothing else.
            is_foreign |= request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if is_foreign:
            abort(403, "this table answers only its own page")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.get("/")
    @app.get("/<name>")
    def asset(name: str = "index.html") -> Response:
        content, kind = assets.get(name) or abort(404)
        return Response(content, mimetype=kind)

    @app.get("/api/table")
    def table() -> Reply:
        return shared.state, 200

    @app.get("/api/menu")
    def menu() -> Reply:
        return shared.menu(), 200

    @app.get("/api/choices")
    def choices() -> Reply:
        return shared.choices(), 200

    @app.post("/api/table")
    def handle() -> Reply:
        if not request.is_json:
            abort(415, "send JSON")
        try:
            asked = msgspec.json.decode(request.get_data(), type=AnyRequest)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            abort(400, f"cannot read the request: {error}")
        return shared.handle(asked), 200

    @app.errorhandler(TrickwiseError)
    def refused(error: TrickwiseError) -> Reply:
        return {"error": str(error)}, 409 if isinstance(error, StaleError) else 400

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> Reply:
        """An HTTP error as JSON. Flask logs an unforeseen exception, and withholds its text."""
        return {"error": error.description}, error.code or 500

    return app
