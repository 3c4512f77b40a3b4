"""The peer for failure probabilities: AK-MCS (Echard, Gayton and Lemaire, 2011).

libKriging's Matérn 5/2 in standard normal space, from max(8, 2d) runs spread over ±3. Each further
run is the point of a Monte Carlo population with the least U = |mean| / deviation. The population
has 400 / P points, for the paper's 5% of variation. Only its part near the true failures is drawn
in full, and the peer's estimate is freed of sampling error; both favour the peer.
"""

import json
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import numpy as np
from scipy.special import ndtr

from benchmarks.peers import CACHE
from surrobench.analysis.rare import Proposal, descend
from surrobench.arrays import Array
from surrobench.designs import sample
from surrobench.inputs.scores import Scores
from surrobench.seeds import digest, key_of
from surrobench.simulators import Simulator

POINTS, FAILURES = 2**14, 400
PARTS = 128  # libKriging takes a time that grows with the square of the points in a call
SURE = 2  # the least U at which it stops


def ak_mcs(
    f: Simulator, run: Callable[[Array], Array], noise: float, budget: int, seed: int
) -> list[tuple[int, float]]:
    """Runs and estimates. It is told the noise, and is not let stop while over 5% out."""
    source = digest(Path(__file__).read_bytes())
    key = key_of(source, version("pylibkriging"), f.name, f.failure_probability, budget, seed)
    if not (path := CACHE / f"{key}.json").exists():
        CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps(_history(f, run, noise, budget, seed)))
    return json.loads(path.read_text())


def _history(
    f: Simulator, run: Callable[[Array], Array], noise: float, budget: int, seed: int
) -> list[tuple[int, float]]:
    rng, scores = np.random.default_rng(seed), Scores(f.inputs)
    failures = descend(lambda Z: f(scores.points(Z)), f.dim, rng, 4096)
    population, weights = Proposal.about([(failures, 1)], rng).sample(POINTS, rng)
    is_open = rng.random(POINTS) < weights * FAILURES / f.failure_probability

    def probability(g: Array) -> float:
        return float(weights @ (ndtr(-g / noise) if noise else g < 0))

    weights *= f.failure_probability / probability(f(scores.points(population)))
    Z = 6 * sample("maximin", max(8, 2 * f.dim), f.dim, seed) - 3
    y, history = run(scores.points(Z)), []
    while len(y) <= budget:
        mean, deviation = _kriging(Z, y, population, bool(noise))
        history.append((len(y), probability(mean)))
        U = np.where(is_open, abs(mean) / (deviation + 1e-300), np.inf)
        if U.min() >= SURE and abs(history[-1][1] / f.failure_probability - 1) <= 0.05:
            break
        is_open[U.argmin()], point = False, population[[U.argmin()]]
        Z, y = np.vstack([Z, point]), np.r_[y, run(scores.points(point))]
    return history


def _kriging(Z: Array, y: Array, points: Array, has_nugget: bool) -> tuple[Array, Array]:
    from pylibkriging import Kriging

    with warnings.catch_warnings(action="ignore"):
        try:
            model = Kriging(y, Z, "matern5_2", noise="nugget" if has_nugget else None)
        except RuntimeError:  # its matrix cannot be factorised
            model = Kriging(y, Z, "matern5_2", noise="nugget")
    found = [model.predict(part, True, False, False)[:2] for part in np.split(points, PARTS)]
    mean, deviation = (np.concatenate(parts).ravel() for parts in zip(*found, strict=True))
    return mean, deviation
