"""Trickwise in a real kernel."""

import os
import threading
from importlib.util import find_spec

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient

import trickwise
from support.browser import chromium, page  # noqa: F401
from support.commands import shard_files, wait_for
from support.outside import CHECKOUT

pytestmark = pytest.mark.processes


@pytest.fixture(autouse=True)
def data_frames(monkeypatch):
    """pandas and polars are installed apart, since DuckDB would import them in every other test."""
    path = [os.environ.get("PYTHONPATH"), str(CHECKOUT / "build/frames")]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, path)))


@pytest.fixture
def kernel():
    """Runs a cell, and gives what it showed by kind."""
    manager, client = start_new_kernel()

    def run(code, error=None):
        shown = {"stdout": "", "stderr": ""}

        def keep(message):
            content = message["content"]
            shown.update(content.get("data", {}))
            if message["msg_type"] == "stream":
                shown[content["name"]] += content["text"]

        reply = client.execute_interactive(code, output_hook=keep, timeout=120)["content"]
        assert reply.get("ename") == error, "\n".join(reply.get("traceback", ()))
        return shown | {"error": "".join(reply.get("traceback", ()))}

    run.interrupt = manager.interrupt_kernel
    run("import asyncio, time, trickwise\nfrom trickwise.robots import *")
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_the_example_goes_from_a_cell_to_a_plot_without_ipywidgets(page):  # noqa: F811
    assert not find_spec("ipywidgets")
    notebook = nbformat.read(CHECKOUT / "examples/notebook.ipynb", 4)
    NotebookClient(notebook, timeout=120).execute()
    shown = [
        each["data"]
        for cell in notebook.cells
        for each in cell.get("outputs", ())
        if "data" in each
    ]
    verdict, why, board, plot = shown
    assert "sayc beats Eager" in verdict["text/html"]
    assert "By the points" in why["text/html"]
    assert "image/png" in plot
    page.set_content(board["text/html"])
    assert (
        "The tables part at move" in page.frame_locator("iframe").locator("#parting").inner_text()
    )


def test_what_cells_define_plays_and_can_be_defined_anew(kernel):
    for call, suit, cards in ("1C", "spades", 3), ("1D", "hearts", 2):
        kernel(f"""
class Mine(BridgeRobot):
    async def bid(self, view):
        await asyncio.sleep(0)
        return {call!r} if {call!r} in view.legal else "Pass"

def long_suit(deal):
    return len(deal["N"].{suit}) >= 6

from trickwise.games import CardGame

class Tiny(CardGame):
    name, seats = "tiny", 2
    def play_hand(self, table):
        table.deal({cards})
        yield table.play_tricks("N")
        return table.tricks_won
""")
        kernel(f"""
for workers in (0, None):
    options = dict(boards=4, filter=long_suit, workers=workers)
    played = trickwise.match((Mine, "basic"), "passive", **options)
    assert played.faults == (0, 0)
    assert {{row["contract"] for row in played.sql("FROM results")}} == {{{call!r}}}
    assert all(len(Deal(row["deal"])["N"].{suit}) >= 6 for row in played.sql("FROM results"))
    tiny = trickwise.match("ismcts", "random", game=Tiny, boards=2, workers=workers)
    assert {{len(row["play"]) for row in tiny.sql("FROM results")}} == {{{2 * cards}}}
""")


def test_an_interrupt_stops_a_run_that_shows_its_progress_and_keeps_its_boards(kernel):
    kernel("class Slow(BridgeRobot):\n    def bid(self, view): time.sleep(0.003); return 'Pass'")
    call = "trickwise.match(Slow, 'bbs', boards={}, seed='s', out='kept')"
    threading.Thread(
        target=lambda: wait_for(lambda: shard_files("kept")) and kernel.interrupt()
    ).start()
    stopped = kernel(call.format(400), "KeyboardInterrupt")
    assert "boards/s" in stopped["stderr"]
    assert "The finished boards are in kept" in stopped["error"]
    assert 0 < trickwise.Results("kept").match("Slow", "bbs").boards < 400
    assert "Of 400 boards" in kernel(call.format(400))["text/html"]


def test_things_are_drawn_and_names_stay_text(kernel, page):  # noqa: F811
    kernel("results = trickwise.run(['<b>x</b>=bbs', 'sayc', 'passive'], boards=5, workers=0)")
    for code in ("results", "results.leaderboard()", "results.match('<b>x</b>', 'sayc')"):
        page.set_content(kernel(code)["text/html"])
        assert "<b>x</b>" in page.inner_text("body")
        assert page.locator("img").count() == 1
    kernel("table = trickwise.Table('bridge', seed='s'); table.seat('NESW', 'sayc')")
    kernel("while len(table.view().played) < 2: table.step()")
    cards = {"Hand('AKQ32.K4.J98.762')": 13, "table.deal": 52, "table": 52}
    cards |= {"trickwise.Table('schafkopf').view()": 8}
    cards |= {"trickwise.Table('euchre').view()": 5}
    for code, count in cards.items():
        page.set_content(kernel(code)["text/html"])
        drawn = page.frame_locator("iframe").locator(".tw-card[data-card]")
        drawn.first.wait_for()
        assert drawn.count() == count, code
    frames = kernel("q = results.connect().sql('FROM swings'); len(q.df()), q.pl().height")
    assert frames["text/plain"] == "(30, 30)"
