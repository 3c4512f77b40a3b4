"""The bars of `sobol --plot`."""

from xml.etree import ElementTree

import pytest

import surrobench as sb
from surrobench.reporting import indices
from surrobench.reporting.style import house_style
from tests.reporting.samples import INPUT


def test_bars_are_the_indices_with_the_strongest_input_first(tmp_path):
    runs = sb.sample("lhs", 30, inputs={"a": [-1, 1], INPUT: [-1, 1]})
    runs["y"], runs["flat"] = runs[INPUT] * (1 + runs.a), 1.0
    options = {"bounds": {"a": [-1, 1], INPUT: [-1, 1]}, "models": "quadratic", "jobs": 1}
    table = sb.sobol(runs, targets=["y", "flat"], plot=tmp_path / "s.svg", folds=3, **options)
    assert {INPUT, "y", "flat"} <= {
        own.text for own in ElementTree.parse(tmp_path / "s.svg").iter()
    }
    with house_style():
        axes = indices.draw(table).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == [INPUT, "a"]
    widths = {bars.get_label(): [bar.get_width() for bar in bars] for bars in axes.containers}
    assert widths["total"] == pytest.approx([1, 0.25], abs=0.01)
    assert widths["first"] == pytest.approx([0.75, 0], abs=0.01)


def test_a_model_of_noise_is_marked(tmp_path):
    runs = sb.sample("lhs", 30, inputs={"a": [0, 1], "b": [0, 1], "y": [0, 1]})
    sb.sobol(runs, targets="y", plot=tmp_path / "s.svg", models="linear", folds=3, jobs=1)
    assert "y (unreliable model)" in (tmp_path / "s.svg").read_text()


def test_a_function_is_drawn_too(tmp_path):
    sb.sobol(
        lambda X: X[:, 0],
        [[0, 1]] * 2,
        correlations=[("x1", "x2", 0.5)],
        samples=64,
        plot=tmp_path / "s.svg",
    )
    assert "Shapley effect" in (tmp_path / "s.svg").read_text()
