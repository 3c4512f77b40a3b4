"""Robust designs of the example solver from 80 runs, beside brute force and Monte Carlo.

python -m benchmarks.check_robust
"""

import runpy
from collections.abc import Sequence
from contextlib import chdir
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pandas as pd
from scipy import stats

import surrobench as sb
from surrobench.arrays import Array

BEAM = runpy.run_path(str(Path(__file__).parents[1] / "examples/beam.py"))
INPUTS = {"height": "60:120", "wall": "1:4", "webs": "2..4", "material": "Al,Ti,Steel"}
INPUTS |= {"load": "2000:4000"}
SCALE = 300 * np.sqrt(6) / np.pi
LOAD, WALL = stats.gumbel_r(3000 - np.euler_gamma * SCALE, SCALE), 0.03
RANDOM = {"load": "gumbel(3000, 10%)", "wall": "normal(*, 3%)"}
RANGES = {"load": "2000:4000", "wall": "+-0.1"}
CASES = {  # In the last two, the lightest design lies where the solver is about to fail.
    "stress": (RANDOM, {"stress": 130}),
    "sag": (RANDOM, {"stress": 200, "sag": 12}),
    "worst-case": (RANGES, {"stress": 150}),
    "buckling": (RANDOM, {"stress": 250}),
    "worst-buckling": (RANGES, {"stress": 250}),
}
ALLOWED, DRAWS = 1e-3, 200_000
SAFE_RADIUS = 2.9  # Draws within it are not run: the beam grows weaker steadily along every ray.


def solver(frame: pd.DataFrame) -> dict[str, Array]:
    """The example's own code, in this process."""
    found = np.full((len(frame), 3), np.nan)
    with TemporaryDirectory() as folder, chdir(folder):
        for at, row in enumerate(frame.assign(taper=0.4).to_dict("records")):
            cards = (
                f"{k.upper():10}{v if k == 'material' else f'{v:.8g}'}" for k, v in row.items()
            )
            Path("beam.inp").write_text("\n".join(cards))
            try:
                BEAM["main"]("beam.inp")
            except SystemExit:
                continue
            results = (Path(x).read_text().splitlines() for x in ("beam.res", "deflection.csv"))
            (mass, stress), (*_, tip) = results
            found[at] = mass.split()[-1], stress.split()[-1], tip.split(",")[-1]
    return dict(zip(("mass", "stress", "sag"), found.T, strict=True))


def by_hand(height: Array, wall: Array, webs: int, material: str) -> dict[str, Array]:
    """By beam theory: the mass, the stress and the sag under a unit load, and the buckling load."""
    (E, density), arms = BEAM["MATERIALS"][material], np.arange(1000.0, 0, -100)
    heights = height[..., None] * (1 - 0.4 * (np.arange(10) + 0.5) / 10)
    area, moment = BEAM["section"](heights, wall[..., None], webs)
    stress = (arms * heights / 2 / moment).max(axis=-1)
    sag = ((arms**3 - (arms - 100) ** 3) / 3 / E / moment).sum(axis=-1)
    buckling = 3.6 * E * (wall * (webs - 1) / 120) ** 2 / stress
    return {"mass": density * 100 * area.sum(-1), "stress": stress, "sag": sag, "fails": buckling}


def brute_force(scatter: dict[str, str], limits: dict[str, float]) -> float:
    """For each height the thinnest wall that holds, by bisection."""
    scores, weights = np.polynomial.hermite_e.hermegauss(15)
    height, best = np.linspace(60, 120, 121)[:, None], np.inf
    for kind in product((2, 3, 4), BEAM["MATERIALS"]):
        low, high = np.ones_like(height), np.full_like(height, 4.01)
        for _ in range(20):
            wall = (low + high) / 2
            own = by_hand(
                height, wall * (1 + WALL * scores) if scatter is RANDOM else wall - 0.1, *kind
            )
            loads = np.array([own["fails"], *(bound / own[x] for x, bound in limits.items())])
            risks = (
                LOAD.sf(loads) @ weights / weights.sum()
                if scatter is RANDOM
                else loads[..., 0] < 4000
            )
            holds = (risks <= ALLOWED).all(axis=0)[:, None]
            low, high = np.where(holds, low, wall), np.where(holds, wall, high)
        best = min(best, by_hand(height, high, *kind)["mass"][high <= 4].min(initial=np.inf))
    return best


def risk_on_the_solver(
    design: dict[str, Any], scatter: dict[str, str], limits: dict[str, float]
) -> float:
    """The greatest share of draws that break one limit, or in which the solver fails."""
    if scatter is RANDOM:
        Z, count = np.random.default_rng(0).standard_normal((DRAWS, 2)), DRAWS
        Z = Z[(np.linalg.norm(Z, axis=1) > SAFE_RADIUS) & ((Z[:, 0] > 0) | (Z[:, 1] < 0))]
        load, wall = LOAD.isf(stats.norm.sf(Z[:, 0])), design["wall"] * (1 + WALL * Z[:, 1])
    else:
        load, wall, count = np.array([4000]), design["wall"] - 0.1, 1
    found = solver(pd.DataFrame(design | {"wall": wall, "load": load}))
    broken = [np.isnan(found["mass"]), *(found[x] > bound for x, bound in limits.items())]
    return float(np.sum(broken, axis=1).max() / count)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--seeds", default=3)
@click.option("--first-seed", default=0)
def main(names: Sequence[str], seeds: int, first_seed: int) -> None:
    print("case seed runs converged mass-over-brute-force failure-probability")
    for name in names or CASES:
        least = brute_force(*CASES[name])
        scatter, limits = CASES[name]
        texts = [f"{output}<={bound}" for output, bound in limits.items()]
        for seed in range(first_seed, first_seed + seeds):
            found = sb.optimize(
                solver, "mass", inputs=INPUTS, uncertain=scatter, limits=texts, runs=80, seed=seed
            )
            design = found.best[list(INPUTS)[:-1]].to_dict("records")[0]
            mass = by_hand(*map(np.array, [*design.values()][:2]), *[*design.values()][2:])["mass"]
            converged, risk = (
                (found.runs.status == "ok").mean(),
                risk_on_the_solver(design, *CASES[name]),
            )
            print(
                name,
                seed,
                len(found.runs),
                f"{converged:.0%} {mass / least - 1:+.2%} {risk:.3g}",
                flush=True,
            )


if __name__ == "__main__":
    main()
