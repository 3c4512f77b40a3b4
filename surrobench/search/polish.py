"""Local descent on many landscapes in step: implicit filtering (Kelley 2011).

Each round probes both ways along every axis, takes a projected BFGS step from those differences,
and moves to the lowest point seen. The probes start wide and shrink, so kinks, plateaus and
rounding noise slow the descent but do not stop it.
"""

import numpy as np

from surrobench.arrays import Array
from surrobench.search.landscape import Best, Landscapes, lowest

WIDEST_PROBE = 0.05
SHRINK = 8
LONGEST_STEP = 0.25
STEP_LENGTHS = np.array([0.3, 1.0, 3.0])
NEGLIGIBLE_GAIN = 1e-8  # of the landscape's range


def most_rounds(dim: int) -> int:
    return 40 + 3 * dim


def most_evaluations(dim: int) -> int:
    return most_rounds(dim) * (2 * dim + len(STEP_LENGTHS))


def polish(landscapes: Landscapes, start: Best, ranges: Array, finest: float) -> Best:
    """Descends until probes `finest` apart find nothing. `ranges` gives each landscape's scale."""
    count, k = start.places.shape
    best = start.copy()
    probe = np.full(count, WIDEST_PROBE)
    hessian = np.zeros((count, k, k))
    last_slope, last_step = np.zeros((count, k)), np.zeros((count, k))
    live = np.flatnonzero(ranges > 0)
    for _ in range(most_rounds(k)):
        if not len(live):
            break
        here, landscape, scale = best[live], landscapes[live], ranges[live, None]
        nearby, slope, bend = _probe(landscape, here, probe[live], scale)
        hessian[live] = _learn(
            hessian[live], last_step[live], slope - last_slope[live], _first_guess(slope, bend)
        )
        direction = _newton_direction(hessian[live], slope, here.places)
        best.offer(live, nearby)
        moving = np.flatnonzero(direction.any(axis=1))
        line = here.places[moving, None] + STEP_LENGTHS[:, None] * direction[moving, None]
        line = np.clip(line, 0, 1)
        best.offer(live[moving], lowest(line, landscape[moving](line)))

        gained = here.values - best.values[live] > NEGLIGIBLE_GAIN * ranges[live]
        last_slope[live] = slope
        last_step[live] = (best.places[live] - here.places) * gained[:, None]
        moved = np.abs(last_step[live]).max(axis=1)
        by_probe = gained & (best.values[live] == nearby.values)
        wanted = np.where(by_probe, moved, moved / SHRINK)
        probe[live] = np.clip(wanted, probe[live] / SHRINK, probe[live])
        live = live[gained | (probe[live] * SHRINK > finest)]
        probe = np.maximum(probe, finest)
    return best


def _probe(
    landscapes: Landscapes, here: Best, probe: Array, scale: Array
) -> tuple[Best, Array, Array]:
    """The lowest of the 2k probes, and the first and second differences along each axis."""
    k = landscapes.dim
    axes = np.vstack([np.eye(k), -np.eye(k)])
    U = np.clip(here.places[:, None] + probe[:, None, None] * axes, 0, 1)
    reach = np.abs(U - here.places[:, None]).max(axis=2)
    # On a bound, the outward probe is the point itself.
    values = np.repeat(here.values[:, None], 2 * k, axis=1)
    real = reach > probe[:, None] / 100
    values[real] = landscapes[real.nonzero()[0]](U[real][:, None])[:, 0]
    rise = (values - here.values[:, None]) / scale
    rate = np.divide(rise, reach, out=np.zeros_like(rise), where=real)
    width = reach[:, :k] + reach[:, k:]
    slope = (rise[:, :k] - rise[:, k:]) / width
    bend = 2 * (rate[:, :k] + rate[:, k:]) / width * (real[:, :k] & real[:, k:])
    return lowest(U, values), slope, bend


def _first_guess(slope: Array, bend: Array) -> Array:
    """A diagonal Hessian whose step is at most LONGEST_STEP along each axis."""
    diagonal = np.maximum(bend, np.abs(slope) / LONGEST_STEP) + NEGLIGIBLE_GAIN
    return diagonal[:, :, None] * np.eye(slope.shape[1])


def _learn(B: Array, s: Array, y: Array, fresh: Array) -> Array:
    """B + yyᵀ/sᵀy − Bs(Bs)ᵀ/sᵀBs, or `fresh` where the last step showed no upward curvature."""
    y = y * (s != 0)  # inputs that rest on a bound say nothing about the others
    Bs = (B @ s[:, :, None])[:, :, 0]
    sy, sBs = (s * y).sum(axis=1), (s * Bs).sum(axis=1)
    ok = (sy > 1e-4 * np.linalg.norm(s, axis=1) * np.linalg.norm(y, axis=1)) & (sBs > 0)
    y, Bs = y[ok] / np.sqrt(sy[ok, None]), Bs[ok] / np.sqrt(sBs[ok, None])
    fresh[ok] = B[ok] + y[:, :, None] * y[:, None] - Bs[:, :, None] * Bs[:, None]
    return fresh


def _newton_direction(B: Array, slope: Array, places: Array) -> Array:
    """−B⁻¹ slope over the inputs that are not pressed against a bound."""
    free = np.where(slope > 0, places > 0, places < 1)
    identity = np.eye(slope.shape[1])
    reduced = np.where(free[:, :, None] & free[:, None], B, identity)
    ridge = 1e-12 * np.abs(reduced).max(axis=(1, 2), keepdims=True) * identity
    direction = -np.linalg.solve(reduced + ridge, (slope * free)[:, :, None])[:, :, 0]
    longest = np.abs(direction).max(axis=1, keepdims=True)
    return direction * (LONGEST_STEP / np.maximum(longest, LONGEST_STEP))
