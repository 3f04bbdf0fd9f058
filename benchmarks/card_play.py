"""The tricks that bridge's card players give away, summed card by card against double dummy."""

import time
from collections.abc import Iterable, Iterator
from statistics import fmean, stdev

import trickwise
from benchmarks.measuring import report
from trickwise.core.bridge.double_dummy import costly_cards
from trickwise.core.positions.record import read_record
from trickwise.robots import Deal, Seat, Strain, estimate_tricks

PLAYERS = (("basic", 150, None), ("heuristic", 1000, 1.8), ("pimc", 300, 0.7))


def bid_tables(player: str, seed: str) -> Iterator[trickwise.Table]:
    """Tables at which `sayc` has reached a contract, with `player` about to lead."""
    table = trickwise.Table("bridge", seed=seed)
    while True:
        table.seat("NESW", "sayc")
        table.start_board()
        while table.to_act and not hasattr(table.view(), "dummy"):
            table.step()
        if table.to_act:
            table.seat("NESW", player)  # It gets the convention card of `sayc`.
            yield table


def given_away(tables: Iterable[trickwise.Table], deals: int) -> str:
    losses, seconds = [], 0.0
    for _, table in zip(range(deals), tables, strict=False):
        declarer, started = table.view().declarer, time.process_time()
        table.play_out()
        seconds += time.process_time() - started
        slips = list(costly_cards(read_record(table.position())))
        declaring = sum(each.cost for each in slips if each.seat in (declarer, declarer.opposite))
        lead = sum(each.cost for each in slips if (each.trick, each.seat) == (1, declarer.left))
        losses.append((declaring, sum(each.cost for each in slips) - declaring, lead))
    declaring, defending, lead = (
        f"{fmean(each):.2f} ± {1.96 * stdev(each) / len(each) ** 0.5:.2f}"
        for each in zip(*losses, strict=True)
    )
    return (
        f"{len(losses):,} deals: {declaring} as declarer, {defending} in defence, "
        f"of which the lead {lead}; {seconds / len(losses):.2g} s a table"
    )


def card_play() -> None:
    for player, deals, target in PLAYERS:
        measured = given_away(bid_tables(player, "card play"), deals)
        print(f"  {player}, {measured}" + f", target {target}" * bool(target), flush=True)


def speeds() -> None:
    def seconds(*robots: str, boards: int, play: str = "cards") -> float:
        start, rules = time.process_time(), {"play": play}
        trickwise.run(robots, rules=rules, boards=boards, seed="speed", workers=0).close()
        return (time.process_time() - start) / boards

    seconds("sayc", "bbs", boards=1, play="estimated")  # The first run pays for the imports.
    tables = 2 / seconds("sayc+heuristic", "bbs+heuristic", boards=100_000)
    print(f"  heuristic in every seat: {tables:,.0f} tables a core-second, target 10,000")
    solved = seconds("sayc", "bbs", boards=200, play="double_dummy")
    estimated = seconds("sayc", "bbs", boards=100_000, play="estimated")
    report("A bidding match, estimated against solved", [solved / estimated], "1,000x")
    with trickwise.run(
        ["bbs+passive", "passive"], boards=10_000, seed="speed", workers=0
    ) as results:
        deals = [Deal(row["deal"]) for row in results.sql("SELECT DISTINCT deal FROM results")]
    start = time.process_time()
    for deal in deals:
        for strain in Strain:
            estimate_tricks(deal, strain, Seat.SOUTH)
    each = (time.process_time() - start) / len(deals) / len(Strain)
    print(f"  An estimate, called from Python: {each * 1e6:.1f} microseconds")
    tables = 2 / seconds("a=neural", "b=neural", boards=20_000, play="estimated")
    print(f"  neural in every seat: {tables:,.0f} tables a core-second, target 5,000")
    level = seconds("sayc,level=3", "bbs", boards=300, play="estimated") / 2
    print(f"  sayc,level=3 in two seats: {level:.3f} s a table, target 0.1")
