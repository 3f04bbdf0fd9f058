"""The ladder's site on loopback, through a browser, the command line and plain requests."""

import io
import json
import os
import shutil
import signal
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from support.browser import PHONE, WIDE, chromium, is_in_view, page, small_targets  # noqa: F401
from support.commands import HEADER, end, family, refusal, wait_for, write_robot
from support.ladders import BOLD, BROKEN, LOWEST, ladder, site_of, zip_of
from trickwise.ladder.archives import MAX_BYTES
from trickwise.ladder.ladder import UPLOADS_AN_HOUR, new_ladder
from trickwise.tournament.config.spec import Spec

ODD_NAME = "<i>Zoë</i> & 'co'/?#"
SEED = "a seed that is long enough"


@pytest.fixture
def club():
    return new_ladder(Path("club"), Spec(robots=["bbs+heuristic"] * 2, seed=SEED))


def assert_fits(tab):
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not tab.locator("i, pre b").count()


@pytest.mark.sandbox
@pytest.mark.parametrize("screen", [WIDE, PHONE], ids=["wide", "phone"])
def test_the_whole_story_in_a_browser(club, page, screen):  # noqa: F811
    token = club.issue_token(ODD_NAME)
    page.set_viewport_size(screen)

    def upload(name, content, outcome):
        page.get_by_role("link", name="Submit").click()
        page.get_by_label("Your token").fill(token)
        page.set_input_files("[name=file]", {"name": name, "mimeType": "", "buffer": content})
        assert screen == WIDE or not small_targets(page)
        page.get_by_role("button", name="Submit").click()
        page.get_by_text(outcome).wait_for()
        assert_fits(page)

    with site_of() as site:
        page.goto(site.url)
        live = page.context.new_page()
        live.goto(site.url)
        upload("mine.py", (HEADER + BOLD).encode(), "Version 1: passed")
        live.get_by_role("link", name=ODD_NAME).wait_for()
        wait_for(lambda: site.boards()[ODD_NAME])
        upload("mine.py", (HEADER + BROKEN).encode(), "Version 2: failed")
        assert "<b>my secret</b>" in page.inner_text("pre")
        assert "accepted" not in page.inner_text("main")
        assert "Version 1: passed its check, and stands" in page.inner_text("main")
        page.reload()
        page.get_by_text("Version 2: failed").wait_for()
        page.go_back()
        page.get_by_label("Your token").wait_for()
        page.go_forward()
        page.get_by_text("Version 2: failed").wait_for()
        assert len(club.index.rows("SELECT * FROM uploads")) == 2
        upload("mine.zip", b"not a zip", "cannot read the zip")
        upload("mine.zip", zip_of({"bot/mine.py": HEADER + LOWEST}), "Version 3: passed")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download its code").first.click()
        assert zipfile.ZipFile(download.value.path()).namelist() == ["mine.py"]

        wait_for(lambda: club.standings().history(ODD_NAME)[2]["verdict"] == "Beats version 1")
        page.get_by_role("link", name="Leaderboard").click()
        assert_fits(page)
        page.get_by_role("link", name=ODD_NAME).click()
        assert "Beats version 1" in page.inner_text("#versions")
        assert page.locator(".ratings .level").count()
        assert page.locator(".ratings circle").count() == 2
        assert "house" in page.inner_text("#head-to-head")
        board = page.locator("[data-place]").last
        board.click()
        assert board.get_attribute("aria-pressed") == "true"
        assert f"{ODD_NAME}@3 calls Pass" in page.inner_text("#viewer")
        assert is_in_view(page, "#shown")
        assert page.locator("#viewer .tw-card").count() >= 52
        assert_fits(page)
        assert screen == WIDE or not small_targets(page)


@pytest.mark.sandbox
def test_nobody_sees_or_acts_as_another(club):
    ann, bo = club.issue_token("Ann"), club.issue_token("Bo")
    talker = LOWEST.replace("return view", "print('my secret')\n        return view")
    write_robot("mine.py", talker)
    write_robot("broken.py", BROKEN)
    with site_of() as site:
        said = ladder("submit", site.url, "mine.py", f"--token={ann}").stderr
        assert "Version 1 of Ann is on the ladder" in said
        assert "Sending 1 file: mine.py" in said
        assert "keeps its boards" in ladder("submit", site.url, "mine.py", f"--token={ann}").stderr
        said = ladder("submit", site.url, "broken.py", f"--token={ann}", status=1).stderr
        assert "my secret" in said
        wait_for(lambda: "my secret" in site.json("own.json", ann)["versions"][1]["log"])
        code = zipfile.ZipFile(io.BytesIO(site.ask("code?version=1", ann)[1]))
        assert b"my secret" in code.read("mine.py")

        public = ["", "leaderboard.json", "entrant?name=Ann", "entrant.json?name=Ann&version=2"]
        for path in (*public, "entrant.json?name=Ann", "submit.json", "own.json?name=Ann"):
            status, body = site.ask(path, bo)
            assert status == 200 and b"my secret" not in body and SEED.encode() not in body
        assert site.ask("code?version=1&name=Ann", bo)[0] == 404
        assert "for Bo, not Ann" in refusal(
            "ladder", "submit", site.url, "mine.py", "--name=Ann", f"--token={bo}"
        )
        club.revoke_token("Ann")
        for token in (None, ann, "tw_guess"):
            assert site.ask("submit.json", token, zip_of({"mine.py": ""}))[0] == 403
            assert site.ask("own.json", token)[0] == site.ask("code?version=1", token)[0] == 403
        assert site.ask("", headers={"Host": "elsewhere.test"})[0] == 403
        assert [len(club.index.versions("entrant = ?", name)) for name in ("Ann", "Bo")] == [2, 0]
        Path("bo.zip").write_bytes(zip_of({"mine.py": HEADER + LOWEST}))
        assert "Bo is on the ladder" in ladder("submit", site.url, "bo.zip", f"--token={bo}").stderr


