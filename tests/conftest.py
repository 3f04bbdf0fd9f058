import os
from contextlib import ExitStack, nullcontext
from pathlib import Path

import pytest
from hypothesis import settings

from support.commands import forgetting_robots
from support.skips import pytest_make_collect_report, pytest_runtest_makereport  # noqa: F401
from trickwise.tournament.pools.ray import local_ray
from trickwise.tournament.pools.ray.internals import QUIET_RAY

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Ray writes its token to HOME, and this file keeps it from asking cloud services."""
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.delenv("RAY_ADDRESS", raising=False)
        patch.delenv("XDG_CACHE_HOME", raising=False)
        yield home


@pytest.fixture(scope="session", autouse=True)
def start_shared_ray(private_home):
    """The first run in this process that needs Ray starts it, and later ones use the same."""
    start_own = local_ray.local_ray

    def start(cpus=2, gpus=0):
        assert not gpus, "a run with GPUs needs a process of its own"
        if not local_ray.is_running():
            stack.enter_context(start_own(2, 0))
            for name in QUIET_RAY:  # A command in its own process must set these for itself.
                del os.environ[name]
        return nullcontext()

    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setattr(local_ray, "local_ray", start)
        yield start


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with forgetting_robots():
        yield


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="solve all 100 of DDS's listed deals")
    parser.addoption("--strict-skips", action="store_true", help="fail on an unexpected skip")


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that none of them is left running alone at the end."""
    first = ["tournament", "app", "analysis"]
    folders = {item: item.path.relative_to(Path(__file__).parent).parts[0] for item in items}
    items.sort(key=lambda item: [*first, folders[item]].index(folders[item]))
