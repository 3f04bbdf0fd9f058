"""Every decision of a folder as a row of Parquet, encoded as for a batch robot."""

import json
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.statements import streamed
from trickwise.core.errors import UsageError, unknown
from trickwise.core.seats import Seat
from trickwise.core.table import TableState
from trickwise.robots.batch import Batch
from trickwise.robots.encoder import encoder_of
from trickwise.tournament.store.stored_tables import StoredTable, tables_from

VERSION = 1
GROUP_ROWS = 4096
FACTS = {
    "action": pa.int16(),
    "robot": pa.string(),
    "opponent": pa.string(),
    "board": pa.int32(),
    "table_no": pa.int32(),
    "hand": pa.int32(),
    "move": pa.int32(),
    "seat": pa.int8(),
    "phase": pa.string(),
    "score": pa.int32(),
    "margin": pa.float32(),
}


def write_decisions(
    dataset: Dataset, path: Path, robots: Collection[str], phases: Collection[str]
) -> None:
    game, encoder = dataset.game, encoder_of(dataset.game.name)
    for phase in phases:
        if phase not in game.phases.values():
            raise UsageError(unknown(f"{game.name} phase", str(phase), game.phases.values()))
    if not dataset.manifest.imported:
        dataset.check_names(list(robots))
    about = {
        "trickwise_decisions": VERSION,
        "encoding": Batch.version,
        "game": game.name,
        "rules": dataset.manifest.rules,
        "actions": encoder.actions,
        "layout": {name: [span.start, span.stop] for name, span in encoder.layout.items()},
    }
    arrays = {
        "observation": pa.list_(pa.float32(), encoder.width),
        "legal": pa.list_(pa.bool_(), len(encoder.actions)),
    }
    schema = pa.schema(arrays | FACTS, {name: json.dumps(each) for name, each in about.items()})
    decisions = _decisions(dataset, robots, phases)
    # Plain zeros compress far faster than a dictionary of them is built.
    options = {"compression": "zstd", "use_dictionary": [*FACTS], "write_statistics": [*FACTS]}
    with closing(decisions), pq.ParquetWriter(path, schema, **options) as writer:
        written = 0
        while len(batch := _next_batch(decisions, game.name, schema)):
            writer.write_batch(batch)
            written += len(batch)
    if not written:
        wanted = "decision like that" if robots or phases else "decision"
        raise UsageError(f"{dataset.folder} has no {wanted}")


def _next_batch(
    decisions: Iterator[tuple[Any, tuple[Any, ...]]], game: str, schema: pa.Schema
) -> pa.RecordBatch:
    encoder, rows = encoder_of(game), []
    observations = np.zeros((GROUP_ROWS, encoder.width), np.float32)
    legal = np.zeros((GROUP_ROWS, len(encoder.actions)), np.uint8)
    for observation, mask, (view, facts) in zip(observations, legal, decisions, strict=False):
        encoder.fill(view, observation, mask)
        rows.append(facts)
    columns = [
        pa.FixedSizeListArray.from_arrays(each[: len(rows)].ravel(), each.shape[1])
        for each in (observations, legal.view(bool))
    ]
    facts_by_column = zip(*rows, strict=True) if rows else [()] * len(FACTS)
    columns += [pa.array(*each) for each in zip(facts_by_column, FACTS.values(), strict=True)]
    return pa.record_batch(columns, schema=schema)


def _decisions(
    dataset: Dataset, robots: Collection[str], phases: Collection[str]
) -> Generator[tuple[Any, tuple[Any, ...]], None, None]:
    """Each wanted decision's view, and its FACTS."""
    game = dataset.game
    column_of = {(type(a), a): at for at, a in enumerate(encoder_of(game.name).actions)}
    table = TableState(game.rulebook(dataset.rules))
    for stored, margin in _tables(dataset):
        for number, hand in enumerate(stored.hands, 1):
            table.start(hand.deal, hand.conditions, number)
            assigned = 0
            if dataset.manifest.has_assigner or hand.recorded_calls is not None:
                assigned = sum(isinstance(action, game.call) for action in hand.actions)
                table.assign(hand.actions[:assigned])
            for move, action in enumerate(hand.actions[assigned:], assigned + 1):
                seat, phase = table.to_act or Seat.NORTH, game.phases[table.phase]
                robot = stored.names[seat]
                if (not robots or robot in robots) and (not phases or phase in phases):
                    is_first = robot == stored.pairing[0]
                    rival = stored.pairing[1 if is_first else 0]
                    if stored.tags is not None:  # Imported tables name people.
                        rival = stored.names[seat.left]
                    place = stored.board, stored.number, number, move, seat.code, phase
                    gain = margin if is_first or margin is None else 0 - margin
                    score = hand.scores and hand.scores[seat.code]
                    column = column_of[type(action), action]
                    yield table.view(), (column, robot, rival, *place, score, gain)
                table.apply(action)


def _tables(dataset: Dataset) -> Iterator[tuple[StoredTable, float | None]]:
    """Each table in order, with its board's margin where the board has one of its own."""
    has_margins = not (dataset.manifest.imported or dataset.game.is_field_scored(dataset.rules))
    with closing(dataset.connect(in_order=True)) as connection:
        names, values = streamed(connection, "FROM stored.rows")
        rows = (dict(zip(names, row, strict=True)) for row in values)
        for _, group in groupby(rows, itemgetter("board", "robot", "opponent")):
            of_board = list(group)
            margin = of_board[0]["margin"] if has_margins else None
            for stored in tables_from(of_board, dataset.game, dataset.rules):
                yield stored, margin
