import resource
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surrobench.config import load_config
from surrobench.errors import InputError
from surrobench.runner.plan import make_plan
from surrobench.studies.samples import points_in
from tests.commands import surrobench

HS1 = "functions: hs1\n"
FORMULA = "functions: {name: f, inputs: {a: [0, 1]}, formula: '%s'}"
OWN = "functions: {name: f, formula: F, inputs: {%s}}"
CORRELATED = "functions: {name: hs1, correlations: [[x1, x2, %s]]}"
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))


def plan_of(text, folder):
    (folder / "c.yaml").write_text(text)
    plan = make_plan(*load_config(folder / "c.yaml"))
    plan.check_models()
    return plan


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "give functions or datasets"),
        ("- a", "should be keys and values"),
        ("functions: [hs1", "line 1: while parsing"),
        (HS1 + "replica: 3", "line 2: replica: unknown key 'replica'; did you mean 'replicas'"),
        (HS1 + "seed: 1\nseed: 2", "line 3: the key 'seed' is repeated"),
        (HS1 + "replicas: 0", "replicas: should be greater than or equal to 1"),
        (HS1 + "replicas: true", "replicas: expected a number"),
        (HS1 + "noise: [0, -1]", r"noise\[1\]: should be greater"),
        (HS1 + "noise: [0, 0.0]", "noise: 0.0 is listed twice"),
        (HS1 + "noise: .inf", "finite"),
        (HS1 + "sample_sizes: big", r"sample_sizes\[0\]: 'big' is not small, large"),
        (HS1 + "sample_sizes: 2\nmodels: linear", "too few rows"),
        (HS1 + "sample_sizes: 2", "too few rows"),
        (HS1 + "sampling: lsh", "line 2: sampling: unknown design 'lsh'; did you mean 'lhs'"),
        (HS1 + "models: []", "models: this may not be empty"),
        (HS1 + "models:\n- rf\n- krg_ga", r"line 4: models\[1\]: .*did you mean 'krg-ga'"),
        (HS1 + "models: [rf, rf]", "'rf' is listed twice"),
        (HS1 + "models: {name: rf, params: {tres: 3}}", "did you mean 'trees'"),
        (HS1 + "models: {name: rf, params: {trees: -3}}", "'trees' parameter"),
        (HS1 + "models: {name: rf, tune: {mtry: [1, 3]}}", "mtry"),
        (HS1 + "models: {name: krg-hdmr, tune: {centre: middle}}", "no sample to tune on"),
        (HS1 + "models: sklearn.svm.SVQ", "did you mean 'SVR'"),
        (HS1 + "models: {class: sklearn.svm.SVR, tune: {c: 1}}", "did you mean 'C'"),
        (HS1 + "models: absent.py:Model", "cannot load absent.py:Model"),
        (HS1 + "studies: {spans: {}}", "studies.spans: .*did you mean 'span'"),
        (HS1 + "studies: {span: {optimizer: x}}", "studies.span.optimizer: should be 'auto' or"),
        ("functions: rosenbrok", "did you mean 'rosenbrock'"),
        ("functions: {name: hs1, dim: 3}", "fixed dim"),
        ("functions: {name: hs1, uncertain: x3}", "unknown uncertain input 'x3'"),
        ("functions: {name: f, formula: a, inputs: {a: [2, 1]}}", "inputs.a: the lower bound 2"),
        ("functions: {name: f, command: ./absent, inputs: {a: [0, 1]}}", "cannot find the program"),
        ("datasets: {path: absent.csv, targets: y}", "absent.csv"),
        ("datasets: {path: a.csv}", r"datasets\[0\]: give targets, or a curve"),
        ("datasets: {path: a.csv, targets: y}\nmodels: krg-hdmr", "needs a function to call"),
        (FORMULA % "a + b", "unknown input 'b'"),
        (FORMULA % "a ^ 2", r"write a power as \*\*"),
        (FORMULA % "sin(a, a)", "wrong number of arguments"),
        (FORMULA % "a.T", "may not hold a.T"),
        (FORMULA % "open(a)", "unknown function 'open'"),
        (FORMULA % "a +", "cannot read the formula"),
        (OWN % "F: normal(5, 1)", r"inputs.1\): say how it varies; put quotes"),
        (OWN % "F: +-0.1", "inputs.F: give its range here"),
        (OWN % "F: 'Al,Ti'", "F is categorical; use it in a formula as"),
        (OWN % "F: 'normal(5, 1)'" + "\nstudies: span", "F has no least or no greatest value"),
        (OWN % "F: 2..8" + "\nmodels: krg-hdmr", "only inputs that are plain ranges"),
        ("functions: {name: hs1, uncertain: x1=a}\nstudies: span", "x1 holds numbers"),
        (CORRELATED % 1.5, "between -1 and 1"),
        (
            "functions: {name: rosenbrock, dim: 101, correlations: [[x1, x2, 0.5]]}\n"
            "studies: sensitivity",
            "at most 100 inputs",
        ),
        ("a: &a [*a]", "an alias holds itself"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        plan_of(text, tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HS1 + "replica: 3", "did you mean 'replicas'"),
        (HS1 + "#" * 1_000_000, "over 1 MB"),
        (ALIASES, "aliases expand past"),
        ("functions: chen2019\nreplicas: 1e6\nmodels: rf", "12,000,000 cells"),
        (HS1 + "sample_sizes: 50000\nmodels: krg-ga", "80.0 GB of memory; use rf"),
        (HS1 + "sample_sizes: 5000000000", "the limit is 1 million"),
        ("datasets: {path: long.csv, targets: y}", "1,000,000 rows"),
        ("datasets: {path: wide.csv, targets: x1}", "2,000 columns"),
    ],
    ids=["typo", "bytes", "aliases", "cells", "kernel", "points", "rows", "columns"],
)
def test_it_is_refused_before_any_work_and_under_a_memory_cap(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    (tmp_path / "long.csv").write_text("x,y\n" + "1,2\n" * 1_000_001)
    (tmp_path / "wide.csv").write_text(("1," * 2000 + "1\n") * 5)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    ended = surrobench("run", "c.yaml", cwd=tmp_path, status=2, preexec_fn=cap)
    assert message in ended.stderr
    assert not ended.stdout
    assert not (tmp_path / "results").exists()


def test_yaml_is_read_as_people_mean_it(tmp_path):
    text = "functions: {name: 007, formula: no*on, inputs: {no: [1e-3, 2E3], on: [0, 1]}}\n"
    (problem,) = plan_of(text + "models: linear", tmp_path).problems
    assert (problem.label, problem.inputs.names) == ("007", ("no", "on"))
    assert problem.inputs.bounds.tolist() == [[0.001, 2000], [0, 1]]


def test_sizes_labels_and_default_uncertain_inputs(tmp_path):
    assert [points_in(size, 10) for size in ("small", "large", "410", "7d")] == [100, 200, 410, 70]
    assert points_in("large", 20) == 693
    text = "functions: [ishigami, {name: rosenbrock, dim: 20}]\nmodels: linear"
    found = {problem.label: [*problem.uncertain] for problem in plan_of(text, tmp_path).problems}
    assert found == {"ishigami": ["x1", "x2"], "rosenbrock-20d": ["x1", "x2", "x3", "x4"]}


def test_a_mistyped_name_is_found_without_loading_scikit_learn():
    script = (
        "import sys, surrobench\n"
        "try: surrobench.run({'functions': 'hs1', 'models': 'rff'})\n"
        "except ValueError: print('sklearn' in sys.modules, 'pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False False\n"


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "inputs", "span", "tune", "path"]), inner)
    ),
    max_leaves=5,
)


@given(st.sampled_from(["functions", "datasets", "models", "studies", "noise", "require"]), VALUES)
def test_any_value_gives_a_config_or_names_its_key(key, value):
    try:
        config, _ = load_config({"functions": "hs1", key: value})
    except InputError as error:
        assert key in str(error)
    else:
        assert config.functions
