import numpy as np
import pytest

from surrobench.config.schema import DatasetSpec
from surrobench.errors import OutputsAmongInputs
from surrobench.tables.dataset import load_dataset
from surrobench.tables.reader import read_table
from surrobench.validation.families import find_families
from surrobench.validation.folds import assign_folds

CRASHBOX = "crashbox/MODELS_DATABASE_complete_TV.xlsx"
ENERGY = "energy_efficiency/ENB2012_data.csv"
YACHT = "yacht/yacht_hydrodynamics.data"
CRASH_MEANS = {
    "Peak_Impact_Force_KN": 35.7581,
    "Energy_Absorbed_KJ": 2.69280,
    "Deformation_CB_mm": 177.492,
    "Mean_impact_force_KN": 15.3808,
    "Mass_CB_g": 326.324,
}


@pytest.fixture
def load(real_data):
    def load(path, targets, **options):
        files = {key: str(real_data / options[key]) for key in options.keys() & {"join", "test"}}
        return load_dataset(
            DatasetSpec(path=str(real_data / path), targets=targets, **options | files)
        )

    return load


@pytest.mark.parametrize(
    ("path", "shape", "means"),
    [
        ("irsn5d/dataIRSN5D.txt.gz", (50, 6), {"keff": 0.202531}),
        ("irsn5d/testIRSN5D.txt.gz", (324, 6), {"keff": 0.236964}),
        (CRASHBOX, (500, 14), CRASH_MEANS),
        ("truss/parameters.csv", (994, 6), {}),
        ("truss/outputs.csv", (994, 2), {"deflection": 53.9783, "weight": 409160}),
        (ENERGY, (768, 10), {"Y1": 22.3072, "Y2": 24.5878}),
        (YACHT, (308, 7), {"x7": 10.4954}),
    ],
)
def test_check_figures(real_data, path, shape, means):
    frame = read_table(real_data / path)
    assert frame.shape == shape and frame.notna().all(axis=None)
    assert {name: float(f"{frame[name].mean():.6g}") for name in means} == means


def test_crashbox_twins_and_constants(load):
    dataset = load(CRASHBOX, list(CRASH_MEANS), ignore=["Time_req_s"])
    assert dataset.inputs.names == ("Thickness", "Velocity")
    labels, constants, twins = dataset.findings
    assert "Model, Dynamic_Job" in labels and "Width, Height, Length, Mass_Im" in constants
    assert "167 rows" in twins and "333 distinct" in twins
    target = dataset.runs
    for seed in range(3):
        folds = assign_folds(target.groups, 10, seed)
        assert len(np.unique(np.c_[target.X, folds], axis=0)) == 333


@pytest.mark.parametrize("targets", [*([name] for name in CRASH_MEANS), list(CRASH_MEANS)])
def test_crashbox_outputs_and_run_time_are_not_inputs(load, targets):
    with pytest.raises(OutputsAmongInputs) as caught:
        load(CRASHBOX, targets)
    assert caught.value.inputs == ["Thickness", "Velocity"]


@pytest.mark.parametrize(
    ("path", "options", "outputs"),
    [
        (ENERGY, {}, ["Y1", "Y2"]),
        ("truss/parameters.csv", {"join": "truss/outputs.csv"}, ["deflection", "weight"]),
    ],
)
def test_each_of_two_outputs_gives_the_other_away(load, path, options, outputs):
    for target, other in (outputs, outputs[::-1]):
        with pytest.raises(OutputsAmongInputs) as caught:
            load(path, [target], **options)
        assert caught.value.suspects == [other]


def test_energy_shapes_and_dependent_inputs(load):
    dataset = load(ENERGY, ["Y1", "Y2"])
    assert len(dataset.inputs) == 8 and dataset.dependent == [("X1", "X2", "X3", "X4", "X5")]
    assert np.bincount(find_families(dataset.runs_for("Y1")).labels).tolist() == [64] * 12


def test_yacht_hulls(load):
    labels, description = find_families(load(YACHT, ["x7"]).runs)
    assert description == "equal in x1, x2, x3, x4, x5"
    assert (labels.reshape(22, 14) == labels[::14, None]).all() and len(set(labels)) == 22


def test_truss_blocks(load):
    dataset = load("truss/parameters.csv", ["weight", "deflection"], join="truss/outputs.csv")
    assert dataset.dependent == []
    blocks = find_families(dataset.runs_for("weight")).labels.reshape(71, 14)
    assert (blocks == blocks[:, :1]).all() and len(set(blocks[:, 0])) == 71


def test_irsn5d_is_clean(load):
    dataset = load("irsn5d/dataIRSN5D.txt.gz", ["Keff"], test="irsn5d/testIRSN5D.txt.gz")
    assert dataset.findings == [] and dataset.test.X.shape == (324, 5)
    assert load("irsn5d/testIRSN5D.txt.gz", ["keff"]).findings == []
