"""A bridge results folder as PBN or LIN."""

from collections.abc import Iterator
from typing import TextIO

from trickwise.analysis.bridge.records import stored_records
from trickwise.analysis.database.dataset import Dataset
from trickwise.core.bridge.files.lin_writer import loses_contract, loses_play, write_lin
from trickwise.core.bridge.files.pbn_writer import HEADER, write_pbn
from trickwise.core.bridge.files.record import Record
from trickwise.core.log import log
from trickwise.core.text.words import counted


def _records(dataset: Dataset) -> Iterator[Record]:
    inventory = dataset.only_folder().inventory
    is_estimated = dataset.manifest.rules.get("play") == "estimated"
    if is_estimated:
        log.warning(
            "The tricks were estimated, so each table is written with its likeliest result."
        )
    for record in stored_records(inventory):
        if is_estimated and not record.fault:
            record.score = None  # The stored one is a mean over several results.
        yield record


def to_pbn(dataset: Dataset, file: TextIO) -> None:
    file.write(HEADER)
    for record in _records(dataset):
        if dataset.manifest.has_assigner:  # The stored auction is synthetic.
            record.auction = b""
        file.write(write_pbn(record))


def to_lin(dataset: Dataset, file: TextIO) -> None:
    lost = ruled = in_teams = 0
    for record in _records(dataset):
        file.write(write_lin(record))
        lost += loses_contract(record)
        ruled += loses_play(record)
        in_teams += "HomeTeam" in record.tags
    if lost:
        log.warning(
            "LIN cannot give a contract without its auction, so it has no result for %s. "
            "PBN keeps them.",
            counted(lost, "table"),
        )
    if ruled:
        log.warning(
            "LIN cannot mark a director's ruling, so it has no play, and the auction's declarer, "
            "for %s. PBN keeps them.",
            counted(ruled, "table"),
        )
    if in_teams and dataset.manifest.imported:
        log.warning(
            "The teams' names are not written for %s, so their swings may be lost. PBN keeps them.",
            counted(in_teams, "table"),
        )
