"""Brings the robots in a manifest from the first release up to date, as it is read."""

import json
from contextlib import suppress
from hashlib import sha256
from os.path import normpath
from pathlib import PurePosixPath
from typing import Any

from trickwise.core.errors import UsageError
from trickwise.robots.loading.named_files import module_name
from trickwise.robots.loading.reference import read_reference

# That release knew a built-in robot by the digests of its source. Each of these stands for one
# such set, whose play is that robot's revision 1.
FIRST_REVISIONS = {
    "BridgeRobot": ["4993f81c71a2bc80"],
    "BBS": ["ba690798c05f3025"],
    "SAYC": ["e5e7e0d300302915", "578653f479a47201"],
    "Basic": ["a579e03ddda00e7b"],
    "PIMC": ["e0953451bb8c4eba"],
    "BlueChip": ["fd4cab3a4d6b0c4a"],
    "Guest": ["fd4cab3a4d6b0c4a"],
    "Wild": ["d575837bebfaaa2b"],
    "SpadesRobot": ["658762a0b4dff1b2"],
    "SchafkopfRobot": ["2dc71133abc8d3de"],
    "Heuristic": ["fc9004d0b4101ac1", "1de8d62e7810d2b7", "6e2413b5fd1b0421"],
    "ISMCTS": ["324b4a7dce4a4cd8", "000b72162e6f5caa"],
}
UNWATCHED = "was stored by Trickwise 0.1.0"


def upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    for record in (*manifest["robots"], *manifest.get("aides", ())):
        for at, part in enumerate(record["fingerprints"]):
            if "revision" not in part:
                _identify(record, at)
            if part.get("loaded") is None:
                part["loaded"], part["unseen"] = {}, [*part.get("unseen", ()), UNWATCHED]
    return manifest


def _identify(record: dict[str, Any], at: int) -> None:
    """Give a part its module or, if it is built in, drop the digests of its source."""
    part = record["fingerprints"][at]
    sources = {n: d for n, d in part["files"].items() if n.startswith("built-in ")}
    digest = sha256(json.dumps(sources, sort_keys=True).encode()).hexdigest()[:16]
    if not sources:
        part["module"] = _module_named_by(record, at)
    elif digest in FIRST_REVISIONS.get(part["class_name"], ()):
        part["files"] = {n: d for n, d in part["files"].items() if n not in sources}
        part["loaded"] = {}


def _module_named_by(record: dict[str, Any], at: int) -> str:
    """The module of a record's part, or empty if a registered name leaves it in doubt."""
    files = [name for name in record["fingerprints"][at]["files"] if name.endswith((".py", ".pyx"))]
    target = ""
    with suppress(UsageError):
        mentions = read_reference(record["reference"]).mentions
        target = mentions[min(at, len(mentions) - 1)].target
    place = target if target.endswith((".py", ".pyx")) else target.rpartition(":")[0]
    if place and not place.endswith((".py", ".pyx")):
        return place
    path = normpath(PurePosixPath("/", record["folder"] or "", place))
    named = files if len(files) == 1 else [name for name in files if path.endswith(f"/{name}")]
    return module_name(max(named, key=len, default=""))
