"""A bridge results folder as PBN or LIN."""

from typing import TextIO

from trickwise.analysis.bridge.records import stored_records
from trickwise.analysis.dataset.dataset import Dataset
from trickwise.core.bridge.files.lin_writer import loses_contract, write_lin
from trickwise.core.bridge.files.pbn_writer import HEADER, write_pbn
from trickwise.core.log import log
from trickwise.core.text.words import counted


def to_pbn(dataset: Dataset, file: TextIO) -> None:
    file.write(HEADER)
    for record in stored_records(dataset.only_folder().inventory):
        if dataset.manifest.has_assigner:  # Nobody bid the calls that stand for the contract.
            record.auction = b""
        file.write(write_pbn(record))


def to_lin(dataset: Dataset, file: TextIO) -> None:
    lost = 0
    for record in stored_records(dataset.only_folder().inventory):
        file.write(write_lin(record))
        lost += loses_contract(record)
    if lost:
        log.warning(
            "LIN cannot give a contract without its auction, so it has no result for %s. "
            "PBN keeps them.",
            counted(lost, "table"),
        )
