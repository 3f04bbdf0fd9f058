"""Duplicate tournaments for card-playing robots.

Names load on first use, so that a process that only plays never imports Ray, Arrow or DuckDB.
"""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` for this would slow every start.
if TYPE_CHECKING:
    from trickwise.analysis.ratings import Ranking
    from trickwise.analysis.results import Results
    from trickwise.analysis.study import Choice, Option, Rollouts, Study
    from trickwise.analysis.verdict import MatchResult, SequentialTest
    from trickwise.api import import_files, match, run
    from trickwise.core.errors import (
        IllegalActionError,
        NotationError,
        TrickwiseError,
        UsageError,
    )
    from trickwise.core.statistics import Statistic
    from trickwise.core.version import VERSION as __version__
    from trickwise.robots.table import Table

__all__ = [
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
    "Study",
    "Table",
    "TrickwiseError",
    "UsageError",
    "__version__",
    "import_files",
    "match",
    "run",
]

_HOMES = {
    "IllegalActionError": "core.errors",
    "MatchResult": "analysis.verdict",
    "NotationError": "core.errors",
    "Results": "analysis.results",
    "SequentialTest": "analysis.verdict",
    "Ranking": "analysis.ratings",
    "Statistic": "core.statistics",
    "Choice": "analysis.study",
    "Option": "analysis.study",
    "Rollouts": "analysis.study",
    "Study": "analysis.study",
    "Table": "robots.table",
    "TrickwiseError": "core.errors",
    "UsageError": "core.errors",
    "import_files": "api",
    "match": "api",
    "run": "api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("trickwise.core.version").VERSION
        if name not in _HOMES:
            raise AttributeError(f"module 'trickwise' has no attribute {name!r}")
        return getattr(import_module(f"trickwise.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
