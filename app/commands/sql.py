"""`trickwise sql`"""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress

import click
import duckdb

from trickwise.analysis.database.dataset import distinct
from trickwise.analysis.database.statements import Connection, cause_of
from trickwise.commands.options import format_option
from trickwise.commands.output import Row, print_rows
from trickwise.core.errors import UsageError

# The columns with which DuckDB acknowledges a statement that asks nothing.
NO_ANSWER: tuple[list[str], ...] = ([], ["Count"], ["Success"])


@click.command()
@click.argument("words", metavar="DIR... [QUERY]", nargs=-1, required=True)
@format_option
def sql(words: tuple[str, ...], form: str) -> None:
    """Query a results folder, or several together, with DuckDB's SQL.

    With no QUERY it reads statements from standard input, with a prompt at a terminal.
    """
    from trickwise.results import Results

    has_query = len(words) > 1 and not os.path.isdir(words[-1])  # noqa: PTH112
    folders, query = (words[:-1], words[-1]) if has_query else (words, None)
    connection = Results(*folders).connect()
    if query is None and sys.stdin.isatty():
        _prompt(connection, form)
    else:
        print_query(connection, sys.stdin.read() if query is None else query, form)


def print_query(connection: Connection, query: str, form: str) -> None:
    def rows() -> Iterator[Row]:
        while some := connection.fetchmany(2048):
            yield from some

    try:
        for statement in connection.extract_statements(query):
            names = [column[0] for column in connection.execute(statement).description or ()]
            if statement.type == duckdb.StatementType.SELECT or names not in NO_ANSWER:
                print_rows(form, distinct(names), rows())
    except (duckdb.Error, UnicodeError) as error:
        raise UsageError(cause_of(error)) from None
    except RuntimeError as error:
        if "interrupted" not in str(error):
            raise
        raise KeyboardInterrupt from None


def _prompt(connection: Connection, form: str) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` line editing and history)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # Ctrl-C ends only a statement.
    listing = "SELECT view_name FROM duckdb_views WHERE schema_name = 'main' AND NOT temporary"
    views = ", ".join(sorted(name for (name,) in connection.execute(listing).fetchall()))
    click.echo(f"Views: {views}.\nEnd a statement with a semicolon. Ctrl-D leaves.", err=True)
    typed = ""
    while True:
        try:
            typed += input("  ...> " if typed else "sql> ") + "\n"
            if typed.strip(" \n;.\\") in ("quit", "exit", "q"):
                return
            if typed.rstrip().endswith(";") or not typed.strip():
                statement, typed = typed, ""
                print_query(connection, statement, form)
        except UsageError as error:
            click.echo(f"Error: {error}", err=True)
        except KeyboardInterrupt:
            typed = ""
            click.echo(err=True)
        except EOFError:
            click.echo(err=True)
            return
