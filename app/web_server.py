"""What the browser's card table and the ladder's site share."""

import os
import socket
from importlib.resources import files
from pathlib import PurePath

from trickwise.core.errors import TrickwiseError

LOOPBACK = "127.0.0.1"
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
TYPES |= {".svg": "image/svg+xml"}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else f"{host} is not an address of this machine"
        raise TrickwiseError(f"cannot listen on port {port}: {cause}") from None


def assets_in(*packages: str) -> dict[str, tuple[bytes, str]]:
    """By name, the content and type of each file that a browser can use."""
    return {
        file.name: (file.read_bytes(), kind)
        for package in packages
        for file in files(package).iterdir()
        if (kind := TYPES.get(PurePath(file.name).suffix))
    }
