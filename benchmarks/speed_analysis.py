"""Spans against cma with libKriging, and Sobol indices against SALib."""

import time
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import combinations

import numpy as np

import surrobench as sb
from benchmarks.check_spans import shortfall
from benchmarks.harness import Row, best_time
from surrobench.analysis.sobol import estimate_indices
from surrobench.analysis.spans import find_extremes
from surrobench.arrays import Array, Evaluate

CONCEPTS, PEER_CONCEPTS, UNCERTAIN = 100, 10, 4
DIM, SAMPLES, SEEDS = 20, 4096, 3
G_WEIGHTS = np.arange(DIM) / 2


def rows() -> Iterator[Row]:
    yield from map(_span_row, ["wing_weight", "rosenbrock", "friedman"])
    yield _sobol_row()


def cma_span(predict: Evaluate, concept: Array, uncertain: int, seed: int = 0) -> float:
    """Over the first inputs of the unit cube: 1000 evaluations an extreme, a generation a call."""
    import cma

    rng, lowest = np.random.default_rng(seed), []
    options = {"bounds": [0, 1], "maxfevals": 1000, "verbose": -9, "signals_filename": ""}
    options |= {"seed": np.nan, "randn": lambda *shape: rng.standard_normal(shape)}
    for sign in (1, -1):
        search = cma.CMAEvolutionStrategy([0.5] * uncertain, 0.3, options)
        while not search.stop():
            asked = search.ask()
            X = np.tile(concept, (len(asked), 1))
            X[:, :uncertain] = asked
            search.tell(asked, (sign * predict(X)).tolist())
        lowest.append(search.result.fbest)
    return -sum(lowest)


def _span_row(name: str) -> Row:
    f = sb.get_function(name)
    U, concepts = sb.sample("lhs", 410, f.dim, 0), sb.sample("lhs", CONCEPTS, f.dim, 1)
    y = f(f.bounds[:, 0] + np.ptp(f.bounds, axis=1) * U)
    model = sb.make_model("krg-ga").fit(U, y)
    problem = concepts, range(UNCERTAIN), [[0, 1]] * UNCERTAIN
    seconds = best_time(lambda: find_extremes(model, *problem), repeats=2)
    job = f"Spans of Kriging on {name}, n = 410, {CONCEPTS} concepts"
    peer = f"cma with libKriging, scaled up from {PEER_CONCEPTS} concepts"
    if not (find_spec("cma") and find_spec("pylibkriging")):
        return Row(job, peer, 20, seconds, None)
    import pylibkriging

    theirs = pylibkriging.Kriging(y, np.asfortranarray(U), "gauss", normalize=True)

    def predict(X: Array) -> Array:
        return theirs.predict(np.asfortranarray(X), False, False, False)[0].ravel()

    # Two fits differ, so narrowness is judged with both optimisers on the same model.
    some = concepts[:PEER_CONCEPTS]
    by_cma = np.array([cma_span(model.predict, concept, UNCERTAIN) for concept in some])
    short = shortfall(find_extremes(model, *problem).span[:PEER_CONCEPTS], by_cma)
    start = time.perf_counter()
    for concept in some:
        cma_span(predict, concept, UNCERTAIN)
    peer_seconds = (time.perf_counter() - start) * CONCEPTS / PEER_CONCEPTS
    quality = f"at worst {max(short, 0):.0e} narrower than cma on the same model"
    return Row(job, peer, 20, seconds, peer_seconds, quality, short < 1e-6)


def _g_function_indices() -> Array:
    parts = 1 / (3 * (1 + G_WEIGHTS) ** 2)
    whole = np.prod(1 + parts)
    pairs = [a * b for a, b in combinations(parts, 2)]
    return np.concatenate([parts, pairs, whole * parts / (1 + parts)]) / (whole - 1)


def _sobol_row() -> Row:
    f = sb.get_function("sobol_g", dim=DIM)

    def ours(seed: int = 0) -> Array:
        return np.array([i.value for i in estimate_indices(f, f.inputs, True, seed, SAMPLES)])

    def theirs(seed: int) -> Array:
        from SALib.analyze.sobol import analyze
        from SALib.sample.sobol import sample

        problem = {"num_vars": DIM, "names": list(f.inputs), "bounds": f.bounds.tolist()}
        found = analyze(problem, f(sample(problem, SAMPLES, seed=seed)), seed=seed + 1)
        return np.concatenate([found["S1"], found["S2"][np.triu_indices(DIM, 1)], found["ST"]])

    job = f"Sobol indices with second order and intervals, d = {DIM}, {SAMPLES} samples"
    seconds = best_time(ours, repeats=3)
    if not find_spec("SALib"):
        return Row(job, "SALib", 2, seconds, None)
    peer_seconds = best_time(lambda: theirs(0), repeats=1)
    error, peer_error = (
        np.sqrt(np.mean([(estimate(seed) - _g_function_indices()) ** 2 for seed in range(SEEDS)]))
        for estimate in (ours, theirs)
    )
    quality = f"RMS error {error:.4f} against {peer_error:.4f}, from as many evaluations"
    return Row(job, "SALib", 2, seconds, peer_seconds, quality, bool(error <= peer_error))
