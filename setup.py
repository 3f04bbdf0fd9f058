"""Build the five source folders as one package, `trickwise`."""

import gc
import os
import subprocess
import sysconfig
from pathlib import Path
from runpy import run_path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

FOLDERS = {"trickwise": "app"} | {
    f"trickwise.{name}": name for name in ("core", "robots", "tournament", "analysis")
}
PXD_TREE, HEADERS = Path("build/pxd"), Path("build/headers")
SUPPORT = "trickwise.core.cython_support"
"""Cython's own helper functions, which it would otherwise compile into every module."""
JOBS = os.cpu_count() or 1

CHECKED = os.environ.get("TRICKWISE_CHECKED") == "1"  # Set by `make checked`.
SANITIZER = ["-fsanitize=address,bounds", "-fno-sanitize-recover=all"] if CHECKED else []
# Pairing a table's fields in vector registers only delays the next move.
OPTIMISED = ["-O2", "-g0", "-fno-tree-vectorize"]
# GCC spends most of -O2 on the Python glue that Cython writes. With just these of its passes, play
# is as fast and the build is far quicker. Code that runs once, on import, is not optimised at all.
GCC_PASSES = """inline-small-functions indirect-inlining ipa-sra ipa-ra caller-saves peephole2
    expensive-optimizations optimize-sibling-calls reorder-blocks-algorithm=stc
    align-functions align-loops align-jumps"""
FOR_GCC = ["-O1", "-pipe", *(f"-f{name}" for name in GCC_PASSES.split())]
FOR_GCC += ['-DCYTHON_SMALL_CODE=__attribute__((cold, optimize("O0")))']
# These shortcuts are copied into every function that handles a Python number or string.
LESS_GLUE = ["-DCYTHON_USE_PYLONG_INTERNALS=0", "-DCYTHON_USE_UNICODE_INTERNALS=0"]
# On ARM, fused multiplication and an unsigned `char` would give other play from the same seed.
EXACT = ["-fno-strict-aliasing", "-ffp-contract=off", "-fsigned-char"]
# A function that is missing would otherwise show only when its module is imported.
STRICT = ["-Werror=implicit-function-declaration"]
FLAGS = [*(["-O1", "-g"] if CHECKED else OPTIMISED), *LESS_GLUE, *EXACT, *STRICT, *SANITIZER]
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
        gc.set_threshold(200_000)  # Otherwise a third of Cython's time goes on collecting.
        translated = cythonize(
            self.extensions,
            build_dir="build/c",
            include_path=[str(PXD_TREE)],
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=SUPPORT,
            shared_utility_features_disabled=["MemoryView"],
            nthreads=JOBS,
            cache=os.environ.get("CYTHON_CACHE_DIR"),
        )
        for extension, in_c in zip(self.extensions, translated, strict=True):
            extension.sources = in_c.sources
        self.parallel = JOBS  # An editable install ignores this as an option.
        super().run()

    def build_extensions(self) -> None:
        compiler = self.compiler.compiler_so
        macros = subprocess.check_output([*compiler, "-dM", "-E", "-xc", os.devnull])
        if b"__clang__" not in macros and not CHECKED:
            flags = [*FLAGS, *FOR_GCC, "-DPY_SSIZE_T_CLEAN="]
            # GCC looks for a header's compiled form first, and so parses Python.h only once.
            HEADERS.mkdir(parents=True, exist_ok=True)
            header = Path(sysconfig.get_path("include"), "Python.h")
            subprocess.call([*compiler, *flags, header, "-o", HEADERS / "Python.h.gch"])
            for extension in self.extensions:
                extension.extra_compile_args = flags
                extension.include_dirs.append(str(HEADERS))
        super().build_extensions()


if __name__ == "__main__":  # Cython's helper processes may import this file.
    modules = {name: [str(path)] for name, path in sources("*.pyx").items()}
    setup(
        version=run_path("core/version.py")["VERSION"],
        package_dir=FOLDERS,
        packages=[name.removesuffix(".__init__") for name in sources("__init__.py")],
        package_data={"": DATA},
        include_package_data=False,
        ext_modules=[
            Extension(name, files, extra_compile_args=FLAGS, extra_link_args=SANITIZER)
            for name, files in (modules | {SUPPORT: []}).items()
        ],
        cmdclass={"build_ext": BuildExtensions},
        options={"editable_wheel": {"mode": "strict"}},
    )
