import pytest

import surrobench as sb
from tests.explorer.pages import MASS, QUICK, STRESS, Viewer, bracket


@pytest.fixture(scope="package")
def runs():
    return bracket()


@pytest.fixture(scope="package")
def models(runs):
    return sb.fit(runs, [STRESS, MASS], models="krg-ga", **QUICK)


@pytest.fixture(scope="package")
def written(runs, models, tmp_path_factory):
    out, limit = tmp_path_factory.mktemp("page") / "page.html", f"{STRESS}<=200"
    options = {"limits": limit, "title": "<img src=x>", "models": "krg-ga"}
    return sb.explore(runs, [STRESS, MASS], out=out, **options, **QUICK)


@pytest.fixture
def view(browser):
    """Opens a page, which must then make no request and log nothing."""
    opened = []

    def open_page(path):
        opened.append(Viewer(browser, path))
        return opened[-1]

    yield open_page
    for viewer in opened:
        viewer.close()