@pytest.mark.sandbox
def test_an_upload_is_in_the_sandbox_from_its_import_on_and_outlives_a_kill(club):
    token, mark = club.issue_token("Ann"), Path("mark").absolute()
    manifest = Path("club/results/manifest.json").absolute()
    assert manifest.exists()
    prier = f"""
assert not os.path.exists({str(manifest)!r})
try:
    open({str(mark)!r}, "w")
except OSError:
    pass
"""
    with site_of() as site:
        site.upload(token, prier + LOWEST)
        end(family(site.process))
    with site_of() as site:
        assert site.checked(token)["state"] == "good"
        wait_for(lambda: site.boards()["Ann"])
    assert not mark.exists()


@pytest.mark.sandbox
def test_one_that_hangs_on_import_holds_up_nobody_and_uploads_are_rationed(club):
    ann, bo = club.issue_token("Ann"), club.issue_token("Bo")
    with site_of() as site:
        for number in range(UPLOADS_AN_HOUR):
            site.upload(ann, f"time.sleep(600 + {number})\n" + LOWEST)
        status, body = site.ask("submit.json", ann, zip_of({"mine.py": ""}))
        assert status == 429 and "in an hour" in json.loads(body)["error"]
        site.upload(bo, LOWEST)
        wait_for(lambda: site.boards().get("Bo"), seconds=45)
        assert {each["state"] for each in site.json("own.json", ann)["versions"]} == {"waiting"}


def test_without_a_sandbox_uploading_is_off(club):
    token = club.issue_token("Ann")
    assert not shutil.which("bwrap", path=str(Path.cwd()))
    with site_of(env=os.environ | {"PATH": str(Path.cwd())}) as site:
        assert b"Uploading is off" in site.ask("submit")[1]
        assert site.ask("submit.json", token, zip_of({"mine.py": HEADER + LOWEST}))[0] == 403
    assert not club.index.versions("entrant = 'Ann'")


@pytest.mark.sandbox
def test_forms_explain_themselves_and_updates_keep_the_focus_and_show_faults(club, page):  # noqa: F811
    token = club.issue_token("Ann")
    club.submit("Bo", "passive", is_sandboxed=False)
    page.set_viewport_size(PHONE)
    with site_of("club", "--public-name=ladder.test:8443") as site:
        assert site.ask("", headers={"Host": "ladder.test:8443"})[0] == 200
        page.goto(site.url + "own")
        page.get_by_label("Your token").fill(token)
        page.get_by_role("button", name="Show my entries").click()
        page.get_by_text("You have submitted nothing yet").wait_for()

        page.get_by_role("link", name="Submit").click()
        large = {"name": "a.zip", "mimeType": "", "buffer": bytes(MAX_BYTES + 1)}
        page.set_input_files("[name=file]", large)
        assert "may have 20 MiB" in page.inner_text("#error")
        status, body = site.ask("submit.json", token, b"PK", {"Content-Length": 2 * MAX_BYTES})
        assert (status, "20 MiB" in json.loads(body)["error"]) == (413, True)
        for _ in range(UPLOADS_AN_HOUR + 1):
            assert site.ask("submit.json", token, b"not a zip")[0] == 400
        for source in "class Mine(SpadesRobot): pass", LOWEST + LOWEST.replace("Mine", "Other"):
            site.upload(token, source)
            error = site.checked(token)["error"]
            assert error
            assert not any(word in error for word in ("--game", ":Class"))

        wait_for(lambda: site.boards()["Bo"] >= 200)
        page.goto(site.url)
        page.get_by_role("link", name="Bo", exact=True).focus()
        club.index.rows("UPDATE matches SET other_faults = 7, boards = boards + 1")
        page.get_by_text("7 faults").wait_for()
        assert page.inner_text(":focus") == "Bo"

        site.process.send_signal(signal.SIGINT)
        assert "Traceback" not in site.process.communicate(timeout=60)[1]


@pytest.mark.sandbox
def test_the_client_keeps_its_token_through_a_redirect_and_tells_a_proxys_status(club):
    token = club.issue_token("Ann")
    Path("a.zip").write_bytes(zip_of({"mine.py": HEADER + LOWEST}))

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(502 if "down" in self.path else 308)
            self.send_header("Location", site.url + self.path.rpartition("/")[2])
            self.end_headers()

    with site_of() as site, HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        address, rest = f"http://127.0.0.1:{proxy.server_port}", ("a.zip", f"--token={token}")
        assert "502 Bad Gateway" in ladder("submit", f"{address}/down", *rest, status=1).stderr
        assert "Ann is on the ladder" in ladder("submit", f"{address}/old", *rest).stderr
        proxy.shutdown()
