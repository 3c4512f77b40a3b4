"""The figures show the tables' numbers, legibly."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from numpy.testing import assert_allclose

from surrobench.reporting.charts.ranking import cliques
from surrobench.reporting.scales import linear_scale, log_scale
from surrobench.reporting.style import house_style, looks_of
from tests.reporting.samples import FUNCTION, MODEL, TARGET, drawn, marks, table

MODELS = {"linear", MODEL, "rbf-sp"}
PROBLEMS = [FUNCTION, "ishigami", f"t:{TARGET}"]


@pytest.fixture(scope="module")
def charts(study):
    return drawn(study)


def first_setting(study, name, problem):
    rows = table(study, name)
    return rows[(rows["problem"] == problem) & ~(rows["noise"] > 0)]


def test_boxes_show_median_and_range(study, charts):
    axes, rows = charts["errors"].figure.axes[1], first_setting(study, "nrmse", "ishigami")
    names = [label.get_text() for label in charts["errors"].figure.axes[0].get_yticklabels()]
    whiskers = {names[int(s[0, 1])]: s[:, 0] for s in axes.collections[0].get_segments()}
    assert set(whiskers) == MODELS
    for row in rows.itertuples():
        assert_allclose(
            marks(axes)[row.model].get_xydata(), [[row.nrmse_median, names.index(row.model)]]
        )
        assert_allclose(whiskers[row.model], [row.nrmse_min, row.nrmse_max])


def test_an_exact_fit_lies_at_the_tick_named_so(charts):
    axes = charts["errors"].figure.axes[0]
    assert axes.get_xticklabels()[0].get_text() == "exact"
    assert marks(axes)[MODEL].get_xdata() == axes.get_xticks()[0]


def test_heat_map_has_each_mean_under_its_model_and_beside_its_problem(study, charts):
    texts = charts["heat_map"].figure.axes[0].texts
    columns = {t.get_text(): t.get_position()[0] for t in texts if t.get_position()[1] < 0}
    rows = {t.get_text(): t.get_position()[1] for t in texts if t.get_position()[0] < 0}
    cells = {text.get_position(): text for text in texts}
    means = table(study, "nrmse").groupby(["problem", "model"])["nrmse_mean"].mean()
    for (problem, model), mean in means.items():
        cell = cells[columns[model], rows[problem]]
        assert float(cell.get_text()) == float(f"{mean:.2g}")
        assert (cell.get_weight() == "bold") == (mean == means[problem].min())


def test_diagram_has_friedmans_ranks(study, charts):
    rows = table(study, "friedman").query("metric == 'nrmse'")
    axes = charts["critical_difference"].figure.axes[0]
    found = {model: line.get_xdata()[0] for model, line in marks(axes).items()}
    assert found == dict(zip(rows["model"], rows["average_rank"], strict=True))
    assert f"CD = {rows['critical_difference'].iloc[0]:.2f}" in [t.get_text() for t in axes.texts]


@given(st.lists(st.integers(4, 56), min_size=2, max_size=14), st.integers(1, 30))
def test_a_bar_joins_just_the_models_within_the_critical_difference(quarters, critical):
    ranks = np.sort(quarters) / 4
    groups = cliques(ranks, critical / 4)
    for a, b in combinations(range(len(ranks)), 2):
        joined = any(first <= a and b <= last for first, last in groups)
        assert joined == (ranks[b] - ranks[a] < critical / 4)


def test_effects_are_medians_over_the_functions(study, charts):
    rows = table(study, "nrmse").query("sampling == 'lhs'")
    medians = rows.groupby(["model", "noise"])["nrmse_mean"].median()
    for model in MODELS:
        assert_allclose(marks(charts["effects"].figure.axes[0])[model].get_ydata(), medians[model])


def test_relative_errors_and_estimates(study, charts):
    rows = table(study, "relative_error").query("model == 'linear'")
    for axes, metric in zip(charts["relative_error"].figure.axes, ["nrmse", "nmax"], strict=True):
        assert_allclose(
            marks(axes)["linear"].get_xdata(), rows[f"{metric}_relative_error"].median()
        )
    rows = table(study, "nrmse").query("model == 'linear'")
    points = marks(charts["nrmse_ngmse"].figure.axes[0])["linear"].get_xydata()
    assert_allclose(points, rows[["ngmse_mean", "nrmse_mean"]])


def test_accuracy_against_time(study, charts):
    times = table(study, "timing").query("model == 'linear'").groupby(["problem", "noise"])
    nrmse = table(study, "nrmse").query("model == 'linear'")["nrmse_mean"].median()
    point = marks(charts["accuracy_time"].figure.axes[0])["linear"].get_xydata()
    assert_allclose(point, [[times["fit_seconds"].median().median(), nrmse]])


def test_spans_and_bands_are_the_first_replicas(study, charts):
    for axes, problem in zip(charts["spans"].figure.axes, PROBLEMS[:2], strict=True):
        rows = first_setting(study, "span_concepts", problem).query("replica == 0")
        for model in MODELS:
            expected = rows[rows["model"] == model][["true_span", "span"]]
            assert_allclose(marks(axes)[model].get_xydata(), expected)
    best = table(study, "verdict")["best_model"][0]
    rows = first_setting(study, "span_concepts", PROBLEMS[2]).query("replica == 0")
    expected = rows[rows["model"] == best].sort_values("span")[["minimum", "maximum"]]
    bands = charts["bands"].figure.axes[0].collections[1].get_segments()
    assert_allclose([band[:, 1] for band in bands], expected)


def test_sobol_bars_are_the_truth_and_markers_the_models(study, charts):
    axes = charts["sobol"].figure.axes[1]
    inputs = [label.get_text() for label in axes.get_yticklabels()]
    means = first_setting(study, "sobol", "ishigami").groupby(["model", "index", "inputs"])
    means = means["value"].mean()
    assert inputs == ["x1", "x2", "x3"]
    assert len(axes.collections) == 2
    for bars in axes.collections:
        lengths = [path.vertices[1, 0] for path in bars.get_paths()]
        assert_allclose(lengths, means["truth", bars.get_label()][inputs])
    for model in MODELS:
        assert_allclose(marks(axes)[model].get_xdata(), means[model, "total"][inputs])


def test_predictions_and_learning_curves(study, charts):
    for name, columns in (
        ("predictions", ["observed", "predicted"]),
        ("learning_curve", ["rows", "nrmse"]),
    ):
        lines = {m: line for axes in charts[name].figure.axes for m, line in marks(axes).items()}
        assert set(lines) == MODELS
        for model, rows in table(study, name).groupby("model"):
            assert_allclose(lines[model].get_xydata(), rows[columns])


def test_the_true_surface_agrees_with_its_colour_bar(charts):
    figure = charts["surface-1-x-y"].figure
    (filled,), (bottom, top) = figure.axes[0].collections, figure.axes[-1].get_ylim()
    edges = [-np.inf, *(bottom + (top - bottom) * filled.levels), np.inf]
    paths = filled.get_paths()
    assert sum(len(path.vertices) for path in paths) > 100
    for path, low, high in zip(paths, edges[:-1], edges[1:], strict=True):
        a, b = path.vertices.T
        assert ((low - 0.01 < a * a + a * b) & (a * a + a * b < high + 0.01)).all()


def test_a_model_has_one_look_of_its_own(charts):
    lines = [line for c in charts.values() for a in c.figure.axes for line in marks(a).values()]
    assert len({(line.get_label(), line.get_color(), line.get_marker()) for line in lines}) == 3
    looks = looks_of(range(14)).values()
    assert len({look.colour for look in looks}) == len({look[1:] for look in looks}) == 14


def test_a_legend_names_each_model_beside_its_marker(crowd):
    figure = drawn(crowd)["accuracy_time"].figure
    (legend,), lines = figure.legends, {line.get_label(): line for line in figure.axes[0].lines}
    keys = dict(zip([t.get_text() for t in legend.get_texts()], legend.legend_handles, strict=True))
    assert len(keys) == 14
    for name in ("_model-0", "_model-4"):
        assert keys[name].get_color() == lines[name].get_color()
        assert keys[name].get_marker() == lines[name].get_marker()


@pytest.mark.parametrize("size", ["study", "crowd"])
def test_no_text_overlaps_or_is_cut_off(size, request, monkeypatch):
    seen = []
    monkeypatch.setattr(Text, "draw", lambda text, _: seen.append(text))
    for name, chart in drawn(request.getfixturevalue(size)).items():
        seen.clear()
        with house_style():
            FigureCanvasAgg(chart.figure).draw()
            shown = [text for text in seen if text.get_visible() and text.get_text()]
            boxes = [(text, text.get_window_extent().padded(-0.5)) for text in shown]
        assert len(boxes) > 5
        for text, box in boxes:
            assert all(chart.figure.bbox.contains(*corner) for corner in box.corners()), (
                name,
                text,
            )
        upright = [(text, box) for text, box in boxes if text.get_rotation() % 90 == 0]
        for (a, box_a), (b, box_b) in combinations(upright, 2):
            assert not box_a.overlaps(box_b), (name, a, b)


@given(st.lists(st.floats(-1e200, 1e200), min_size=1, max_size=4))
def test_a_linear_axis_holds_its_values_and_names_its_ticks_truly(values):
    scale = linear_scale(values)
    low, high = scale.limits
    assert low < min(values) <= max(values) < high
    assert len(scale.ticks) > 1
    read = [float(label.replace("−", "-")) for label in scale.labels]
    assert_allclose(read, scale.ticks, rtol=0, atol=1e-3 * (high - low))


@given(st.lists(st.floats(0, allow_infinity=False), min_size=1, max_size=4))
def test_a_log_axis_holds_every_error_in_order(values):
    scale = log_scale(values)
    places = scale.place(sorted(values))
    assert scale.limits[0] < places[0] and places[-1] < scale.limits[1]
    assert (np.diff(places) >= 0).all()
    assert len(set(scale.labels)) == len(scale.ticks) > 0
