import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, and small matrices gain nothing from threads.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")

QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)


@pytest.fixture
def browser():
    """For one test, since Playwright holds the thread's event loop while it is open."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="session", autouse=True)
def _never_the_users_cache(tmp_path_factory):
    os.environ["SURROBENCH_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of published tables, which have their own licences and are not in this project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("SURROBENCH_DATA", default))
    if not folder.is_dir():
        pytest.skip("the published tables are absent; SURROBENCH_DATA names their folder")
    return folder


@pytest.fixture
def troubled(tmp_path):
    """Makes config entries for the model in data/troubled.py."""
    shutil.copy(Path(__file__).parent / "data" / "troubled.py", tmp_path)

    def entry(label, **params):
        params = {"log": str(tmp_path / f"{label}.log"), **params}
        return {"class": "troubled.py:Troubled", "label": label, "params": params}

    return entry
