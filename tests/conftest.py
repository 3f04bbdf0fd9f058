import os
import shutil
from contextlib import ExitStack, nullcontext
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from support.commands import forgetting_robots
from support.skips import pytest_make_collect_report, pytest_runtest_makereport  # noqa: F401
from trickwise.tournament.pools.ray import local_ray
from trickwise.tournament.pools.ray.connection import AT_ONCE, RayConnection
from trickwise.tournament.pools.ray.internals import QUIET_RAY

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Ray writes its token to HOME, and this file keeps it from asking cloud services."""
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as changes:
        changes.setenv("HOME", str(home))
        changes.delenv("RAY_ADDRESS", raising=False)
        changes.delenv("XDG_CACHE_HOME", raising=False)
        yield home


class SharedRay(ExitStack):
    """One real local Ray for the runs in this process, since each start takes seconds."""

    start_own = staticmethod(local_ray.local_ray)

    def start(self, cpus=2, gpus=0):
        assert not gpus, "a run with GPUs needs a process of its own"
        if not local_ray.is_running():
            self.enter_context(self.start_own(2, 0))
            for name in QUIET_RAY:  # A command in its own process must set these for itself.
                del os.environ[name]
        return nullcontext()


@pytest.fixture(scope="session")
def shared_ray(private_home):
    with SharedRay() as ray, pytest.MonkeyPatch.context() as changes:
        changes.setattr(local_ray, "local_ray", ray.start)
        yield ray


@pytest.fixture(scope="module", autouse=True)
def stop_idle_ray(shared_ray):
    """Even an idle Ray uses the processor, so it ends after any file that has no use for it."""
    with patch.object(
        RayConnection, "close", autospec=True, side_effect=RayConnection.close
    ) as used:
        yield
    if not used.called:
        shared_ray.close()


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with forgetting_robots():
        yield


@pytest.fixture(autouse=True)
def ray_at_once(request, monkeypatch):
    """Tests that are about Ray get it, however short their runs."""
    if request.path.parent.name == "pools" or "ray" in request.node.originalname.split("_"):
        monkeypatch.setenv(AT_ONCE, "1")


def pytest_addoption(parser):
    parser.addoption(
        "--thorough", action="store_true", help="hold the solver to DDS on far more deals"
    )
    parser.addoption("--strict-skips", action="store_true", help="fail on an unexpected skip")


def pytest_runtest_setup(item):
    if item.get_closest_marker("sandbox") and not shutil.which("bwrap"):
        pytest.skip("this needs bubblewrap")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker("browser")
    # The slowest files go first, so that none of them is left running alone at the end.
    first = ["tournament", "app", "analysis"]
    folders = {item: item.path.relative_to(Path(__file__).parent).parts[0] for item in items}
    items.sort(key=lambda item: [*first, folders[item]].index(folders[item]))
