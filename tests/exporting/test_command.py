"""What an export says of itself, what it refuses, and what it leaves alone."""

import re
import runpy
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

import surrobench as sb
from surrobench.errors import InputError
from surrobench.exporting import SUFFIXES, c, excel, matlab
from surrobench.exporting.text import number_lines
from tests.commands import surrobench
from tests.exporting.samples import DATA, LEVELS, NAMES, awkward


@pytest.fixture
def plane():
    """y = a + 10 [gauge is 1] + 20 [gauge is 2], where the labels are not the codes."""
    X = pd.DataFrame({"a": np.arange(9.0), "gauge": [1, 2, 5] * 3})
    y = X["a"] + np.tile([10, 20, 0], 3)
    return sb.make_model("linear").fit(X, y, categorical=[1])


@pytest.fixture(autouse=True)
def _no_compiler(monkeypatch, tmp_path):
    monkeypatch.setenv("CC", str(tmp_path / "absent"))


def test_the_command_writes_a_module_that_needs_only_numpy(tmp_path):
    file = DATA / "format-2" / "models.sbm"
    words = "--to python --out m.py --name mass -t mars -t rf"
    ended = surrobench("export", file, *words.split(), cwd=tmp_path)
    assert "2 outputs (mars, rf)" in ended.stderr and not ended.stdout
    X = sb.load(file, "rf").inputs_.bounds.T
    script = f"import m, sys; print(*m.mass({X.tolist()}).flat); assert 'scipy' not in sys.modules"
    found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()
    expected = np.column_stack([sb.load(file, name).predict(X) for name in ("mars", "rf")])
    np.testing.assert_allclose(np.array(found, float), expected.ravel())


def test_a_module_takes_labels_in_rows_frames_and_dicts(plane, tmp_path):
    predict = runpy.run_path(sb.export(plane, out=tmp_path / "m.py"))["predict"]
    by_name = {"gauge": [1, 2.0], "extra": 0, "a": 3}
    for X in ([[3, 1], [3, "2"]], np.array([[3.0, 1], [3, 2]]), by_name, pd.DataFrame(by_name)):
        np.testing.assert_allclose(predict(X), [[13], [23]])
    assert predict(np.empty((0, 2))).shape == (0, 1) and np.isnan(predict([np.inf, 5])).all()
    for X, message in [([3, 0], "one of"), ([[3]], "a column for each"), ({"a": 3}, "no column")]:
        with pytest.raises(ValueError, match=message):
            predict(X)


def test_models_with_other_inputs_and_levels_share_one_export(plane, tmp_path):
    X = pd.DataFrame({"gauge": [2, 7] * 3, "b": np.arange(6.0)})
    other = sb.make_model("linear").fit(X, X["gauge"] - X["b"], categorical=[0])
    module = runpy.run_path(sb.export({"y": plane, "z": other}, "python", tmp_path / "m.py"))
    assert module["INPUTS"] == ["a", "gauge", "b"]
    found = module["predict"]([[1, 1, 3], [1, 2, 3], [1, 7, 3]])
    np.testing.assert_allclose(found, [[11, np.nan], [21, -1], [np.nan, 4]])


def test_models_that_share_no_range_are_refused(tmp_path):
    models = {x: sb.make_model("linear").fit([[x], [x + 1], [x + 2]], [0, 1, 2]) for x in (0, 5)}
    with pytest.raises(InputError, match="no value of x1"):
        sb.export(models, out=tmp_path / "m.c")


def test_each_format_has_the_names_levels_ranges_and_error_as_text(tmp_path):
    paths = {to: sb.export(awkward(), to, tmp_path / f"m{SUFFIXES[to]}") for to in SUFFIXES}
    first, second = awkward().values()
    high = second.inputs_.bounds[0, 1]
    error, levels = f"NRMSE {second.cv_nrmse_:.3g}", first.failures_.inputs.labels[NAMES[5]]
    assert set(levels) == set(LEVELS)

    for to in ("c", "python", "matlab"):
        text = paths[to].read_text("utf-8")
        assert re.findall(r"^(?://|#|%) +\d+  (.*?): ", text, re.M) == [*map(repr, NAMES)]
        assert error in text and f"to {high:.12g}" in text and f"5 = {levels[5]!r}" in text

    module = runpy.run_path(paths["python"])
    assert module["INPUTS"] + module["OUTPUTS"] == NAMES
    assert module["LEVELS"] == {NAMES[5]: [*levels]} and module["RANGES"]["a b"][1] == high
    assert module["CV_NRMSE"].tolist() == [first.cv_nrmse_, second.cv_nrmse_]

    book = openpyxl.load_workbook(paths["excel"])
    cells = [*book["Model"]["A"], *book["Levels"]["A"]]
    assert {*NAMES, *LEVELS} <= {cell.value for cell in cells if cell.data_type == "s"}
    assert book["Model"]["D5"].value == high and error in book["Model"]["C15"].value

    with zipfile.ZipFile(paths["fmu"]) as archive:
        variables = ElementTree.fromstring(archive.read("modelDescription.xml"))[-2]
    names = [name.replace("\n", "\\n") for name in NAMES]
    assert [variable.get("name") for variable in variables] == [*names, "success_probability"]
    assert float(variables[0][0].get("max")) == high and error in variables[8].get("description")


