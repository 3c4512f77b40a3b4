"""Global search: a quasi-random scan, descent from its best valleys, and sweeps along each axis."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from surrobench.arrays import Array
from surrobench.search import cmaes, polish
from surrobench.search.landscape import Best, Landscapes, lowest

ROUGH_PROBE, FINE_PROBE = 1e-2, 1e-6
OVERHANG = 0.1  # of the scan beyond each side of the box
SAME_DEPTH = 3e-4  # of the landscape's range
FEW_VALLEYS = 2
CMAES_EVALUATIONS = 1000


@dataclass(frozen=True)
class Effort:
    points: int  # in the scan, from four uncertain inputs on
    starts: int
    line: int  # points along an axis in a sweep
    sweeps: int

    def scan_size(self, dim: int) -> int:
        return self.points >> max(0, 4 - dim)


USUAL = Effort(points=512, starts=6, line=17, sweeps=1)
THOROUGH = Effort(points=2048, starts=16, line=257, sweeps=1)
EXHAUSTIVE = Effort(points=4096, starts=24, line=513, sweeps=2)


def scan_points(dim: int, count: int, seed: int) -> Array:
    """The centre, the corners, and `count` Sobol points, some pushed onto faces and edges.

    Where there are more than count / 2 corners, a spread of that many stands for them.
    """
    from scipy.stats import qmc

    sobol = qmc.Sobol(dim, rng=seed).random(count)
    few = 2**dim <= count // 2
    corners = np.array(list(product([0.0, 1.0], repeat=dim))) if few else sobol[::2].round()
    inside = np.clip(sobol * (1 + 2 * OVERHANG) - OVERHANG, 0, 1)
    return np.unique(np.vstack([np.full(dim, 0.5), corners, inside]), axis=0)


@lru_cache(maxsize=8)
def _scan_graph(dim: int, count: int, seed: int) -> tuple[Array, Array]:
    """The scan's points, and the nearest neighbours of each."""
    from scipy.spatial import KDTree

    points = scan_points(dim, count, seed)
    return points, KDTree(points).query(points, min(2 * dim + 2, 12) + 1)[1][:, 1:]


def minimise(landscapes: Landscapes, seed: int) -> Best:
    """The usual search, then a wide one on the landscapes that turn out rugged."""
    found, ranges, valleys = _explore(landscapes, USUAL, seed)
    best = _refine(landscapes, found, ranges, USUAL)
    surprised = found.values - best.values > SAME_DEPTH * ranges
    again = np.flatnonzero((valleys > FEW_VALLEYS) | surprised)
    if len(again):
        best.offer(again, search_widely(landscapes[again], THOROUGH, seed))
    return best


def search_widely(landscapes: Landscapes, effort: Effort, seed: int) -> Best:
    """Also tries CMA-ES, which follows a trend beneath ripples."""
    found, ranges, _ = _explore(landscapes, effort, seed)
    best = _refine(landscapes, found, ranges, effort)
    evolved = cmaes.minimise(landscapes, CMAES_EVALUATIONS, seed)
    best.offer(np.arange(len(landscapes)), _refine(landscapes, evolved, ranges, effort))
    return best


def most_evaluations(dim: int, effort: Effort) -> int:
    """An upper bound on what `search_widely` spends on one concept."""
    scan = 1 + 3 * effort.scan_size(dim) // 2
    descent = polish.most_evaluations(dim)
    refinement = effort.sweeps * dim * (effort.line + 1) + descent
    return scan + 2 * (effort.starts * descent + CMAES_EVALUATIONS + 2 * refinement)


def _explore(landscapes: Landscapes, effort: Effort, seed: int) -> tuple[Best, Array, Array]:
    """The lowest end of several rough descents, the range, and the count of valleys."""
    k = landscapes.dim
    points, neighbours = _scan_graph(k, effort.scan_size(k), seed)
    values = landscapes.scan(points)
    ranges = np.ptp(values, axis=1)

    starts, wanted = _choose_starts(values, neighbours, effort.starts)
    owner = wanted.nonzero()[0]
    begun = Best(points[starts[wanted]], values[owner, starts[wanted]])
    ended = polish.polish(landscapes[owner], begun, ranges[owner], ROUGH_PROBE)
    places, depths = np.zeros((*starts.shape, k)), np.full(starts.shape, np.inf)
    places[wanted], depths[wanted] = ended.places, ended.values
    return lowest(places, depths), ranges, _count_valleys(places, depths, ranges)


def _count_valleys(places: Array, depths: Array, ranges: Array) -> Array:
    """The distinct depths, away from the corners: those were scanned, and hide nothing."""
    inner = ((places > 0) & (places < 1)).any(axis=2)
    steps = np.diff(np.sort(np.where(inner, depths, np.nan)), axis=1)
    return np.max(inner, axis=1) + (steps > SAME_DEPTH * ranges[:, None]).sum(axis=1)


def _choose_starts(values: Array, neighbours: Array, most: int) -> tuple[Array, Array]:
    """The lowest scan points that no neighbour undercuts, and a mask where there are fewer."""
    in_valley = np.ones(values.shape, dtype=bool)
    for neighbour in neighbours.T:
        in_valley &= values <= values[:, neighbour]
    ranked = np.argsort(np.where(in_valley, values, np.inf), axis=1, kind="stable")[:, :most]
    return ranked, np.take_along_axis(in_valley, ranked, axis=1)


def _refine(landscapes: Landscapes, start: Best, ranges: Array, effort: Effort) -> Best:
    best = start.copy()
    for _ in range(effort.sweeps):
        for axis in range(landscapes.dim):
            _sweep(landscapes, best, axis, effort.line)
    return polish.polish(landscapes, best, ranges, FINE_PROBE)


def _sweep(landscapes: Landscapes, best: Best, axis: int, count: int) -> None:
    """Moves each best point to the lowest place on the whole line through it along `axis`."""
    everyone = np.arange(len(landscapes))
    grid = np.linspace(0, 1, count)
    U = np.repeat(best.places[:, None], count, axis=1)
    U[:, :, axis] = grid
    values = landscapes(U)
    best.offer(everyone, lowest(U, values))

    # Of many ripples, the deepest need not hold the lowest grid point; parabolas tell them apart.
    left, middle, right = values[:, :-2], values[:, 1:-1], values[:, 2:]
    dips = (middle < left) & (middle <= right)
    shift = (left - right) / (2 * np.where(dips, (left - middle) + (right - middle), np.inf))
    floors = np.where(dips, middle - (left - right) * shift / 4, np.inf)
    deepest = floors.argmin(axis=1)
    U[:, 0, axis] = grid[1 + deepest] + shift[everyone, deepest] / (count - 1)
    best.offer(everyone, Best(U[:, 0], landscapes(U[:, :1])[:, 0]))
