"""Build the five source folders as one package, `trickwise`."""

import os
from pathlib import Path
from runpy import run_path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

FOLDERS = {"trickwise": "app"} | {
    f"trickwise.{name}": name for name in ("core", "robots", "tournament", "analysis")
}
PXD_TREE = Path("build/pxd")
JOBS = os.cpu_count() or 1

CHECKED = os.environ.get("TRICKWISE_CHECKED") == "1"  # Set by `make checked`.
SANITIZER = ["-fsanitize=address,bounds", "-fno-sanitize-recover=all"] if CHECKED else []
# Pairing a table's fields in vector registers only delays the next move.
OPTIMISED = ["-O2", "-g0", "-fno-tree-vectorize"]
# On ARM, fused multiplication and an unsigned `char` would give other play from the same seed.
EXACT = ["-fno-strict-aliasing", "-ffp-contract=off", "-fsigned-char"]
FLAGS = [*(["-O1", "-g"] if CHECKED else OPTIMISED), *EXACT, *SANITIZER]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,
    "embedsignature": True,  # `robots list` reads a compiled robot's parameters from it.
}
DATA = ["*.pxd", "*.pyx", "*.pyi", "*.sql", "*.bids", "*.tmpl", "*.weights", "py.typed"]
DATA += ["*.html", "*.css", "*.js", "*.svg"]


def sources(pattern: str) -> dict[str, Path]:
    """Files matching `pattern`, by dotted name."""
    return {
        ".".join((package, *path.relative_to(folder).with_suffix("").parts)): path
        for package, folder in FOLDERS.items()
        for path in sorted(Path(folder).rglob(pattern))
    }


def mirror_declarations() -> None:
    """Cython ignores `package_dir`, so lay the .pxd files out as they will be installed."""
    for name, path in sources("*.pxd").items():
        copy = PXD_TREE / f"{name.replace('.', '/')}.pxd"
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists() or copy.read_bytes() != path.read_bytes():
            copy.write_bytes(path.read_bytes())
        for package in copy.relative_to(PXD_TREE).parents[:-1]:
            if not (PXD_TREE / package / "__init__.py").exists():
                (PXD_TREE / package / "__init__.py").touch()


class BuildExtensions(build_ext):
    """Translates Cython only when it is to be compiled, and not for an sdist or metadata."""

    def run(self) -> None:
        mirror_declarations()
        translated = cythonize(
            self.extensions,
            build_dir="build/c",
            include_path=[str(PXD_TREE)],
            compiler_directives=DIRECTIVES,
            nthreads=JOBS,
            cache=os.environ.get("CYTHON_CACHE_DIR"),
        )
        for extension, in_c in zip(self.extensions, translated, strict=True):
            extension.sources = in_c.sources
        super().run()


if __name__ == "__main__":  # Cython's helper processes may import this file.
    setup(
        version=run_path("core/version.py")["VERSION"],
        package_dir=FOLDERS,
        packages=[name.removesuffix(".__init__") for name in sources("__init__.py")],
        package_data={"": DATA},
        include_package_data=False,
        ext_modules=[
            Extension(name, [str(path)], extra_compile_args=FLAGS, extra_link_args=SANITIZER)
            for name, path in sources("*.pyx").items()
        ],
        cmdclass={"build_ext": BuildExtensions},
        options={"build_ext": {"parallel": JOBS}, "editable_wheel": {"mode": "strict"}},
    )
