"""The manual's examples work as they stand, in the order in which a reader meets them."""

import re
import shlex
from pathlib import Path

import pytest

import trickwise
from support.commands import command
from support.git import git
from support.outside import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.*)")?\n((?s:.*?))^```', re.MULTILINE)


def name_of(page):
    return str(page.relative_to(CHECKOUT))


def type_in(line):
    words = shlex.split(line, comments=True)
    if words[0] == "git":
        return git(*words[1:])
    assert words[0] == "trickwise"
    words, redirect = (words[:-2], words[-1]) if ">" in words[-2:-1] else (words, None)
    if words[1] in ("match", "run", "solve", "tune") or words[1:3] == ["ladder", "run"]:
        words.append("--workers=0")  # Starting Ray each time would take minutes.
    printed = command(*words[1:], status=int(line.endswith("The status is 1."))).stdout
    if redirect:
        Path(redirect).write_text(printed)
    return printed


def edit(diff):
    """Make the change that a page shows: a file's name, and then lines to take out and put in."""
    name, *lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
    path = Path(name.strip())
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("^```(sh|sql)$", page.read_text(), re.M)]
    + [CHECKOUT / "docs/table.md"],
    ids=name_of,
)
def test_the_examples_run(page):
    scope, printed, folder = {}, "", None
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            Path(title).write_text(text)
        elif language == "diff":
            edit(text)
        elif language == "python":
            exec(text, scope)
        elif language == "sql":
            assert trickwise.Results(folder).sql(text), text
        elif language == "sh":
            printed = "".join(map(type_in, text.splitlines()))
            folder = [folder, *re.findall(r"--out (\S+)", text)][-1]
        elif language == "output":
            assert text.rstrip() in printed


@pytest.mark.long_run
def test_the_readme_shows_what_the_demo_prints():
    shown = next(
        text for language, _, text in BLOCK.findall(PAGES[0].read_text()) if "rating" in text
    )
    assert shown in command("run", CHECKOUT / "examples/demo.toml").stdout


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
