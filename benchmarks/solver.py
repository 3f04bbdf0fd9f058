"""Our double-dummy solver against DDS, deal by deal, in CPU time."""

import os
import random
import time
from collections.abc import Callable, Iterable, Sequence
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

import numpy as np

import trickwise
from benchmarks.measuring import report
from trickwise.core.bridge.solver import solving
from trickwise.robots import Seat, Strain

# A plain import would make all the tests part of the robots in this package.
dds, hands_for = (resolve_name(f"tests.support.{name}") for name in ("dds", "deals"))
dealt, freak = hands_for.dealt, hands_for.freak
TABLES, CONTRACTS, FREAKS, BOARDS = 100, 900, 100, 4


def _compare(what: str, name: str, questions: Iterable[Sequence[Any]], target: str) -> None:
    def timed(solve: Callable[..., object], question: Sequence[Any]) -> tuple[object, float]:
        start = time.process_time()
        return solve(*question), time.process_time() - start

    rows = []
    for question in questions:
        (one, ours), (other, theirs) = (timed(getattr(m, name), question) for m in (solving, dds))
        assert one == other, question
        rows.append((ours, theirs))
    (ours, theirs), (our_worst, their_worst) = np.mean(rows, 0) * 1000, np.max(rows, 0) * 1000
    detail = (
        f"{ours:.2f} ms against {theirs:.2f}; at worst {our_worst:.0f} against {their_worst:.0f}"
    )
    report(f"{len(rows):,} {what}", [theirs / ours], target, detail)


def _pimcs_positions() -> list[Sequence[Any]]:
    with patch("trickwise.robots.bridge.pimc.tricks_by_card", wraps=solving.tricks_by_card) as spy:
        trickwise.match("pimc", "heuristic", boards=BOARDS, seed="bench", workers=0)
    return [call.args for call in spy.call_args_list]


def against_dds() -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])  # DDS would spread a table over threads.
    try:
        _on_one_core()
    finally:
        os.sched_setaffinity(0, cores)


def _on_one_core() -> None:
    rng = random.Random("bench")
    dds.table_of(dealt(rng))  # Its first call sets up its memory.
    _compare("whole tables", "table_of", ([dealt(rng)] for _ in range(TABLES)), "1.6x")
    deals = [*(dealt(rng) for _ in range(CONTRACTS)), *(freak(rng) for _ in range(FREAKS))]
    contracts = ((hands, rng.choice(list(Strain)), rng.choice(list(Seat))) for hands in deals)
    _compare(f"contracts, of which {FREAKS} are on freak deals", "most_tricks", contracts, "1x")
    _compare("positions of pimc", "tricks_by_card", _pimcs_positions(), "1x")
