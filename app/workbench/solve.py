"""Double-dummy analysis of a folder's boards and cards, which is kept beside the results."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from trickwise.analysis.database.dataset import Dataset
from trickwise.core.bridge import double_dummy, trick_tables
from trickwise.core.bridge.calls import Contract, Vulnerability
from trickwise.core.bridge.par import par
from trickwise.core.bridge.solver.solving import tricks_by_card
from trickwise.core.bridge.trick_tables import Hands
from trickwise.core.cards import Card
from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError
from trickwise.core.hand import Hand
from trickwise.core.log import log
from trickwise.core.seats import SEATS
from trickwise.tournament.pools.ray.job_results import lasting
from trickwise.tournament.pools.ray.map import ray_map
from trickwise.tournament.progress import Progress
from trickwise.tournament.store.arrow import hands_in
from trickwise.tournament.store.solved import COSTS, PAR, Row, SolvedFiles, trick_tables_in

MAX_SOLVED = 1_000_000
IN_A_TASK = 4
SAVE_SECONDS = 60


def check_solvable(dataset: Dataset) -> None:
    if (game := dataset.game.name) != "bridge":
        raise UsageError(f"only bridge can be solved, and {dataset.folder} holds {game}")


def solve_folder(
    dataset: Dataset, workers: int | None, address: str | None, progress: bool, *, cards: bool
) -> None:
    check_solvable(dataset)
    folder, pack = dataset.folder, dataset.game.rulebook(dataset.rules).pack
    if (kept := lasting(folder, folder.name)) != folder:
        log.info("Solved deals go to %s", kept)

    def solve_all(
        files: SolvedFiles, solve: Callable[[Row], Row], due: list[Row], unit: str
    ) -> None:
        tasks = [(solve, due[at : at + IN_A_TASK]) for at in range(0, len(due), IN_A_TASK)]
        with closing(Progress(0, len(due), shown=progress, unit=unit)) as bar:
            _store(ray_map(_solve_some, tasks, workers, address), files, folder, bar)

    boards = _due(dataset, PAR, pack, "holders[1] AS low, holders[2] AS high, dealer, vulnerable")
    given = _given_tables(dataset, pack, {board["hands"] for board in boards})
    PAR.add(folder, [_par(board, given) for board in boards if board["hands"] in given])
    solve_all(PAR, _par, [board for board in boards if board["hands"] not in given], "boards")
    if cards:
        key = "stored.play_key(holders, contract, play) AS key"
        columns = f"{key}, rtrim(contract, 'X') AS contract, play"
        solve_all(COSTS, _costs, _due(dataset, COSTS, pack, columns, "play[1] < 64"), "tables")


def _due(
    dataset: Dataset, files: SolvedFiles, pack: int, columns: str, condition: str = "true"
) -> list[Row]:
    """What has yet to be solved: one row for each key, with the `hands` as masks."""
    key = ", ".join(files.key)
    rows = dataset.figures(f"""
        SELECT DISTINCT ON ({key}) {columns}, holders FROM stored.rows WHERE {condition}
        ORDER BY {key} LIMIT {MAX_SOLVED + 1}
    """)
    if len(rows) > MAX_SOLVED:
        raise UsageError(f"up to {MAX_SOLVED:,} deals can be solved")
    known = set(map(files.key_of, files.read([dataset.folder]).select(files.key).to_pylist()))
    due = (row for row in rows if files.key_of(row) not in known)
    return [row | {"hands": hands_in(row["holders"], pack)} for row in due]


def _given_tables(dataset: Dataset, pack: int, wanted: set[Hands]) -> dict[Hands, bytes]:
    """The tables that came with some deals: in an imported file's tags, or with `--deals`."""
    tables = trick_tables_in(dataset.folder, pack)
    if dataset.manifest.imported:
        has_table = f"map_keys(tags) && {[*trick_tables.PBN_TAGS]}"
        query = f"SELECT holders, tags FROM stored.rows WHERE {has_table}"
        for holders, tags in dataset.connection.execute(query).fetchall():
            if table := trick_tables.from_pbn(tags):
                tables[hands_in(holders, pack)] = table
    tables = {hands: table for hands, table in tables.items() if hands in wanted}
    return trick_tables.spot_checked(tables, str(dataset.folder))


def _store(solved: Iterable[list[Row]], files: SolvedFiles, folder: Path, bar: Progress) -> None:
    """Save rows every `SAVE_SECONDS` as they are solved, and at the end, even after Ctrl-C."""
    rows: list[Row] = []
    saved_at = time.monotonic()
    try:
        for done in solved:
            rows += done
            bar.advance(len(done))
            if time.monotonic() > saved_at + SAVE_SECONDS:
                files.add(folder, rows)
                rows, saved_at = [], time.monotonic()
    finally:
        files.add(folder, rows)


def _solve_some(task: tuple[Callable[[Row], Row], Sequence[Row]], *_: object) -> list[Row]:
    return [task[0](row) for row in task[1]]


def _par(board: Row, given: double_dummy.Given = double_dummy.NONE_GIVEN) -> Row:
    deal = Deal([Hand()._with_mask(mask) for mask in board["hands"]], board["dealer"])
    tricks = double_dummy.trick_table(deal, given)
    found = par(tricks, deal.dealer, Vulnerability(board["vulnerable"] or "None"))
    table = {str(strain): made for strain, made in tricks.items()}
    return {name: board[name] for name in PAR.key} | found._asdict() | {"tricks": table}


def _costs(table: Row) -> Row:
    """The tricks that each card of a table's play gave away."""
    hands, strain = list(table["hands"]), Contract(table["contract"]).strain
    cards: Any = [Card._members[code] for code in table["play"] if code < 64]
    seats = [next(s for s in SEATS if hands[s.code] >> card.code & 1) for card in cards]
    costs = []
    for at, card in enumerate(cards):
        lead = at - at % 4
        worth = tricks_by_card(hands, strain, seats[lead], cards[lead:at])
        costs.append(max(worth.values()) - worth[card])
        hands[seats[at].code] ^= 1 << card.code
    return {"key": table["key"], "costs": costs}
