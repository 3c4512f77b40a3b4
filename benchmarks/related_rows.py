"""Generated designs on the unit cube whose rows are related, and their innocent twins."""

from itertools import product

import numpy as np
from scipy.optimize import minimize


def sweep(rng, runs=8, times=20, inputs=2):
    designs = np.repeat(rng.random((runs, inputs)), times, axis=0)
    return np.c_[designs, np.tile(np.linspace(0, 1, times), runs)]


def uneven_sweep(rng, runs=12, inputs=2):
    """Each run has its own number of steps, at its own times."""
    designs = np.repeat(rng.random((runs, inputs)), rng.integers(4, 25, runs), axis=0)
    return rng.permutation(np.c_[designs, rng.random(len(designs))])


def two_swept(rng, runs=10):
    steps = list(product(np.linspace(0, 1, 4), repeat=2))
    return np.array([[*design, *step] for design in rng.random((runs, 2)) for step in steps])


def swept_factorial(rng):
    return np.array(list(product([0, 0.5, 1], [0, 0.5, 1], np.linspace(0, 1, 15))))


def clusters(rng, count=12, size=10, inputs=3):
    centres = np.repeat(rng.random((count, inputs)), size, axis=0)
    return centres + 0.015 * rng.standard_normal(centres.shape)


def saltelli(rng, blocks=20, inputs=4):
    swaps = np.r_[np.zeros((1, inputs)), np.eye(inputs), np.ones((1, inputs))]
    return np.vstack([np.where(swaps, *rng.random((2, inputs))) for _ in range(blocks)])


def one_at_a_time(rng, bases=1, steps=12, inputs=4):
    moves = list(product(np.eye(inputs), np.linspace(0, 1, steps)))
    return np.array(
        [np.where(i, x, base) for base in rng.random((bases, inputs)) for i, x in moves]
    )


def walk(rng, rows=150, inputs=3):
    path = rng.standard_normal((rows, inputs)).cumsum(axis=0)
    return (path - path.min(axis=0)) / np.ptp(path, axis=0)


def descent(rng, rows=80, inputs=3):
    """Gradient descent on a tilted bowl."""
    root = rng.standard_normal((inputs, inputs))
    bowl, best, path = (
        root @ root.T + 0.3 * np.eye(inputs),
        rng.random(inputs),
        [rng.random(inputs)],
    )
    while len(path) < rows:
        path.append(path[-1] - 0.3 / np.trace(bowl) * bowl @ (path[-1] - best))
    return np.array(path)


def evolution(rng, generations=15, size=10, inputs=3):
    """Each generation is scattered, ever more narrowly, about the best of the last."""
    best, centre, history = rng.random(inputs), rng.random(inputs), []
    for generation in range(generations):
        spread = 0.25 * 0.75**generation
        history.append(np.clip(centre + spread * rng.standard_normal((size, inputs)), 0, 1))
        centre = min(history[-1], key=lambda x: np.linalg.norm(x - best))
    return np.vstack(history)


def history(rng, method, inputs=3, rows=120):
    """Every point that one of SciPy's optimisers tries on a rippled bowl."""
    best, tried = rng.uniform(0.3, 0.7, inputs), []

    def objective(x):
        tried.append(x.copy())
        return ((x - best) ** 2).sum() + 0.1 * np.sin(9 * x).prod()

    minimize(objective, rng.random(inputs), method=method, bounds=[(0, 1)] * inputs)
    return np.array(tried[:rows])


def morris(rng, paths=12, inputs=3):
    """Each path moves its inputs one after another."""
    steps = np.tri(inputs + 1, inputs, -1) / 3
    return np.vstack([rng.random(inputs) / 1.5 + rng.permutation(steps.T).T for _ in range(paths)])


def refined_design(rng, inputs=3):
    """A few rows over the whole box, then many about the best of them."""
    coarse = rng.random((15, inputs))
    return np.r_[coarse, coarse[0] + 0.02 * rng.standard_normal((70, inputs))]


RELATED = {
    "sweep": sweep,
    "one swept input": lambda rng: sweep(rng, 10, 15, 1),
    "uneven sweep": uneven_sweep,
    "two swept inputs": two_swept,
    "swept factorial": swept_factorial,
    "clusters": clusters,
    "saltelli": saltelli,
    "one at a time": one_at_a_time,
    "one at a time, six bases": lambda rng: one_at_a_time(rng, 6, 5),
    "random walk": walk,
    "random walk of two inputs": lambda rng: walk(rng, inputs=2),
    "gradient descent": descent,
    "simplex search": lambda rng: history(rng, "Nelder-Mead"),
    "line searches": lambda rng: history(rng, "Powell"),
    "morris": morris,
    "refined design": refined_design,
    "evolution": evolution,
    "evolution of eight inputs": lambda rng: evolution(rng, inputs=8),
}


def correlated(n, d, rng, correlation=0.9):
    own = rng.standard_normal((n, d))
    return np.sqrt(correlation) * rng.standard_normal((n, 1)) + np.sqrt(1 - correlation) * own


def sorted_rows(n, d, rng):
    X = rng.random((n, d))
    return X[np.argsort(X[:, 0])]


def constrained(n, d, rng):
    X = rng.random((4 * n + 40, d))
    return X[X[:, 0] + X[:, 1] < 1][:n]


INNOCENT = {
    "sorted": sorted_rows,
    "log-spaced": lambda n, d, rng: 10 ** (4 * rng.random((n, d))),
    "correlated": correlated,
    "constrained": constrained,
    "rounded": lambda n, d, rng: rng.random((n, d)).round(2),
    "a switch": lambda n, d, rng: np.c_[rng.integers(2, size=n), rng.random((n, d - 1))],
    "three levels": lambda n, d, rng: np.c_[rng.choice([70, 110, 210], n), rng.random((n, d - 1))],
}
