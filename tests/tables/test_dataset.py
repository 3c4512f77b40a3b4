import pickle
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import qmc

from benchmarks.audit_rates import DESIGNS, audit, responses, table_of
from surrobench.config.schema import DatasetSpec
from surrobench.errors import InputError, OutputsAmongInputs
from surrobench.tables.dataset import load_dataset
from surrobench.tables.values import encode_inputs


@pytest.fixture
def runs():
    frame = pd.DataFrame(qmc.LatinHypercube(2, rng=0).random(40), columns=["a", "b"])
    return frame.assign(y=frame["a"] + frame["b"] ** 2)


@pytest.fixture
def load(tmp_path):
    def load(frame, targets=("y",), **options):
        for role, table in {"path": frame, **options}.items():
            if isinstance(table, pd.DataFrame):
                options[role] = str(tmp_path / f"{role}.csv")
                table.to_csv(options[role], index=False)
        return load_dataset(DatasetSpec(targets=list(targets), **options))

    return load


def with_cell(frame, row, column, value):
    changed = frame.astype({column: object})
    changed.loc[row, column] = value
    return changed


def test_a_clean_table_has_no_findings(load, runs):
    dataset = load(runs, [" Y "], uncertain=["B"])
    target = dataset.runs
    assert (dataset.inputs.names, dataset.uncertain, dataset.findings) == (
        ("a", "b"),
        {"b": None},
        [],
    )
    np.testing.assert_array_equal(np.c_[target.X, target.y], runs)
    assert len(set(target.groups)) == 40


def test_a_target_unpickles_without_pandas(load, runs):
    code = "import pickle, sys; pickle.load(sys.stdin.buffer); sys.exit('pandas' in sys.modules)"
    pickled = pickle.dumps(load(runs).runs)
    assert subprocess.run([sys.executable, "-c", code], input=pickled).returncode == 0


def test_failed_runs_are_left_out_for_their_target_only(load, runs):
    runs["z"] = runs["a"] - runs["b"]
    runs.loc[[3, 5], "y"] = np.nan, np.inf
    dataset = load(runs, ["y", "z"])
    assert [len(dataset.runs_for(target)) for target in "yz"] == [38, 40]
    assert "y: 2 failed runs" in dataset.findings[0] and "lines 5, 7" in dataset.findings[0]


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [("a", "oops", "not a number"), ("y", "oops", "not a number"), ("b", "", "empty")],
)
@pytest.mark.parametrize("row", [0, 6])
def test_stray_words_and_missing_inputs_are_refused(load, runs, row, column, value, cause):
    with pytest.raises(InputError, match=f"path.csv: line {row + 2} .*column '{column}'.*{cause}"):
        load(with_cell(runs, row, column, value))


def test_a_word_among_few_levels_is_a_category_only_on_request(load, runs):
    runs["grade"] = [304, 316, 304, "Ti"] * 10
    with pytest.raises(InputError, match="line 5 .*'Ti' is not a number"):
        load(runs)
    assert load(runs, categorical=["grade"]).inputs.labels == {"grade": ("304", "316", "Ti")}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["5 mm", "7 mm"] * 20, "number with a unit"),
        (["Steel"] + ["steel", "alu", "alu"] * 13, "line 2 .* nearly 'steel'"),
    ],
)
def test_doubtful_categories_are_refused(load, runs, cells, message):
    with pytest.raises(InputError, match=message):
        load(runs.assign(m=cells))


def test_columns_are_sorted_and_named(load, runs):
    frame = (
        runs.assign(
            run=np.arange(40)[::-1],
            job=[f"job {number}" for number in range(40)],
            width=80,
            kelvin=runs["a"] + 273.15,
            material=["steel", "NA"] * 20,
        )
        .rename_axis("")
        .reset_index()
    )
    dataset = load(frame)
    assert dataset.inputs.names == ("a", "b", "material") and dataset.inputs.categorical == (2,)
    assert dataset.runs.X[:2, 2].tolist() == [1, 0]
    assert dataset.findings == [
        "Set aside as labels: job.",
        "Set aside as constant: width.",
        "Set aside as a run number: Unnamed: 0, run.",
        "Set aside as a copy of a: kelvin.",
        "material is categorical: NA, steel.",
    ]
    named = load(frame, inputs=["run", "kelvin", "width", "a"])
    assert named.inputs.names == ("run", "kelvin", "a") and named.dependent == [("kelvin", "a")]
    reasons = {"width": "constant", "kelvin": "a copy", "y": "a target"}
    for name, reason in reasons.items():
        with pytest.raises(InputError, match=f"'{name}' cannot be uncertain: it is {reason}"):
            load(frame, uncertain=[name])


def test_a_swept_input_is_not_taken_for_a_run_number(load, runs):
    counter = np.arange(1, 41)
    shuffles = [runs.sample(frac=1, random_state=seed).assign(k=counter) for seed in range(10)]
    # The test of an effect is statistical, so it may err now and then.
    assert sum("k" in load(frame).inputs for frame in shuffles) <= 1
    swept = [frame.assign(y=frame["y"] + 0.01 * counter) for frame in shuffles]
    assert sum("k" in load(frame).inputs for frame in swept) >= 9
    assert load(pd.DataFrame({"k": counter, "y": np.sin(counter)})).inputs.names == ("k",)
    grid = pd.DataFrame(product(range(1, 9), range(1, 6)), columns=["a", "b"])
    assert load(grid.assign(k=counter, y=grid["a"] ** 2 + grid["b"])).inputs.names == ("a", "b")


