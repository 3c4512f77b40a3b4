"""Whether `success_probability` is calibrated on new points, beside scikit-learn's classifiers.

Run `python -m benchmarks.success_calibration [SEEDS]`. But for the band, the regions under FURTHER
played no part in the classifier's design.
"""

import sys
import time
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.linear_model import LogisticRegression

from surrobench.models.success.classifier import fit_classifier

USUAL = {  # the probability of failure
    "thin wall": lambda a, b, c: a < 0.15,
    "corner": lambda a, b, c: (a < 0.4) & (b > 0.55),
    "oblique": lambda a, b, c: a + b + c > 2,
    "island": lambda a, b, c: np.hypot(a - 0.5, b - 0.45) < 0.25,
    "at random": lambda a, b, c: 0 * a + 0.15,
}
FURTHER = {
    "two regions": lambda a, b, c: (a < 0.1) | ((b > 0.7) & (c > 0.6)),
    "ratio": lambda a, b, c: (0.2 + b) / (0.2 + a) ** 2 > 5,
    "band": lambda a, b, c: abs(a - b) < 0.12,
    "soft edge": lambda a, b, c: expit(8 * (a - 0.75)),
    "region and scatter": lambda a, b, c: np.maximum(a > 0.8, 0.08),
}
SHAPES = [(60, 3), (60, 10), (200, 6)]
PEERS = {
    "logistic": lambda: LogisticRegression(C=100, max_iter=1000),
    "forest": lambda: RandomForestClassifier(random_state=0),
    "boosting": lambda: HistGradientBoostingClassifier(min_samples_leaf=5),
    "GP": lambda: GaussianProcessClassifier(ConstantKernel() * RBF()),
}
BINS = [0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1]


def trial(region, rows, inputs, seed, peers=PEERS):
    """On new points: the true probability of success, and each classifier's."""
    rng = np.random.default_rng([seed, rows, inputs])
    X, new = rng.random((rows, inputs)), rng.random((1000, inputs))
    succeeded = rng.random(rows) >= region(*X.T[:3])
    found = {"true": 1.0 - region(*new.T[:3]), "ours": fit_classifier(X, succeeded).predict(new)}
    found["base rate"] = succeeded.mean()
    for name, make in peers.items():
        found[name] = make().fit(X, succeeded).predict_proba(new)[:, 1]
    return pd.DataFrame(found)


def brier(points):
    true, said = points["true"], points.drop(columns="true")
    return (said.sub(true, axis=0) ** 2).add(true * (1 - true), axis=0).mean()


def report(regions, seeds):
    points = {
        name: pd.concat(trial(region, *shape, s) for shape, s in product(SHAPES, range(seeds)))
        for name, region in regions.items()
    }
    scores = pd.DataFrame({name: brier(own) for name, own in points.items()}).T
    print(pd.concat([scores, scores.mean().to_frame("mean").T]).round(3), end="\n\n")
    pooled = pd.concat(points.values(), ignore_index=True)
    bins = pooled.groupby(pd.cut(pooled["ours"], BINS), observed=True)
    print(bins[["ours", "true"]].mean().assign(share=bins.size() / len(pooled)).round(3), "\n")


if __name__ == "__main__":
    seeds = int(sys.argv[1]) if sys.argv[1:] else 5
    report(USUAL, seeds)
    report(FURTHER, seeds)
    stories = [
        trial(USUAL["at random"], *shape, seed, {})["ours"].nunique() > 1
        for shape, seed in product(SHAPES, range(20 * seeds))
    ]
    print(f"A region is reported for {sum(stories)} of {len(stories)} tables that fail at random.")
    start = time.process_time()
    score = brier(trial(USUAL["corner"], 100_000, 100, 0, {}))["ours"]
    print(f"100,000 rows of 100 inputs: {time.process_time() - start:.1f} s, Brier {score:.4f}")
