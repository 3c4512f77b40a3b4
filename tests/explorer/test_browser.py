"""The page as a reader uses it, in headless Chromium."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import surrobench as sb
from tests.explorer.pages import IDLE, LEVELS, LOAD, MASS, MATERIAL, QUICK, RIBS, STRESS, T

# The colour of the map's image at a point, given as shares of its width and height.
COLOUR = """async (image, [across, up]) => {
  const bitmap = Object.assign(new Image(), { src: image.getAttribute("href") });
  await bitmap.decode();
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
  context.drawImage(bitmap, 0, 0);
  return [...context.getImageData(across * bitmap.width, (1 - up) * bitmap.height, 30, 1).data];
}"""


def test_a_slider_gives_what_predict_gives_and_names_stay_text(view, written, models, runs):
    viewer = view(written)
    before = viewer.readings()
    viewer.control(T).fill("3.3")
    viewer.control(RIBS).press("ArrowRight")
    viewer.control(MATERIAL).select_option(label=LEVELS[1])
    found, design = viewer.readings(), viewer.design()
    assert design.loc[0, [T, RIBS, MATERIAL]].tolist() == [3.3, 5, LEVELS[1]]
    expected = sb.predict(models, design).iloc[0]
    for name, (shown, value, reach) in zip([STRESS, MASS], found, strict=True):
        assert value == pytest.approx(expected[f"{name}_predicted"], rel=1e-7)
        assert shown == pytest.approx(value, rel=1e-3)
        assert reach == pytest.approx(1.96 * expected[f"{name}_std"], rel=0.01, abs=1e-4)
    assert (abs(found - before)[:, 1] > 0.5).all()
    success = float(viewer.page.get_attribute("#standing", "data-success"))
    assert success == pytest.approx(expected["success_probability"], abs=1e-9)

    page = viewer.page
    assert page.locator("img, h1 *, label i, td i:not(.track i), option *").count() == 0
    assert page.locator("script").count() == 2
    assert page.inner_text("h1") == page.title() == "<img src=x>"
    assert page.locator("[data-input] label").all_inner_texts() == [T, LOAD, RIBS, MATERIAL, IDLE]
    assert page.locator(".reading .name").all_inner_texts() == [STRESS, MASS]
    assert page.locator("#runs svg title").all_text_contents() == [STRESS, MASS, *viewer.names]

    viewer.type(RIBS, 3.5)
    assert f"{RIBS} must be a whole number, so it stays 5." in viewer.standing()
    viewer.type(T, 0.8)
    _, value, reach = viewer.readings()[0]
    assert reach >= value - runs[STRESS].max() > 10
    assert "beyond every run" in page.inner_text(".reading")


@pytest.mark.slow
def test_profiles_and_the_map_show_the_model_its_limit_and_where_it_fails(view, written, models):
    viewer = view(written)
    page, design = viewer.page, viewer.design()
    chart = page.locator("[data-input='0'] .chart").first
    line = re.findall(r"[\d.]+ ([\d.-]+)", chart.locator(".line").get_attribute("d"))
    limit = float(chart.locator(".limit").get_attribute("d").split()[1].split("h")[0])
    ends = [float(viewer.control(T).get_attribute(end)) for end in ("min", "max")]
    along = design.loc[[0] * len(line)].assign(**{T: np.linspace(*ends, len(line))})
    values = models[STRESS].predict(along)
    slope, offset = np.polyfit(values, np.array(line, dtype=float), 1)
    assert slope < 0
    assert_allclose(offset + slope * np.r_[values, 200], [*map(float, line), limit], atol=0.11)

    def colours(across, up):
        found = page.locator("#map image").evaluate(COLOUR, [across, up])
        return np.reshape(found, (-1, 4))[:, :3]

    assert page.locator("#map option:checked").all_inner_texts() == [STRESS, T, LOAD]
    holds, breaks, fails = colours(0.7, 0.3), colours(0.08, 0.5), colours(0.7, 0.93)
    assert np.ptp(holds[:, 2]) < 20 < np.ptp(breaks[:, 2])  # hatched
    assert np.ptp(fails, axis=1).max() < 25 < np.ptp(holds, axis=1).min()  # grey
    assert "meets ≤ 200" in page.inner_text(".reading")

    viewer.type(T, 1.2)
    assert "among the runs" in viewer.standing()
    assert "breaks ≤ 200" in page.inner_text(".reading")
    viewer.type(LOAD, 1.95)
    assert f"Outside the range of the runs that succeeded: {LOAD}" in viewer.standing()
    assert "The solver would likely fail" in viewer.standing()
    page.click("#reset")
    pd.testing.assert_frame_equal(viewer.design(), design)


@pytest.mark.slow
def test_runs_are_filtered_and_picked_by_keyboard_and_by_mouse(view, written, runs):
    viewer = view(written)
    page = viewer.page

    def kept():
        return [int(x.split()[1]) - 1 for x in page.locator("#picked option").all_inner_texts()[1:]]

    page.focus("#column")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Tab")
    page.keyboard.type("6")
    page.keyboard.press("Enter")
    assert kept() == runs.index[runs[MASS] >= 6].tolist()
    page.locator("#meeting").press("Space")
    assert kept() == runs.index[(runs[MASS] >= 6) & (runs[STRESS] <= 200)].tolist()
    page.locator("#picked").press("ArrowDown")
    run = runs.loc[kept()[0]]
    assert f"This is row {kept()[0] + 1}" in viewer.standing()
    design = viewer.design().iloc[0]
    assert design.pop(MATERIAL) == run[MATERIAL]
    assert_allclose(design.astype(float), run[design.index].astype(float), rtol=1e-5)

    rule = page.locator(".rule").first
    rule.locator("a").press("Enter")
    holds = np.ones(len(runs), dtype=bool)
    for condition in rule.locator("b").all_inner_texts():
        name, sign, value = condition.rsplit(" ", 2)
        holds &= runs[name] >= float(value) if sign == "≥" else runs[name] <= float(value)
    assert kept() == runs.index[holds].tolist()
    while page.locator(".chip").count():
        page.locator(".chip").first.press("Enter")
    assert len(kept()) == len(runs)

    grip = page.locator("#runs .grip").nth(2)
    grip.scroll_into_view_if_needed()
    box = grip.bounding_box()
    page.mouse.move(box["x"] + 12, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 12, box["y"])
    page.mouse.up()
    assert page.inner_text(".chip") == f"{T} ≥ 2.5 ×"
    assert kept() == runs.index[runs[T] >= 2.5].tolist()
    page.mouse.click(box["x"] + 30, box["y"] + box["height"] / 4)
    assert "This is row" in viewer.standing()
    assert viewer.design()[T].item() >= 2.5


@pytest.mark.slow
def test_30_inputs_and_12_outputs_fit_a_phone_and_paper(view, tmp_path):
    X = pd.DataFrame(sb.sample("lhs", 50, dim=30, seed=0)).add_prefix("a_rather_long_input_name_")
    Y = pd.DataFrame(X.to_numpy()[:, :12] + X.to_numpy()[:, 12:24] / 2).add_prefix("output_")
    options = {"inputs": list(X), "models": "linear", **QUICK}
    viewer = view(sb.explore(X.join(Y), list(Y), out=tmp_path / "p.html", **options))
    page = viewer.page
    assert page.locator("[data-input] label").first.inner_text() == X.columns[0]
    page.locator(".reading input").last.press("Space")
    page.set_viewport_size({"width": 360, "height": 700})
    viewer.settle()
    assert page.locator(".profiles .chart").count() == 60
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator(".dashboard").bounding_box()["height"] < 175
    page.set_viewport_size({"width": 720, "height": 1000})
    page.emulate_media(media="print")
    boxes = "all => all.map(x => x.getBoundingClientRect().right)"
    assert max(page.locator(".chart, .reading, table").evaluate_all(boxes)) <= 721


@pytest.mark.slow
def test_a_curve_is_drawn_whole_and_read_at_any_step(view, tmp_path):
    runs, steps = sb.sample("lhs", 30, inputs={"k": [1, 3], "c": [0, 1]}), np.arange(9)
    curves = runs.k.to_numpy()[:, None] * np.sin(steps / 3) + np.outer(runs.c**2, steps / 9)
    table = runs.join(pd.DataFrame(curves).add_prefix("F_"))
    model = sb.fit(table, curve="force=F_*", models="krg-ga", **QUICK)
    viewer = view(sb.explore(model, out=tmp_path / "p.html", **QUICK))
    viewer.control("k").fill("2.5")
    viewer.page.locator("[data-curve] input").fill("2")
    expected = model.predict(viewer.design())[0]
    assert viewer.readings()[0, 1] == pytest.approx(expected[2], rel=1e-7)
    assert viewer.page.inner_text(".reading .name") == "force at step 2"
    line = viewer.page.get_attribute("[data-curve] .line", "d")
    heights = np.array(re.findall(r"[\d.]+ ([\d.]+)", line), dtype=float)
    assert np.corrcoef(heights, expected)[0, 1] < -0.9999
    assert viewer.page.locator("[data-agreement] .observed").count() == 3


@pytest.mark.slow
def test_a_design_that_dependent_inputs_rule_out_is_marked(view, tmp_path):
    a, b, c = sb.sample("lhs", 60, dim=3, seed=0).T
    table = pd.DataFrame({"a": a, "b": b, "sum": a + b, "c": c, "y": a * b + c})
    table.loc[60] = [0.5, 0.4, 0.75, 0.5, np.nan]
    options = {"inputs": ["a", "b", "sum", "c"], "models": "rf", **QUICK}
    viewer = view(sb.explore(table, "y", out=tmp_path / "p.html", **options))
    for name, value in {"a": 0.5, "b": 0.4, "sum": 0.9, "c": 0.5}.items():
        viewer.type(name, value)
    assert "among the runs" in viewer.standing()
    viewer.type("sum", 1.05)
    assert "No run combines a, b, sum in this way" in viewer.standing()
    viewer.page.select_option("#picked", label="row 61")  # It failed, but it exists.
    assert "y failed" in viewer.standing() and "No run combines" not in viewer.standing()
    assert "vary together" in viewer.page.inner_text("#summary")
    assert "Shapley" in viewer.page.inner_text("#ranking")
    assert "raises" not in viewer.page.inner_text("#summary")


@pytest.mark.slow
def test_one_input_a_constant_output_and_a_model_without_runs(view, tmp_path):
    x = np.geomspace(1e-9, 1e-3, 12)
    table = pd.DataFrame({"x": x, "y": x * 1e12, "flat": 3.0})
    options = {"models": "linear", "out": tmp_path / "p.html", **QUICK}
    viewer = view(sb.explore(table, ["y", "flat"], **options))
    viewer.control("x").fill("-6")  # a logarithmic slider
    assert_allclose(viewer.readings()[:, 1], [1e6, 3], rtol=1e-6)
    assert "It is the same in every run" in viewer.page.inner_text("#summary")

    old = Path(__file__).parents[1] / "data" / "format-1" / "categories.sbm"
    viewer = view(sb.explore(old, out=tmp_path / "old.html", jobs=1))
    expected = sb.predict(old, viewer.design()).filter(like="_predicted")
    assert_allclose(viewer.readings()[:, 1], expected.iloc[0], rtol=1e-7)
    assert "came without its runs" in viewer.page.inner_text("#summary")
