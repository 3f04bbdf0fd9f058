"""SQL functions that spell deals out. DuckDB's own list functions take several times as long."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trickwise.analysis.database.statements import Connection, add_arrow_function, quoted
from trickwise.core.game import Game
from trickwise.core.notation import Term
from trickwise.core.rules import Rules
from trickwise.tournament.store.arrow import hands_in, rows_at, strings


def add_decoders(connection: Connection, card: type[Term], pack: int) -> None:
    """Define `stored_hands` and `stored_pbn`, which take the two numbers of `holders`."""
    highest_first = strings([card._members.get(code, "") for code in range(63, -1, -1)])

    def masks(low: Any, high: Any) -> Any:
        holders: Any = [np.from_dlpack(each.combine_chunks()) for each in (low, high)]
        return np.stack(hands_in(holders, pack), axis=1)

    def hands(low: Any, high: Any) -> Any:
        bits = np.unpackbits(masks(low, high).astype(">u8").view(np.uint8)).view(bool)
        cards = highest_first.take(rows_at(np.flatnonzero(bits) % 64))
        held = _lists(cards, bits.reshape(-1, 64).sum(axis=1))
        return _lists(held, [4] * len(low))

    def pbn(low: Any, high: Any) -> Any:
        suits = masks(low, high).astype(">u8").view(">u2").astype(np.int64)
        holdings = _holdings().take(rows_at(suits.ravel()))
        dot, space = strings([".", " "])
        seats = pc.binary_join(_lists(holdings, [4] * (4 * len(low))), dot)
        return pc.binary_join(_lists(seats, [4] * len(low)), space)

    add_arrow_function(connection, "stored_hands", hands, ["UBIGINT", "UBIGINT"], "VARCHAR[][]")
    add_arrow_function(connection, "stored_pbn", pbn, ["UBIGINT", "UBIGINT"], "VARCHAR")


@cache
def _holdings() -> pa.Array:
    """The text of every holding in a suit, by its bits."""
    texts = [""]
    for rank in "23456789TJQKA":
        texts += [rank + text for text in texts]
    return strings(texts)


def _lists(items: pa.Array, lengths: Sequence[int]) -> pa.Array:
    ends = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    buffers = [None, pa.py_buffer(ends)]
    return pa.Array.from_buffers(pa.list_(items.type), len(lengths), buffers, children=[items])


def add_trick_winners(connection: Connection, game: Game, rules: Rules) -> None:
    """Define `stored.winners(play, contract)`: a mask of the cards that won a trick."""
    rulebook, contracts = game.rulebook(rules), game.details.get("contract") or (None,)
    beaten_by = np.array([rulebook.beaten_by(each) for each in contracts], np.uint64)

    def winners(play: Any, contract: Any) -> Any:
        codes = np.from_dlpack(play.combine_chunks().flatten()).reshape(len(play), -1, 4)
        cards = codes.astype(np.uint64) % 64
        ranking: Any = np.from_dlpack(contract.combine_chunks())
        best = cards[..., 0]
        for card in (cards[..., 1], cards[..., 2], cards[..., 3]):
            best = np.where(beaten_by[ranking[:, None], best] >> card & 1, card, best)
        masks = np.bitwise_or.reduce((codes[..., 3] < 64).astype(np.uint64) << best, axis=1)
        return pa.Array.from_buffers(pa.uint64(), len(masks), [None, pa.py_buffer(masks)])

    add_arrow_function(connection, "stored_winners", winners, ["UTINYINT[]", "UBIGINT"], "UBIGINT")
    labels = ", ".join(quoted(each or "") for each in contracts)
    connection.execute(f"""
        CREATE MACRO stored.winners(play, contract) AS stored_winners(
            play::UTINYINT[], coalesce(enum_code(try_cast(contract AS ENUM ({labels}))), 0)
        )
    """)
