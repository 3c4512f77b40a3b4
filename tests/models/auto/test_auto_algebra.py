from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surrobench.models.auto.large import extended
from surrobench.models.auto.member import member_of
from surrobench.models.auto.proposals import along_axes, radial, with_direction, with_feature
from surrobench.models.auto.slopes import slopes
from surrobench.models.auto.stack import shares
from surrobench.models.auto.structure import Runs
from surrobench.models.auto.tuning import Trial, untuned
from surrobench.predictors.coordinates import warp
from surrobench.predictors.legendre import term_values
from surrobench.predictors.link import link, unlink
from surrobench.predictors.product import product_kernel


@pytest.fixture
def runs():
    rng = np.random.default_rng(0)
    U = rng.random((30, 3))
    v = (np.sin(3 * U[:, 0]) * U[:, 1] + U[:, 2]) / 2
    return Runs(U, v, np.clip(v + 0.02 * rng.standard_normal(30), 0, 1))


@pytest.fixture(params=["product", "radial"])
def everything(request):
    start = (
        radial(3, 0.2, 0.5, -4) if request.param == "radial" else along_axes(3, -1, 0.2, 0.5, -4)
    )
    structure = with_direction(start, np.array([0.5, -0.3, 0.8]), 0.3)
    for feature in [("wave", 1, [0.4, 12]), ("kink", 0, [0.4, 3]), ("step", 2, [0.6, 2])]:
        structure = with_feature(structure, *feature)
    terms = np.array([[1, 0, 0], [0, 2, 1]], dtype=np.int8)
    structure = replace(structure, terms=terms, term_variances=np.array([0.3, 0.1]))
    return structure.having(bend=[0, 1, -2], skew=1.2, power=0.3, trend=0.4, raw_noise=-5)


def test_gradient_matches_finite_differences(runs, everything):
    for name, values in everything.parameters.items():
        expected = []
        for step in 1e-5 * np.eye(len(values)):
            up, down = (everything.having(**{name: values + h}) for h in (step, -step))
            expected.append(
                (Trial(up, runs).process.deviance - Trial(down, runs).process.deviance) / 2e-5
            )
        gradient, _ = Trial(everything, runs, [name]).derivatives
        assert gradient == pytest.approx(expected, rel=1e-4, abs=1e-5), name


def test_pushes_match_finite_differences(runs, everything):
    alpha = np.cos(np.arange(30))
    found = slopes(everything, runs, np.zeros((30, 30)), alpha, 1.0)
    for name in {"weight", "roughness", "scale", "bend", "trend"} & set(everything.parameters):
        for push, step in zip(found[name][0], 1e-5 * np.eye(len(everything[name])), strict=True):
            up, down = (everything.having(**{name: everything[name] + h}) for h in (step, -step))
            change = up.kernel(runs.U, runs.U) - down.kernel(runs.U, runs.U)
            assert push == pytest.approx(change @ alpha / 2e-5, abs=1e-6), name


@pytest.mark.parametrize(
    ("roughness", "expected"),
    [(1e-12, lambda r: np.exp(-(r**2))), (1e12, lambda r: (1 + 2e-6 * r) * np.exp(-2e-6 * r))],
    ids=["Gaussian", "Matérn 3/2"],
)
def test_kernel_has_its_two_limits(roughness, expected):
    r = np.linspace(0, 3, 20) * max(1, np.sqrt(roughness))
    K = product_kernel(np.array([[0.4], [roughness]]), np.zeros((1, 1)), r[:, None])
    assert K[0] == pytest.approx(expected(r), abs=1e-9)


@given(st.floats(1e-6, 0.9999), st.floats(-12, 14), st.floats(-3, 3))
def test_kernel_is_a_correlation(weight, roughness, scale):
    Z = np.random.default_rng(0).random((25, 3)) * np.exp(scale)
    K = product_kernel(np.array([[weight] * 3, np.exp([roughness] * 3)]), Z, Z)
    assert K.diagonal() == pytest.approx(1)
    assert np.linalg.eigvalsh(K).min() > -1e-12


@given(st.floats(-9, 9), st.floats(-8, 12))
def test_unlink_inverts_link(bend, power):
    v = np.linspace(0, 1, 11)
    t, slope = link(v, bend, power)
    back, back_slope = unlink(t, bend, power)
    assert back == pytest.approx(v, abs=1e-5)
    assert slope * back_slope == pytest.approx(1, rel=1e-4)
    assert np.isfinite(unlink(np.array([-1e9, 1e9]), bend, power)).all()


def test_warp_can_be_the_logarithm_and_rises_beyond_the_box():
    x, bend = np.linspace(2, 50, 9), np.log([25])
    assert warp((x - 2) / 48, bend) == pytest.approx(np.log(x / 2) / bend)
    for sign in (1, -1):
        assert (np.diff(warp(np.linspace(-3, 4, 200), sign * bend)) > 0).all()


def test_terms_are_orthonormal():
    nodes, weights = np.polynomial.legendre.leggauss(8)
    grid = np.stack(np.meshgrid(nodes, nodes), axis=-1).reshape(-1, 2)
    values = term_values(np.array([[1, 0], [0, 3], [2, 5], [1, 1]], dtype=np.int8), (grid + 1) / 2)
    assert (values * np.outer(weights, weights).ravel() / 4) @ values.T == pytest.approx(np.eye(4))


def test_residuals_match_refits(runs):
    structure = along_axes(3, 0, 0.5)
    for row, residual in enumerate(untuned(structure, runs).residuals[:5]):
        others = member_of(untuned(structure, runs[np.arange(30) != row]))
        assert runs.v[row] - others.predict(runs.U[[row]])[0] == pytest.approx(residual)


def test_projection_on_all_rows_is_the_process_itself(runs, everything):
    exact = untuned(everything, runs)
    member, residuals = extended(exact, runs)
    points = np.random.default_rng(1).random((20, 3))
    assert member.predict(points) == pytest.approx(member_of(exact).predict(points), abs=1e-3)
    assert residuals == pytest.approx(exact.residuals, abs=3e-3)


def test_independent_errors_get_half_by_their_precision_and_the_best_the_rest():
    residuals = np.random.default_rng(0).standard_normal((3, 20_000)) * [[1], [2], [50]]
    assert shares(residuals) == pytest.approx([0.5 + 0.8 / 2, 0.2 / 2, 0], abs=0.02)


def test_points_that_share_coordinates_get_the_kernel_of_each_alone():
    rng = np.random.default_rng(0)
    shape, A, B = rng.uniform(0.1, 0.9, (2, 4)), rng.integers(0, 2, (30, 4)) / 2, rng.random((9, 4))
    alone = np.vstack([product_kernel(shape, point[None], B) for point in A])
    np.testing.assert_allclose(product_kernel(shape, A, B), alone, rtol=1e-14)
