"""The page and the exported files, of whole results and of broken ones."""

import os
import subprocess
import sys
import warnings
from xml.etree import ElementTree

import pytest

import surrobench
from surrobench.reporting import write_report
from surrobench.runner.driver import rebuild
from surrobench.store import csv_text
from surrobench.store.database import FILE_NAME, open_store
from surrobench.store.folder import Folder
from tests.reporting.samples import INPUT, MODEL, TARGET, copied, text_of

FIGURES = {
    *("errors", "heat_map", "critical_difference", "critical_difference_span", "predictions"),
    *("learning_curve", "effects", "relative_error", "nrmse_ngmse", "accuracy_time", "spans"),
    *("bands", "sobol", "surface-1-x-y", "errors-cross-validation"),
    *("errors-lhs-size-small-noise-0", "errors-lhs-size-small-noise-0.1"),
}


def test_every_figure_is_exported_and_listed_in_the_manifest(study):
    expected = {f"figures/{name}.{kind}" for name in FIGURES for kind in ("svg", "pdf")}
    expected |= {f"latex/{name}.tex" for name in ("nrmse", "rank", "span")}
    assert {str(path.relative_to(study)) for path in study.glob("*/*")} == expected
    assert Folder(study).holds([*expected, "report.html"])


def test_names_stay_text_in_svg(study):
    texts = {text.text for text in ElementTree.parse(study / "figures/sobol.svg").iter()}
    assert {f"t:{TARGET}", INPUT, MODEL} <= texts


@pytest.mark.slow
def test_another_process_with_its_own_settings_writes_the_same_bytes_quietly(study, tmp_path):
    folder = copied(study, tmp_path)
    (tmp_path / "matplotlibrc").write_text("font.size: 30\ntext.usetex: True\nsavefig.bbox: tight")
    code = (
        "import sys, pathlib, surrobench.reporting, surrobench.store.folder as f;"
        "assert not {'matplotlib', 'pandas'} & set(sys.modules);"
        "surrobench.reporting.write_report(f.Folder(pathlib.Path('copy')), export=True);"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    (folder.path / "report.html").unlink()
    environment = os.environ | {"PYTHONHASHSEED": "1", "SOURCE_DATE_EPOCH": "1"}
    ended = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (ended.returncode, ended.stderr) == (0, "")
    assert Folder(folder.path).files == folder.files
    assert folder.holds(folder.files)


def test_a_browser_shows_names_as_text_with_no_error_and_no_request(study, browser):
    address, requests, complaints = (study / "report.html").as_uri(), [], []
    page = browser.new_page()
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.goto(address, wait_until="networkidle")
    assert (requests, complaints) == ([address], [])
    assert page.locator("b, i, img, script").count() == 0
    assert TARGET in page.inner_text("#findings")
    assert {INPUT, MODEL} <= set(page.locator("#sobol svg text").all_text_contents())
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(element => element.id)")
    assert len(ids) == len(set(ids))
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_a_run_in_which_no_cell_has_ended_says_so_first(study, tmp_path):
    path = copied(study, tmp_path).path
    with open_store(path / FILE_NAME) as store:
        plan = store.plan()
        store.clear()
        store.put_plan(plan)
    with rebuild(path) as folder:
        write_report(folder, export=True)
    text = text_of(path)
    assert text.index("Partial result: 0 of 45 cells") < text.index("Findings")
    assert "No cell failed" not in text
    assert not list(path.glob("figures/*"))
    assert "Partial" not in text_of(study)


def test_a_folder_without_tables(tmp_path):
    write_report(Folder(tmp_path), export=True)
    assert "No cell has given a result" in text_of(tmp_path)


def test_failures_a_constant_and_a_missed_gate(tmp_path, troubled):
    broken = troubled("<b>broken", trouble="raise")
    config = {
        "replicas": 1,
        "functions": [
            {"name": name, "formula": formula, "inputs": {"a": [0, 1], "b": [0, 1]}}
            for name, formula in (("flat", "3 + 0*a"), ("plane", "a + b"))
        ],
        "models": ["linear", broken | {"class": str(tmp_path / broken["class"])}],
        "studies": ["span", "sensitivity"],
        "require": {"model": "linear", "nrmse_below": 0.1},
    }
    surrobench.run(config, tmp_path / "out", jobs=1)
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("error", UserWarning)
        write_report(Folder(tmp_path / "out"))
    text = text_of(tmp_path / "out")
    assert "<b>broken failed in 1 of 2 cells." in text
    assert text.index("no luck") < text.index("Gates missed: 1") < text.index("Findings")
    assert "The output of flat is constant" in text


def test_the_page_is_the_same_if_long_tables_are_read_in_small_parts(study, tmp_path, monkeypatch):
    monkeypatch.setattr(csv_text, "ROWS_OF_A_PART", 5)  # so that some hold only true indices
    folder = copied(study, tmp_path)
    write_report(folder)
    assert (folder.path / "report.html").read_bytes() == (study / "report.html").read_bytes()
