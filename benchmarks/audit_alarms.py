"""How often the audit wrongly finds failure codes, wild runs, run numbers or correlated inputs,
and how often it finds those that are there.

Run `python -m benchmarks.audit_alarms [SEEDS]`. Every table here is generated.
"""

import sys
import warnings
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.audit_rates import DESIGNS, responses, table_of
from surrobench.config.schema import DatasetSpec
from surrobench.errors import InputError, OutputsAmongInputs
from surrobench.tables.dataset import load_dataset

SHAPES = [(15, 2), (30, 3), (60, 5), (60, 20), (300, 4)]
CLEAN = {  # from a response z of mean 0 and deviation 1
    "smooth": lambda z, rng: 120 + 10 * z,
    "floor at 0": lambda z, rng: np.maximum(0, z + rng.uniform(-1, 1)),
    "floor under a root": lambda z, rng: np.sqrt(np.maximum(0, z + rng.uniform(-1, 1))),
    "floor at -1": lambda z, rng: np.maximum(-1, z),
    "ceiling at 999": lambda z, rng: np.minimum(999, 900 + 100 * z),
    "dead zone": lambda z, rng: z - np.clip(z, -0.5, 0.5),
    "counts": lambda z, rng: rng.poisson(np.exp(1 + np.clip(z, -3, 3))),
    "0 or 1": lambda z, rng: 1 * (z > rng.uniform(-1, 1)),
    "steps": lambda z, rng: np.array([0, 120, 150, 400])[np.digitize(z, [-0.5, 0.3, 1])],
    "a jump": lambda z, rng: z + 20 * (z > 0.3),
    "rounded": lambda z, rng: np.round(z, 1),
    "lognormal tail": lambda z, rng: np.exp(3 * np.clip(z, -4, 4)),
    "power-law tail": lambda z, rng: (z.argsort().argsort() + rng.random(len(z))) ** -1.0,
}
CODES = {"-9999": -9999, "-1": -1, "0": 0, "999": 999, "1e30": 1e30, "9.99e99": 9.99e99}


def audit(frame, **options):
    """The dataset, or the error."""
    try:
        return load_dataset(DatasetSpec(path="t", targets="y1", **options), {"t": frame})
    except InputError as error:
        return error


def tables(seeds, designs=DESIGNS, shapes=SHAPES):
    for at, (design, (rows, inputs), seed) in enumerate(product(designs, shapes, range(seeds))):
        rng = np.random.default_rng([seed, rows, inputs, at])
        X = DESIGNS[design](rows, inputs, rng)
        y = responses(X, 6, rng)[:, at % 6]
        yield X, (y - y.mean()) / y.std(), rng


def alarm_of(found):
    if isinstance(found, OutputsAmongInputs):
        return "outputs"
    if isinstance(found, InputError):
        return "codes" if "--failed" in str(found) else "too small"
    if any("run number" in finding for finding in found.findings):
        return "run number"
    return "wild" if found.wild else "dependent" if found.dependent else "none"


def false_alarms(seeds):
    total = Counter()
    for name, output in CLEAN.items():
        tally = Counter()
        for X, z, rng in tables(seeds):
            frame = table_of(X, output(z, rng)[:, None])
            twins = frame.sample(frac=0.3, random_state=0) if rng.random() < 0.25 else frame[:0]
            tally[alarm_of(audit(pd.concat([frame, twins])))] += 1
        print(f"clean, {name}: {dict(tally)}")
        total += tally
    print(f"clean, all {total.total()}: {dict(total)}")


def rate(name, seeds, alarm, spoil):
    found = []
    for X, z, rng in tables(seeds, ["latin hypercube", "uniform", "normal"], SHAPES[1:]):
        frame = table_of(X, 120 + 10 * z[:, None])
        spoil(frame, rng)
        found.append(alarm_of(audit(frame)) == alarm)
    print(f"{name}: {alarm} in {sum(found)} of {len(found)}")


def with_value(value, share=0.0):
    def spoil(frame, rng):
        frame.loc[rng.choice(len(frame), max(1, int(share * len(frame))), False), "y1"] = value

    return spoil


def with_wide_zeros(frame, rng):
    frame["y1"] = 10 + 190 * frame["y1"].rank(pct=True)
    with_value(0, 0.3)(frame, rng)


def with_ring(thickness):
    def spoil(frame, rng):
        angle, inset = rng.uniform(0, [2 * np.pi, thickness], (len(frame), 2)).T
        frame["x1"], frame["x2"] = (1 - inset) * [np.cos(angle), np.sin(angle)]

    return spoil


def with_correlation(rho):
    def spoil(frame, rng):
        a = (frame["x1"] - frame["x1"].mean()) / frame["x1"].std()
        frame["x2"] = rho * a + np.sqrt(1 - rho**2) * rng.normal(size=len(a))

    return spoil


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The balance properties of Sobol")
    seeds = int(sys.argv[1]) if sys.argv[1:] else 10
    false_alarms(seeds)
    for (name, code), share in product(CODES.items(), [0.0, 0.3]):
        rows = f"{share:.0%} of the rows" if share else "one row"
        rate(f"{name} in {rows}", seeds, "codes", with_value(code, share))
    rate("0 in 30% of the rows, under a wide output", seeds, "codes", with_wide_zeros)
    for thickness in (0, 0.15):
        rate(f"a ring of thickness {thickness}", seeds, "dependent", with_ring(thickness))
    for deviations in (10, 30, 100):
        rate(f"one run {deviations} σ out", seeds, "wild", with_value(120.37 + 10 * deviations))
    for rho in (0.7, 0.9, 0.95):
        rate(f"a correlation of {rho}", seeds, "dependent", with_correlation(rho))
