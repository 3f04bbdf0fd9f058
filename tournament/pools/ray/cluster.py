"""Finding and joining a Ray cluster that somebody else has started."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import psutil

from trickwise.core.errors import TrickwiseError, UsageError, brief
from trickwise.tournament.pools.ray import cleanup, internals
from trickwise.tournament.signals import uninterrupted

CONNECT_SECONDS = 3
DEFAULT_PORT = 6379
_SUBMIT = "submit a job with `ray job submit --working-dir . -- trickwise …`"


def cluster_address(address: str | None) -> str | None:
    """The cluster that `address` or else RAY_ADDRESS names, or None for this machine alone."""
    if not address or address == "auto":
        address = os.environ.get("RAY_ADDRESS", "").strip() or address
    return None if address in ("", "local") else address


@contextmanager
def joined_ray(address: str) -> Iterator[None]:
    try:
        head = _reach(address)
    except TrickwiseError as error:
        if address != os.environ.get("RAY_ADDRESS", "").strip():
            raise
        raise type(error)(
            f"{error}. That address is from RAY_ADDRESS: --address local keeps to this machine"
        ) from None
    with ExitStack() as stack:
        ray = stack.enter_context(internals.on_loopback())
        stack.callback(ray.shutdown)
        try:
            with uninterrupted():
                ray.init(address=head, log_to_driver=False, logging_level=logging.ERROR)
        except Exception as error:
            raise TrickwiseError(f"cannot join the Ray cluster at {head}: {error}") from None
        yield


def _reach(address: str) -> str:
    """Check that a cluster answers, and return its address. Ray itself would retry for minutes."""
    if address.startswith(("http://", "https://", "ray://")):
        raise UsageError(f"{brief(address)} is an address for Ray's clients: {_SUBMIT}")
    latest = _latest_cluster()
    if address == "auto" and latest:
        address = latest
    head = "HEAD:6379" if address == "auto" else _answering(address)
    if not latest:
        raise TrickwiseError(
            f"this machine is not a node of the cluster: {_SUBMIT}, or first join with "
            f"`ray start --address {head} --num-cpus 0`"
        )
    return head


def _latest_cluster() -> str | None:
    """The cluster that this machine joined last. Another run's own local Ray does not count."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if (head := internals.cluster_of(process)) and not cleanup.marked_folder(process):
                found.append((process.create_time(), head))
    return max(found)[1] if found else None


def _answering(address: str) -> str:
    host, colon, port = address.rpartition(":")
    host, port = (host.strip("[]"), port) if colon else (address, str(DEFAULT_PORT))
    if "/" in host or not (host and port.isdecimal() and 0 < int(port) < 65536):
        raise UsageError(f"{brief(address)} is not the HOST:PORT that `ray start --head` prints")
    try:
        with socket.create_connection((host, int(port)), CONNECT_SECONDS) as probe:
            # Ray speaks HTTP/2, whose server answers this greeting with a SETTINGS frame.
            probe.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0")
            if probe.recv(9)[3:4] != b"\4":
                raise OSError(
                    f"something else listens there, and Ray's usual port is {DEFAULT_PORT}"
                )
            head = probe.getpeername()[0]
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise TrickwiseError(f"no Ray cluster answers at {address}: {cause}") from None
    return f"[{head}]:{port}" if ":" in head else f"{head}:{port}"
