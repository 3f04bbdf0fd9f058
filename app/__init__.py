"""Duplicate tournaments for card-playing robots.

Names load on first use, so that a process that only plays never imports Ray, Arrow or DuckDB.
"""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` for this would slow every start.
if TYPE_CHECKING:
    from trickwise.analysis.results import Results
    from trickwise.analysis.stats.ratings import Ranking
    from trickwise.analysis.stats.verdict import MatchResult, SequentialTest
    from trickwise.analysis.study.study import Choice, Option, Rollouts, Study
    from trickwise.analysis.suites.case import Case
    from trickwise.analysis.suites.reading import read_suite
    from trickwise.api import import_files, match, run
    from trickwise.asking import ask
    from trickwise.core.errors import IllegalActionError, NotationError, TrickwiseError, UsageError
    from trickwise.core.statistics import Statistic
    from trickwise.core.version import __version__
    from trickwise.robots.encoder import encode
    from trickwise.robots.learning.vector_env import Step, VectorEnv
    from trickwise.robots.table.table import Table

__all__ = [
    "Case",
    "Choice",
    "IllegalActionError",
    "MatchResult",
    "NotationError",
    "Option",
    "Ranking",
    "Results",
    "Rollouts",
    "SequentialTest",
    "Statistic",
    "Step",
    "Study",
    "Table",
    "TrickwiseError",
    "UsageError",
    "VectorEnv",
    "__version__",
    "ask",
    "encode",
    "import_files",
    "match",
    "read_suite",
    "run",
]

_HOMES = {
    "core.errors": ("IllegalActionError", "NotationError", "TrickwiseError", "UsageError"),
    "core.statistics": ("Statistic",),
    "core.version": ("__version__",),
    "robots.encoder": ("encode",),
    "robots.learning.vector_env": ("Step", "VectorEnv"),
    "robots.table.table": ("Table",),
    "analysis.results": ("Results",),
    "analysis.stats.ratings": ("Ranking",),
    "analysis.stats.verdict": ("MatchResult", "SequentialTest"),
    "analysis.study.study": ("Choice", "Option", "Rollouts", "Study"),
    "analysis.suites.case": ("Case",),
    "analysis.suites.reading": ("read_suite",),
    "asking": ("ask",),
    "api": ("import_files", "match", "run"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"trickwise.{module}"), name)
        raise AttributeError(f"module 'trickwise' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
