from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from surrobench.errors import InputError
from surrobench.reporting import bands
from tests.reporting.samples import INPUT, TARGET

pytestmark = pytest.mark.filterwarnings("error")


def spans(count=4):
    """Of two targets; the last concept is the narrowest."""
    centre, half = np.arange(count) * 10.0, np.arange(count, 0, -1)
    columns = {"nominal": centre, "minimum": centre - half, "maximum": centre + half}
    one = pd.DataFrame(columns).assign(model="m", cv_nrmse=0.1)
    one = one.assign(minimum_low=one["minimum"] - 1, maximum_high=one["maximum"] + 2)
    other = one.assign(target="mass", maximum=one["maximum"] + 0.5)
    return pd.concat([one.assign(target=TARGET), other], ignore_index=True)


@pytest.fixture
def plotted(tmp_path, monkeypatch):
    def plot(table, against):
        figures = []
        monkeypatch.setattr(bands, "render_signed", lambda figure, _: figures.append(figure) or b"")
        bands.plot_bands(table, against, tmp_path / "b.svg")
        return figures[0].axes

    return plot


def segments(axes, which=1):
    return np.array(
        [[x, low, high] for (x, low), (_, high) in axes.collections[which].get_segments()]
    )


def test_each_target_has_its_bands_against_the_input(plotted):
    table, against = spans(), pd.Series([1.0, 2.5, 4.0, 9.0], index=[7, 3, 9, 1], name="x")
    for axes, rows in zip(plotted(table, against), (table[:4], table[4:]), strict=True):
        assert_allclose(segments(axes), np.c_[against, rows[["minimum", "maximum"]]])
        assert_allclose(segments(axes, 0), np.c_[against, rows[["minimum_low", "maximum_high"]]])
        assert_allclose(axes.lines[0].get_xydata(), np.c_[against, rows["nominal"]])


def test_without_an_input_concepts_go_by_span(plotted):
    assert_allclose(segments(plotted(spans(), None)[0])[[0, -1]], [[1, 29, 31], [4, -4, 4]])


def test_concepts_stand_side_by_side_at_their_text(plotted):
    axes = plotted(spans(), pd.Series(["steel", "alu", "steel", None], name="material"))[0]
    names = [label.get_text() for label in axes.get_xticklabels()]
    found = {low: names[round(x)] for x, low, _ in segments(axes)}
    assert found == {-4: "steel", 7: "alu", 18: "steel", 29: "(empty)"}
    assert len(set(segments(axes)[:, 0])) == 4


def test_too_many_concepts_are_thinned_and_it_says_so(plotted):
    axes = plotted(spans(5000), None)[0]
    assert len(segments(axes)) == 1000
    assert any("1,000 of 5,000 concepts" in text.get_text() for text in axes.figure.texts)


@pytest.mark.parametrize(("name", "start"), [("b.pdf", b"%PDF"), ("b.PNG", b"\x89PNG")])
def test_formats_with_one_concept_and_no_intervals(tmp_path, name, start):
    table = spans(1).assign(minimum_low=np.nan, maximum_high=np.nan, cv_nrmse=np.nan)
    bands.plot_bands(table, pd.Series([2], name=INPUT), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_names_stay_text(tmp_path):
    bands.plot_bands(spans(), pd.Series([1, 2, 3, 4], name=f"{INPUT}\x01"), tmp_path / "b.svg")
    assert INPUT in {element.text for element in ElementTree.parse(tmp_path / "b.svg").iter()}


@pytest.mark.parametrize("name", ["b.jpg", "svg"])
def test_other_formats_are_refused(tmp_path, name):
    with pytest.raises(InputError, match=r"\.svg, \.pdf or \.png"):
        bands.check_plot(tmp_path / name)


@pytest.mark.parametrize("name", ["b.svg", "b.pdf", "b.png"])
def test_only_our_own_unedited_plot_is_replaced(tmp_path, name):
    path = tmp_path / name
    bands.plot_bands(spans(2), None, path)
    first = path.read_bytes()
    bands.plot_bands(spans(3), None, path)
    assert path.read_bytes() != first
    if name == "b.png":
        assert matplotlib.image.imread(path).ndim == 3
    Figure().savefig(path)
    for theirs in (path.read_bytes(), first + b"a note"):
        path.write_bytes(theirs)
        with pytest.raises(InputError, match="would be replaced"):
            bands.plot_bands(spans(), None, path)
        assert path.read_bytes() == theirs
