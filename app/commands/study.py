"""`trickwise study`"""

import secrets
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from trickwise.commands.options import address_option, format_option, moment_options, robots_option
from trickwise.commands.output import Figure, print_rows, print_table, signed, to_json, visible
from trickwise.core.game import game_named
from trickwise.core.positions.record import load_record, read_record, record_in, write_record
from trickwise.workbench.study.study import Study

_COUNT = click.IntRange(1, 100_000)


@click.command()
@click.argument("source", metavar="[FILE | DIR]", default="-")
@click.option("--board", type=int, metavar="N", help="Of the results folder DIR.")
@robots_option
@moment_options
@click.option("--repeat", type=_COUNT, metavar="N", help="Ask the robot N times.  [default: 100]")
@click.option("--beliefs", is_flag=True, help="Say where each unseen card may be.")
@click.option(
    "--rollouts",
    type=click.IntRange(10, 100_000),
    metavar="N",
    help="Play N deals out.  [default: 200]",
)
@click.option("--redeal", is_flag=True, help="Play on by hand in one fitting deal, cards open.")
@click.option("--with", "robot", metavar="ROBOT", help="Seat this robot in place of the record's.")
@click.option("--seed", help="Fixes the samples.  [default: fixed; for --redeal, random]")
@click.option(
    "--workers", type=click.IntRange(0), metavar="N", help="[default: Ray, if it is long]"
)
@address_option
@format_option
def study(
    source: str,
    board: int | None,
    robots: tuple[str, ...],
    repeat: int | None,
    beliefs: bool,
    rollouts: int | None,
    redeal: bool,
    robot: str | None,
    seed: str | None,
    workers: int | None,
    address: str | None,
    form: str,
    **moment: int | None,
) -> None:
    """Study a position record, from FILE or pasted in, or a move of a results folder.

    Unless some are chosen, it runs --repeat, --beliefs and --rollouts.
    """
    if redeal and form != "table":
        raise click.UsageError(f"--redeal is played at the terminal, and has no {form} form")
    record = _record(source, board, robots, moment)
    seed = seed or (secrets.token_hex(8) if redeal else "study")
    subject = Study(record, robot=robot, seed=seed, workers=workers, progress=True, address=address)
    if not (repeat or beliefs or rollouts or redeal):
        repeat, beliefs, rollouts = (None, False, 200) if form == "csv" else (100, True, 200)
    if form == "csv" and sum(map(bool, (repeat, beliefs, rollouts))) > 1:
        raise click.UsageError("CSV holds one table: choose --repeat, --beliefs or --rollouts")
    if form == "table" and (repeat or beliefs or rollouts):
        print(visible(str(subject), keep="\n"), flush=True)
    found: dict[str, Any] = {}
    if repeat:
        found["repeat"] = _repeat(subject, repeat, form)
    if beliefs:
        found["beliefs"] = _beliefs(subject, form)
    if rollouts:
        found["rollouts"] = _rollouts(subject, rollouts, form)
    sys.stdout.flush()
    if form == "json":
        print(to_json(found))
    if redeal:
        _play_on(subject.redeal(), is_pasted=source == "-")


def _record(
    source: str, board: int | None, robots: tuple[str, ...], moment: dict[str, int | None]
) -> str:

    if source != "-" and Path(source).is_dir():
        from trickwise.results import Results

        if board is None:
            raise click.UsageError("give --board, and --move unless the board has a fault")
        results = Results(source)
        game_named(
            results.game
        ).load_rules()  # A record names only a file, whatever that now holds.
        return results.position(board, *robots, **moment)
    if board is not None or robots or any(value is not None for value in moment.values()):
        raise click.UsageError(
            "--board, --robot, --table, --hand-no and --move need a results folder"
        )
    if source != "-":
        return write_record(load_record(Path(source)))
    if sys.stdin.isatty():
        click.echo("Paste a position record, then press Enter and Ctrl-D.", err=True)
    return write_record(record_in(sys.stdin.buffer, "the pasted text"))


def _show(form: str, title: str, rows: list[dict[str, Any]], cells: list[list[object]]) -> None:
    if form == "csv":
        print_rows(form, list(rows[0]), [list(row.values()) for row in rows])
    elif form == "table":
        print(f"\n{title}\n")
        print_table([str(name) for name in cells[0]], cells[1:])
    sys.stdout.flush()


def _repeat(subject: Study, times: int, form: str) -> object:
    choices = subject.repeat(times)
    rows, asked = list(map(asdict, choices)), sum(choice.times for choice in choices)
    cells: list[list[object]] = [
        [" ".join(c.actions) or f"fault: {c.fault}", c.times] for c in choices
    ]
    _show(form, f"Asked {asked:,} times, the robot chose", rows, [["action", "times"], *cells])
    return rows


def _beliefs(subject: Study, form: str) -> object:
    beliefs = subject.beliefs()
    rows: list[dict[Any, Any]] = [{"card": card, **seats} for card, seats in beliefs.items()]
    cells: list[list[object]] = [
        [card, *(Figure(f"{chance:.0%}") for chance in seats.values())]
        for card, seats in beliefs.items()
    ]
    if rows:
        _show(form, "Where the unseen cards may be", rows, [list(rows[0]), *cells])
    return rows


def _rollouts(subject: Study, deals: int, form: str) -> object:
    found = subject.rollouts(deals)
    cells: list[list[object]] = [
        [" ".join(o.actions), *(signed(x, 1) for x in (o.mean, o.difference, o.low, o.high))]
        for o in found.options
    ]
    title = f"Played out in {deals:,} deals: the mean score, and its gap to the best (95%)"
    names: list[object] = ["action", "mean", "gap", "low", "high"]
    _show(form, title, list(map(asdict, found.options)), [names, *cells])
    if found.faults:
        click.echo(f"A stand-in made {found.faults:,} moves at which a robot failed.", err=True)
    if form == "table":
        print(f"\n{found.verdict}")
    return asdict(found) | {"was_wrong": found.was_wrong, "verdict": found.verdict}


def _play_on(record: str, *, is_pasted: bool) -> None:
    from trickwise.table.new_session import session_at
    from trickwise.table.terminal import Terminal

    if is_pasted and not sys.stdin.isatty():
        try:  # The record has used up standard input.
            sys.stdin = Path("/dev/tty").open()  # noqa: SIM115
        except OSError:
            raise click.UsageError("--redeal needs a terminal, or the record in a file") from None
    position = read_record(record)
    seat = position.table().to_act
    assert seat
    with closing(session_at(position, seat, {})) as session:
        Terminal(session, open_cards=True).run()
