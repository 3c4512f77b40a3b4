"""The maximin design beside egobox's optimised Latin hypercube."""

from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np
from scipy.spatial.distance import pdist

from benchmarks.harness import Row, best_time
from surrobench.designs import sample

SIZES = [(410, 10), (50, 5), (200, 30)]


def rows() -> Iterator[Row]:
    for n, dim in SIZES:
        yield _row(n, dim)


def _row(n: int, dim: int) -> Row:
    job = f"maximin, n = {n}, d = {dim}"
    seconds = best_time(lambda: sample("maximin", n, dim))
    ours = min(pdist(sample("maximin", n, dim, seed)).min() for seed in range(3))
    if not find_spec("egobox"):
        return Row(job, "egobox", 2, seconds, None, f"least distance {ours:.3f}")
    import egobox

    cube = np.tile([0.0, 1.0], (dim, 1))
    peer_seconds = best_time(lambda: egobox.lhs(cube, n, seed=0), repeats=2)
    theirs = max(pdist(egobox.lhs(cube, n, seed=seed)).min() for seed in range(3))
    quality = f"least distance {ours:.3f} (worst of 3 seeds) against {theirs:.3f} (best of 3)"
    return Row(job, "egobox", 2, seconds, peer_seconds, quality, bool(ours >= theirs))
