"""Classifiers that each see a few inputs, and the search for those with the most evidence."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from surrobench.arrays import Array
from surrobench.models.success.laplace import Mode, best_mode
from surrobench.predictors.coordinates import Coordinates, warp
from surrobench.predictors.expansion import Expansion, Kernel

LENGTHS = (math.inf, 0.8, 0.4, 0.2)  # of the kernel, on the unit cube; the first leaves a plane
CANDIDATES, MOST_INPUTS = 3, 10
SKEWED = 0.3  # An input whose median lies further from the middle is warped to bring it there.
LARGEST_BEND = 20
KERNEL = Kernel("gaussian", 0.5)


class Member(NamedTuple):
    inputs: tuple[int, ...]
    length: float
    score: float  # the logarithm of prior times evidence
    mode: Mode
    latent: Expansion


@dataclass(frozen=True)
class Sample:
    """Rows drawn by their outcome, which shifts the log-odds by a known constant."""

    U: Array
    succeeded: Array
    source: Array  # the input behind each column
    bends: Array
    shift: float
    centres: int

    @classmethod
    def of(cls, U: Array, succeeded: Array, source: Array, most: int, centres: int) -> "Sample":
        rng = np.random.default_rng(0)
        good, bad = (rng.permutation(np.flatnonzero(m))[:most] for m in (succeeded, ~succeeded))
        shift = math.log(succeeded.sum() / len(good) * len(bad) / (~succeeded).sum())
        rows = rng.permutation(np.r_[good, bad])
        middle = np.clip(np.median(U[rows], axis=0), 1e-9, 1 - 1e-9)
        bends = np.clip(2 * np.log(1 / middle - 1), -LARGEST_BEND, LARGEST_BEND)
        bends = np.where(np.abs(middle - 0.5) > SKEWED, bends, 0.0)
        return cls(U[rows], succeeded[rows], source, bends, shift, centres)

    def search(self) -> list[Member]:
        everything = tuple(np.unique(self.source).tolist())
        found, best = [self.fit(everything, math.inf)] * (len(everything) > 1), None
        for _ in range(min(MOST_INPUTS, len(everything))):
            sets = [(*(best.inputs if best else ()), new) for new in self._promising(best)]
            tried = [self.fit(inputs, length) for inputs in sets for length in LENGTHS]
            found += tried
            leader = max(tried, key=lambda member: member.score)
            if best and leader.score < best.score and len(best.inputs) > 1:
                break
            best = leader
        pair = self._interacting()
        if len(pair) == 2 and all(set(member.inputs) != set(pair) for member in found[1:]):
            found += [self.fit(pair, length) for length in LENGTHS[1:]]
        return found

    def _interacting(self) -> tuple[int, ...]:
        """The inputs whose product goes best with failure. Alone, neither shows a slanting band."""
        V = warp(self.U, self.bends)
        V = (V - V.mean(axis=0)) / (V.std(axis=0) + 1e-9)
        tests = np.triu((V.T * (self.succeeded - self.succeeded.mean())) @ V, 1) ** 2
        return tuple(np.unique(self.source[[*divmod(tests.argmax(), len(tests))]]).tolist())

    def fit(self, inputs: tuple[int, ...], length: float) -> Member:
        """A plane, and a Gaussian kernel through Nyström's features."""
        axes = np.concatenate([np.flatnonzero(self.source == one) for one in inputs])
        scale, is_plane = 1 / min(length, 1), length == math.inf
        scales = np.full(len(axes), scale)
        coordinates = Coordinates(axes, self.bends, np.zeros(0), (), scales)
        Z = coordinates(self.U)
        points = np.unique(Z[: 1 if is_plane else self.centres], axis=0)
        values, vectors = np.linalg.eigh(KERNEL(points, points))
        kept = (values > 1e-4 * values[-1]) & (not is_plane)
        basis, slope = vectors[:, kept] / np.sqrt(values[kept]), 2 / scale / len(inputs) ** 0.5
        features = np.c_[slope * (Z - scale / 2), KERNEL(Z, points) @ basis]
        mode = best_mode(features, self.succeeded)
        slopes, weights = slope * mode.weights[1 : len(axes) + 1], mode.weights[len(axes) + 1 :]
        offset = float(mode.weights[0] - slopes.sum() * scale / 2 + self.shift)
        latent = Expansion(KERNEL, points, basis @ weights, offset, slopes, coordinates)
        sets = math.comb(len(np.unique(self.source)), len(inputs))
        log_prior = -math.log(sets * len(LENGTHS) * len(inputs) * (len(inputs) + 1))
        return Member(inputs, length, mode.evidence + log_prior, mode, latent)

    def _promising(self, best: Member | None) -> list[int]:
        """The further inputs that go best with the residuals: Rao's score test of a cubic."""
        p = expit(best.mode.latent) if best else np.full(len(self.U), self.succeeded.mean())
        variances, V = p * (1 - p) + 1e-9, 2 * warp(self.U, self.bends) - 1
        scores = np.zeros(self.source.max() + 1)
        for term in (V, V**2, V**3 - 3 / 5 * V):
            centred = term - variances @ term / variances.sum()
            tests = ((self.succeeded - p) @ centred) ** 2 / (variances @ centred**2 + 1e-9)
            scores += np.bincount(self.source, tests)
        taken = best.inputs if best else ()
        order = [at for at in np.argsort(-scores).tolist() if at in self.source and at not in taken]
        return order[:CANDIDATES]
