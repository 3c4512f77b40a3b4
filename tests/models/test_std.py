"""`std` is the deviation of a new run from the prediction, for every model that has one."""

import numpy as np
import pytest

from surrobench import make_model

each_model = pytest.mark.parametrize("name", ["krg-ga", "krg-sp", "auto"])
NOISE = 0.2


def f(X):
    return np.sin(4 * X[:, 0]) + X[:, 1] ** 2


@each_model
@pytest.mark.parametrize(
    "repeats", [[1] * 100, [4] * 50, [1] * 99 + [100]], ids=["single", "replicated", "one often"]
)
def test_most_new_runs_lie_within_two_deviations(name, repeats):
    covered = []
    for rng in map(np.random.default_rng, range(3)):
        X, new = rng.random((len(repeats), 2)).repeat(repeats, axis=0), rng.random((2000, 2))
        model = make_model(name).fit(X, rng.normal(f(X), NOISE))
        mean, std = model.predict(new, return_std=True)
        covered.append(np.mean(np.abs(rng.normal(f(new), NOISE) - mean) <= 1.96 * std))
    assert 0.92 <= np.mean(covered) <= 0.98
    latent = model.std(new[:50], noise=False)
    assert latent**2 == pytest.approx(model.covariance(new[:50], new[:50]).diagonal())
    assert np.median(latent) < NOISE / 2


@each_model
def test_the_slope_between_near_twins_is_not_noise(name):
    X = np.random.default_rng(0).random((60, 2))
    X = np.vstack([X, X + 1e-3])  # so that outputs differ by about 3e-3
    model = make_model(name).fit(X, f(X))
    assert np.median(model.std(X) - model.std(X, noise=False)) < 2e-4


@each_model
def test_runs_at_one_point_are_all_noise(name):
    model = make_model(name).fit(np.ones((4, 2)), [1, 3, 1, 3])
    assert (model.std([[1, 1]]), model.std([[1, 1]], noise=False)) == (1, 0)