def test_a_workbook_shows_its_prediction_before_it_is_recalculated(plane, tmp_path):
    sheet = openpyxl.load_workbook(sb.export(plane, out=tmp_path / "m.xlsx"), data_only=True).active
    assert [sheet[cell].value for cell in ("B5", "B6", "B9")] == [4, "1", pytest.approx(14)]


def test_without_a_compiler_an_fmu_holds_its_sources(plane, tmp_path, caplog):
    with zipfile.ZipFile(sb.export(plane, out=tmp_path / "beam.fmu")) as archive:
        assert archive.namelist() == ["modelDescription.xml", "sources/beam.c"]
    assert "only its sources" in caplog.text


@pytest.mark.parametrize("to", SUFFIXES)
def test_only_an_export_is_replaced(plane, to, tmp_path):
    path = tmp_path / f"m{SUFFIXES[to]}"
    first = sb.export(plane, to, path).read_bytes()
    assert sb.export(plane, to, path).read_bytes() == first
    sb.save(plane, tmp_path / "m.sbm")
    for content in (b"print('# Exported by surrobench 0')", (tmp_path / "m.sbm").read_bytes()):
        path.write_bytes(content)
        with pytest.raises(InputError, match="was not written by `export`"):
            sb.export(plane, to, path)
        assert path.read_bytes() == content


@pytest.mark.parametrize("to", SUFFIXES)
def test_an_edited_export_is_kept(plane, to, tmp_path):
    path = sb.export(plane, to, tmp_path / f"m{SUFFIXES[to]}")
    if to == "excel":
        openpyxl.load_workbook(path).save(path)
    elif to == "fmu":
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr("documentation/index.html", "notes")
    else:
        path.write_bytes(path.read_bytes() + b"my_work")
    edited = path.read_bytes()
    with pytest.raises(InputError, match="edited since"):
        sb.export(plane, to, path)
    assert path.read_bytes() == edited


def test_an_fmu_is_named_for_its_file_and_starts_at_a_value_that_a_run_had(tmp_path):
    model = sb.make_model("linear").fit([[2], [3], [5]], [0, 1, 3])
    with zipfile.ZipFile(sb.export(model, out=tmp_path / "2-rib beam.fmu")) as archive:
        root = ElementTree.fromstring(archive.read("modelDescription.xml"))
    assert root[0].get("modelIdentifier") == "model_2_rib_beam"
    assert float(root.find(".//Real").get("start")) == 3


@pytest.mark.parametrize(
    ("module", "limit", "advice"),
    [
        (c, "MOST_NUMBERS", "python"),
        (matlab, "MOST_NUMBERS", "c or"),
        (excel, "MOST_CELLS", "mars"),
    ],
)
def test_too_large_a_model_is_refused(plane, module, limit, advice, tmp_path, monkeypatch):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(InputError, match=f"is good for 3; .*{advice}"):
        sb.export(plane, module.__name__.rpartition(".")[2], tmp_path / "m")
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("m.c", {"name": "int"}, "taken in C"),
        ("m.c", {"name": "printf"}, "taken in C"),
        ("m.py", {"name": "lambda"}, "taken in Python"),
        ("m.fmu", {"name": "../x"}, "cannot name a function"),
        ("my-model.m", {}, "cannot name a function in MATLAB"),
        ("m.txt", {}, "with --to"),
        ("m.c", {"to": "pyhton"}, "did you mean 'python'"),
        ("m.c", {"targets": "z"}, "unknown target"),
        ("absent/m.c", {}, "no folder"),
    ],
)
def test_bad_requests_are_refused(plane, file, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        sb.export(plane, out=tmp_path / file, **options)


def test_a_model_of_the_users_own_is_refused(tmp_path):
    with pytest.raises(InputError, match="own models"):
        sb.export(Ridge().fit([[0], [1]], [0, 1]), out=tmp_path / "m.c")


@given(st.lists(st.floats(allow_infinity=False), min_size=1, max_size=40))
def test_numbers_are_read_back_exactly(numbers):
    text = " ".join(number_lines(np.array(numbers)))
    np.testing.assert_array_equal(np.array(text.split(), float), numbers)
