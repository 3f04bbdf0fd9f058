from pathlib import Path

import pytest
from hypothesis import settings

from trickwise.tournament.pools.ray_local import local_ray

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


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def shared_ray():
    """One local Ray for a module's runs from Python, since each start takes seconds."""
    with local_ray(2, 0):
        yield


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="solve all 100 of DDS's listed deals")


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that none of them is left running alone at the end."""
    first = ["tournament", "app", "analysis"]
    folders = {item: item.path.relative_to(Path(__file__).parent).parts[0] for item in items}
    items.sort(key=lambda item: [*first, folders[item]].index(folders[item]))
