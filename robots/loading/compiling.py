"""Compiles a user's Cython robot on first use, and keeps the result."""

import base64
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from functools import cache
from hashlib import sha256
from pathlib import Path

from trickwise.core.errors import TrickwiseError
from trickwise.core.files import cache_folder
from trickwise.robots.loading.snapshot import Snapshot

PACKAGE = Path(__file__).parents[2]
SUFFIX: str = sysconfig.get_config_var("EXT_SUFFIX")
SETUP = """
import sys
from Cython.Build import cythonize
from setuptools import Extension, setup

module, source, *includes = sys.argv[1:]
flags = ["-O2", "-g0", "-fno-strict-aliasing", "-fsigned-char", "-ffp-contract=off"]
extension = Extension(module, [source], include_dirs=includes, extra_compile_args=flags)
directives = {"language_level": 3, "auto_pickle": False, "embedsignature": True}
built = cythonize([extension], include_path=includes, compiler_directives=directives, quiet=True)
setup(ext_modules=built, packages=[], script_args=["--quiet", "build_ext", "--build-lib=.built"])
"""


def compiled(snapshot: Snapshot, source: str) -> Path:
    """The extension module for `source`, a .pyx file of the snapshot."""
    if (ready := prebuilt(snapshot, source)).exists():
        return ready
    folder = cache_folder() / "robots" / ready.stem
    binary = folder / (Path(source).stem + SUFFIX)
    folder.mkdir(parents=True, exist_ok=True)
    if not binary.exists():  # Workers that start together each build it, and any one will do.
        with tempfile.TemporaryDirectory(dir=folder) as workshop:
            _build(snapshot, source, Path(workshop)).replace(binary)
    return binary


def prebuilt(snapshot: Snapshot, source: str) -> Path:
    """The path, inside a sandbox, of the module that an earlier sandbox compiled."""
    key = sha256(f"{snapshot.key} {source} {_declarations()}".encode()).hexdigest()[:20]
    return Path("/trickwise-built", f"{key}.so")


def compiled_text(snapshot: Snapshot, source: str) -> str:
    """The module's content in Base64, in which form it can leave a sandbox."""
    return base64.b64encode(compiled(snapshot, source).read_bytes()).decode()


@cache
def _declarations() -> str:
    """A digest of Trickwise's .pxd files, on whose layout a compiled robot depends."""
    digest = sha256()
    for folder, _, names in sorted(os.walk(PACKAGE, followlinks=True)):
        for name in sorted(name for name in names if name.endswith(".pxd")):
            digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()


def _build(snapshot: Snapshot, source: str, workshop: Path) -> Path:
    used = snapshot.without(snapshot.spare)
    base = os.path.commonpath([used.root, *map(used.path_of, used.digests)])
    used.copy(base, workshop)
    module = snapshot.module_in(source)
    workshop /= os.path.relpath(snapshot.root, base)
    # A header that it names by a computed name is found where the robot lies.
    includes = [".", str(Path(source).parent), str(Path(snapshot.root, source).parent)]
    includes += [*snapshot.libraries, str(PACKAGE.parent)]
    done = subprocess.run(
        [sys.executable, "-P", "-c", SETUP, module, source, *includes],
        cwd=workshop,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        report = done.stdout.partition("Traceback (most recent call last)")[0] or done.stdout
        first = re.search(r"(?s)-{20,}\n(.*?\n\S+:\d+:\d+: [^\n]*)", report)
        cause = re.sub(r"-{20,}\n|\.\.\.\n", "", first[1]) if first else report[-2000:]
        raise TrickwiseError(f"{source} does not compile:\n{cause.strip()}")
    return next((workshop / ".built").rglob(f"*{SUFFIX}"))
