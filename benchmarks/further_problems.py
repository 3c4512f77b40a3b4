"""Problems beyond the yardstick: a set that `auto` was developed on, and a set kept to check it."""

import numpy as np

from surrobench.arrays import Array


def _along(X: Array, number: int) -> Array:
    """The points' coordinate along a fixed oblique direction, with a deviation near 1."""
    direction = np.random.default_rng(number).standard_normal(X.shape[1])
    return (X - 0.5) @ direction * np.sqrt(12 / (direction @ direction))


FORMULAS = {  # on the unit cube
    "ridge": lambda X: np.sin(1.5 * _along(X, 0)) + 0.3 * _along(X, 0),
    "two_ridges": lambda X: np.tanh(_along(X, 1)) * np.exp(0.4 * _along(X, 2)),
    "oblique_kink": lambda X: np.maximum(_along(X, 3), 0.3) + 0.5 * X[:, 0] ** 2,
    "kinks": lambda X: (
        np.abs(X[:, 0] - 0.3) + 2 * np.maximum(X[:, 1] - 0.6, 0) * X[:, 2] + np.sin(2 * X[:, 3])
    ),
    "dense_quadratic": lambda X: sum((-1) ** k * _along(X, k) ** 2 for k in range(20)),
    "beam": lambda X: (1 + X[:, 0]) * (1 + X[:, 1]) ** 3 / ((0.4 + X[:, 2]) * (0.4 + X[:, 3]) ** 3),
    "step": lambda X: (X[:, 0] > 0.55) + X[:, 1] * X[:, 2] + np.sqrt(X[:, 3]),
    "corner_peak": lambda X: (1 + X @ np.linspace(0.1, 0.7, X.shape[1])) ** -(X.shape[1] + 1.0),
    "three_ridges": lambda X: (
        np.cos(_along(X, 4)) + np.logaddexp(0, 2 * _along(X, 5)) + 0.2 * _along(X, 6) ** 2
    ),
    "oblique_bump": lambda X: np.exp(-0.4 * _along(X, 7) ** 2 - 0.2 * (_along(X, 8) - 1) ** 2),
    "worst_of_two": lambda X: np.maximum(X[:, 0] + X[:, 1] ** 2, 1.5 * X[:, 2] + 0.3 * X[:, 3]),
    "tents": lambda X: np.exp(-np.abs(X - np.linspace(0.25, 0.7, X.shape[1])).sum(axis=1)),
    "saturation": lambda X: (
        X[:, 0] / (0.05 + X[:, 0]) * np.exp(-2 * X[:, 1]) + 0.2 * np.log(0.02 + X[:, 2]) * X[:, 3]
    ),
    "ripple": lambda X: np.exp(X[:, 0] * X[:, 1]) + 0.3 * np.sin(25 * X[:, 2] + 1) + X[:, 3],
}

DEVELOPMENT = [  # function, inputs, training points
    ("otl_circuit", 6, 60),
    ("hartmann6", 6, 120),
    ("zakharov", 10, 150),
    ("rastrigin", 5, 100),
    ("hs111", 10, 100),
    ("tp288", 20, 300),
    ("tp291", 10, 100),
    ("hs119", 16, 200),
    ("branin", 2, 20),
    ("franke", 2, 40),
    ("hs9", 2, 20),
    ("borehole", 8, 30),
    ("rosenbrock", 10, 100),
    ("ridge", 10, 100),
    ("two_ridges", 8, 120),
    ("oblique_kink", 6, 100),
    ("kinks", 6, 80),
    ("dense_quadratic", 15, 120),
    ("beam", 5, 50),
    ("step", 5, 100),
]

CHECK = [
    ("piston", 7, 70),
    ("welch20", 20, 200),
    ("hartmann3", 3, 50),
    ("griewank", 10, 100),
    ("hs112", 10, 100),
    ("hs100", 7, 70),
    ("hs45", 5, 50),
    ("tp283", 10, 200),
    ("tp287", 20, 200),
    ("tp289", 30, 300),
    ("tp303", 20, 200),
    ("currin", 2, 20),
    ("lim", 2, 20),
    ("jin6", 2, 40),
    ("hs5", 2, 30),
    ("corner_peak", 6, 60),
    ("three_ridges", 8, 160),
    ("oblique_bump", 10, 150),
    ("worst_of_two", 5, 100),
    ("tents", 5, 100),
    ("saturation", 6, 60),
    ("ripple", 5, 80),
]

CRASHBOX = [  # table, output
    ("crashbox", "Peak_Impact_Force_KN"),
    ("crashbox", "Energy_Absorbed_KJ"),
    ("crashbox", "Deformation_CB_mm"),
    ("crashbox", "Mean_impact_force_KN"),
]
