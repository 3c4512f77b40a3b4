"""Kernels against their formulas, written out plainly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.spatial.distance import cdist
from scipy.special import xlogy

from surrobench.predictors import kernels

A, B = np.random.default_rng(0).random((2, 23, 3))
THETA = np.array([0.2, 1.0, 3.0])


@given(st.floats(-14, 2.5))
def test_gaussian_keeps_full_precision_at_every_width(power):
    exponent = 10**power * cdist(A, B, "sqeuclidean")
    assert_allclose(kernels.gaussian(10**power, A, B), np.exp(-exponent), rtol=1e-12, atol=1e-43)
    assert_allclose(kernels.gaussian(10**power, A, B, less=1.0), np.expm1(-exponent), rtol=1e-13)


def test_cubic_spline_follows_its_three_pieces():
    x = THETA * np.abs(A[:, None] - B)
    pieces = np.select([x < 0.2, x < 1], [1 - 15 * x**2 + 30 * x**3, 1.25 * (1 - x) ** 3], 0.0)
    assert (pieces == 0).any()
    assert_allclose(kernels.cubic_spline(THETA, A, B), pieces.prod(axis=2), atol=1e-14)


def test_thin_plate_is_zero_at_no_distance():
    r = cdist(A, A)
    assert_allclose(kernels.thin_plate(A, A), xlogy(r**2, r), atol=1e-15)


@pytest.mark.parametrize("u, v", [(0.3, 0.8), (0.9, 0.1), (-0.2, 0.5), (1.4, 0.6)])
def test_linear_spline_is_the_integral_over_all_knots(u, v):
    hinges, _ = quad(lambda t: max(u - t, 0) * max(v - t, 0), 0, 2, points=[abs(u), v])
    found = kernels.linear_spline(1.0, np.array([[u, u]]), np.array([[v, v]]))
    assert_allclose(1 + found, (1 + u * v + hinges) ** 2)


@pytest.mark.parametrize(
    "kernel, size",
    [(kernels.gaussian, THETA), (kernels.cubic_spline, THETA), (kernels.linear_spline, 0.5)],
)
def test_one_set_of_points_gives_the_lower_triangle(kernel, size):
    assert_allclose(kernel(size, A), np.tril(kernel(size, A, A)), atol=1e-15)