def test_twins_unite_with_the_users_groups(load, runs):
    runs.loc[39, ["a", "b"]] = runs.loc[0, ["a", "b"]]
    runs["batch"] = np.repeat(list("pqrstuvw"), 5)
    for options in ({"groups": ["batch"]}, {"group_size": 5, "ignore": ["batch"]}):
        dataset = load(runs, **options)
        groups = dataset.runs.groups
        assert (
            dataset.inputs.names == ("a", "b") and len(set(groups)) == 7 and groups[4] == groups[35]
        )


def test_too_few_rows(load, runs):
    for frame, options in ((runs[:2], {}), (runs, {"group_size": 20}), (runs.loc[[0, 1] * 9], {})):
        with pytest.raises(InputError, match="too few rows"):
            load(frame, **options)
    assert len(load(runs[:3]).runs.y) == 3


def test_join(load, runs, tmp_path):
    inputs, outputs = runs[["a", "b"]].assign(id=range(40)), runs[["y"]].assign(id=range(40))
    np.testing.assert_array_equal(load(inputs, join=outputs).runs.y, runs["y"])
    with pytest.raises(InputError, match="join.csv: line 2 .*'id' differs"):
        load(inputs, join=outputs[::-1])
    with pytest.raises(InputError, match="40 rows but .* 39"):
        load(inputs, join=outputs[1:])
    with pytest.raises(InputError, match="join.csv: line 5 .*'oops'"):
        load(inputs, join=with_cell(outputs, 3, "y", "oops"))
    crashed = load(inputs, join=with_cell(runs[["y"]], 3, "y", None))
    np.testing.assert_array_equal(crashed.runs.y, runs["y"].drop(3))
    np.testing.assert_array_equal(crashed.runs.X[:, 0], runs["a"].drop(3))


def test_a_test_table_is_matched_by_name(load, runs):
    target = load(runs[:30], test=runs[30:][["y", "b", "a"]]).test
    np.testing.assert_array_equal(np.c_[target.X, target.y], runs[30:])
    assert "repeats training runs in 5 rows" in load(runs[:30], test=runs[25:]).findings[0]


def test_encode_inputs():
    frame = pd.DataFrame({"M": ["steel", "alu"], "grade": [2.5, 3.0], "a": [1.5, 2.0]})
    inputs, levels = ["a", "m", "grade"], {"m": ("alu", "steel"), "grade": ("2.50", "3", "x")}
    assert encode_inputs(frame, inputs, levels, "new").tolist() == [[1.5, 1, 0], [2, 0, 1]]
    for column, value, cause in (
        ("M", "stel", "unknown category 'stel'; did you mean 'steel'"),
        ("M", "", "empty"),
        ("a", "hot", "not a number"),
    ):
        with pytest.raises(InputError, match=f"new: row 2, column '{column}'.*{cause}"):
            encode_inputs(with_cell(frame, 1, column, value), inputs, levels, "new")
    with pytest.raises(InputError, match="new: there is no column 'A'"):
        encode_inputs(frame, ["a", "A"], {}, "new")


@pytest.mark.parametrize("targets", [["y1"], ["y5"], ["y2", "y7", "y12"]])
@pytest.mark.parametrize("outputs_first", [False, True])
def test_other_outputs_are_found_among_27_inputs(tmp_path, targets, outputs_first):
    rng = np.random.default_rng(1)
    X = DESIGNS["latin hypercube"](118, 27, rng)
    frame = table_of(X, responses(X, 12, rng))
    error = audit(frame.iloc[:, ::-1] if outputs_first else frame, targets, tmp_path)
    assert set(error.inputs) == set(frame.columns[:27])
    assert set(error.suspects) == set(frame.columns[27:]) - set(targets)
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_another_output_of_a_sweep_is_found(load):
    x = np.linspace(1, 2, 30)
    with pytest.raises(OutputsAmongInputs, match="^z looks like an output.* probably x$"):
        load(pd.DataFrame({"x": x, "z": x**2, "y": x**3}))


@pytest.mark.filterwarnings("ignore:The balance properties")
@pytest.mark.parametrize("design", DESIGNS)
def test_independent_designs_raise_no_alarm(tmp_path, design):
    for seed, (rows, inputs) in product(range(2), [(12, 10), (30, 27), (60, 5)]):
        rng = np.random.default_rng(seed)
        X = DESIGNS[design](rows, inputs, rng)
        dataset = audit(table_of(X, responses(X, 1, rng)), ["y1"], tmp_path)
        assert dataset.dependent == []


def test_dependent_inputs_are_named_with_their_partners_only(load):
    frame = pd.DataFrame(np.random.default_rng(0).random((80, 5)), columns=list("abcdy"))
    frame = frame.assign(rest=(2 - frame["a"] - frame["b"]).round(3), square=frame["c"] ** 2)
    dataset = load(frame, inputs=["a", "b", "c", "d", "rest", "square"])
    assert dataset.dependent == [("a", "b", "rest"), ("c", "square")]
