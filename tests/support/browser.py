"""Real Chromium, driven by Playwright. A test module imports the fixtures `chromium` and `page`."""

import os
import shutil

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")
WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
# Without these, Chromium calls its maker's servers. The last leaves it no name to look up.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def chromium():
    driver = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not path:
        pytest.skip("Chromium is not on PATH: install it, or set CHROMIUM to its program")
    with driver.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """A fresh tab. A script's error, a broken content policy or an outside request fails it."""
    context = chromium.new_context(viewport=WIDE, reduced_motion="reduce")
    context.set_default_timeout(30_000)
    problems = []

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")):
            problems.append(request.url)

    def note_message(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    context.on("weberror", lambda event: problems.append(event.error))
    context.on("request", note_request)
    context.on("console", note_message)
    yield context.new_page()
    context.close()
    assert not problems


def small_targets(tab):
    """The visible controls that a finger cannot find: those that show under 40 px either way."""
    return tab.evaluate("""() => [...document.querySelectorAll(
        "button, select, input, summary, a[href], .move")].filter((each) => {
            if (!each.checkVisibility() || each.closest("body:has(dialog[open]) > :not(dialog)")) {
                return false;
            }
            each.scrollIntoView({block: "center", inline: "center"});
            const {left, top, width, height} = each.getBoundingClientRect();
            const corners = [[4, 4], [38, 38]].map(([x, y]) => [left + x, top + y]);
            const isCovered = each.matches(".tw-card") &&
                corners.some((at) => !each.contains(document.elementFromPoint(...at)));
            return width < 39.5 || height < 39.5 || isCovered;
        }).map((each) => each.outerHTML.slice(0, 90))""")


def cut_texts(tab, selector):
    return tab.eval_on_selector_all(
        selector,
        """(all) => all.filter((each) => each.checkVisibility() &&
            Math.max(each.scrollWidth - each.clientWidth, each.scrollHeight - each.clientHeight) > 1
        ).map((each) => each.textContent)""",
    )


def is_in_view(tab, selector):
    box = tab.locator(selector).first.bounding_box()
    return -1 <= box["y"] < tab.viewport_size["height"]
