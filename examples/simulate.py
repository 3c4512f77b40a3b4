"""Writes a generated table: 118 runs of a made-up turbine frame, with 27 inputs and 12 outputs.

The formulas are invented. They stand in for a simulator so that there is a wide table to try.
"""

import sys

import numpy as np
import pandas as pd

import surrobench as sb

RANGES = {
    "vanes": (8, 16),
    "lean": (0, 30),
    "chord": (80, 140),
    **{f"wall{i}": (2, 6) for i in range(1, 21)},
    **{f"T{i}": (550, 750) for i in range(1, 5)},
}

low, high = np.array(list(RANGES.values())).T
runs = pd.DataFrame(low + (high - low) * sb.sample("lhs", 118, len(RANGES), seed=1), columns=RANGES)
r, rng = runs.round(3), np.random.default_rng(1)
lean = np.radians(r.lean)
gradient = r.T1 - 0.6 * r.T2 - 0.2 * r.T3
outputs = {
    "mass": 0.004 * r.vanes * r.chord * r.wall1 + 0.5 * r.filter(like="wall").sum(axis=1),
    "stress": 200 + gradient * (1.2 - 1.5 * lean) * r.wall2 / r.wall1 + 900 / r.vanes,
    "life": 1e4 * np.exp(-(r.T1 - 550) / 150 - (r.T4 - 550) / 600) * r.wall3**0.5,
    "stiffness": r.vanes * r.wall1 * np.cos(lean) ** 2 + 4 * r.wall4,
    "buckling": r.wall1**2 * r.vanes / r.chord * (1.5 - r.T2 / 1000),
    "frequency": 90 * np.sqrt(r.wall5 / r.chord * r.vanes) + r.wall6,
    "growth": 0.002 * r.T3 + 0.001 * r.T4 - 0.01 * r.lean,
    "loss": 0.5 + 1e-4 * r.vanes * r.chord + 2 * (lean - 0.2) ** 2,
    "weld": np.abs(r.wall7 - r.wall8) + 0.002 * r.T2,
    "ovality": 1 / r.wall9 + 1 / r.wall10 + 0.001 * r.T4,
    "cost": 30 * r.vanes + 2 * r.chord + 15 * r.wall11 + rng.normal(0, 5, len(r)),
    "flutter": np.sin(r.chord / 3) * np.cos(2 * r.wall12 * r.wall13) + 2,
}
r.assign(**outputs).to_csv(sys.stdout, index=False, float_format="%.7g")
