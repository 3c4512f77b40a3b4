"""The sentences say what the tables say, and no more."""

import pytest

from surrobench.reporting.findings import findings_of
from surrobench.reporting.tables import Tables
from surrobench.reporting.words import number
from surrobench.store.folder import Folder
from tests.reporting.samples import MODEL, copied, table


def findings(folder):
    return dict(findings_of(Tables(folder)))


def with_tests(study, tmp_path, winners, ranks=(1, 2, 3)):
    """linear leads by rank; `winners` are those of its tests against the other two."""
    averages, tests = table(study, "average_rank"), table(study, "significance")
    order = dict(zip(["linear", "rbf-sp", MODEL], ranks, strict=True))
    averages["average_rank"] = averages["model"].map(order)
    pairs = zip(tests["model_a"], tests["model_b"], strict=True)
    by_pair = dict(zip([("linear", "rbf-sp"), (MODEL, "linear")], winners, strict=True))
    tests["better"] = [by_pair.get(pair) for pair in pairs]
    return findings(copied(study, tmp_path, average_rank=averages, significance=tests))["Accuracy"]


@pytest.mark.parametrize(
    ("winners", "claim", "clear"),
    [
        (("linear", "linear"), "it is best: significantly better than every other", "linear in 5"),
        ((None, "linear"), "better than 1 model, but not than rbf-sp.", "In none of the 5"),
        ((None, None), "than any other model: the problems are too few", "In none of the 5"),
        (("rbf-sp", "linear"), "significantly worse than rbf-sp", "In none of the 5"),
    ],
)
def test_a_model_is_best_only_if_it_wins_every_test(study, tmp_path, winners, claim, clear):
    text = with_tests(study, tmp_path, winners)
    assert text.startswith("By average rank over 3 problems, linear (1.00) comes first")
    assert claim in text and clear in text
    assert ("best" in text) == (winners == ("linear", "linear"))


def test_equal_ranks_share_the_first_place(study, tmp_path):
    text = with_tests(study, tmp_path, (None, None), ranks=(1.5, 1.5, 3))
    assert "linear (1.50) and rbf-sp (1.50) share the first place" in text


def test_the_numbers_are_the_tables(study):
    found, nrmse = findings(Folder(study)), table(study, "nrmse")
    assert found["Verdict"] == table(study, "verdict")["verdict"][0]
    median = nrmse.query("model == 'linear'")["nrmse_mean"].median()
    assert f"{median:.2f} for linear" in found["Typical error"]
    assert "The hardest problem is ishigami" in found["Typical error"]
    spreads = table(study, "relative_error").groupby("model")["nrmse_relative_error"].median()
    assert f"{spreads.min():.0%} of its mean for {spreads.idxmin()}" in found["Robustness"]
    assert found["Failures"] == "No cell failed."


@pytest.mark.parametrize(
    ("factor", "words"),
    [(0.7, "lowers the NRMSE by 30%"), (1.5, "raises the NRMSE by 50%"), (30, "NRMSE by 30.")],
)
def test_the_effect_of_noise(study, tmp_path, factor, words):
    nrmse = table(study, "nrmse")
    nrmse["nrmse_mean"] = nrmse["noise"].map({0: 0.02, 0.1: 0.02 * factor})
    text = findings(copied(study, tmp_path, nrmse=nrmse))["Settings"]
    assert text.startswith("Going from noise 0 to 0.1 typically") and words in text


def test_one_replica_says_nothing_of_robustness(crowd):
    assert findings(Folder(crowd))["Robustness"].startswith("With one replica")


def test_numbers_keep_their_significant_digits():
    values = [0, 0.09996, 1.5, 12345.6, -0.00123456, 1.234e-7, 9.999e4, float("nan")]
    shown = ["0", "0.100", "1.50", "12300", "-0.00123", "1.23e-7", "1.00e5", "–"]
    assert [number(value) for value in values] == shown
