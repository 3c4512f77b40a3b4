"""The model that guides a search for an optimum, from fewer runs than others need.

Much of engineering is nearly a power law, which is a plane between logarithms. So the process is
tried on the inputs and on their logarithms, and on several scales of the output, and the likeliest
is kept.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.models.guide.exact import Polynomial, exact_polynomial
from surrobench.models.guide.links import Logarithm, links_for
from surrobench.models.guide.process import FLAT, NOISY, Process, Sample, start, terms_of, tuned
from surrobench.predictors.scaling import Scaling, learn_scaling

PLAIN_INPUTS = 1.0  # in deviance: the odds on logarithms, where inputs allow them
BELOW_THE_LEAST = 0.01  # an input's logarithm is held at this share of its least value
HOPELESS = 12.0  # a start that costs so much more than the best is not tuned
NOTABLE_NOISE = 1e-3  # of the outputs' deviation


@dataclass(frozen=True)
class View:
    """The inputs in [−1, 1], with a column for each category."""

    floors: Array  # of those whose logarithm is taken; 0 for the others
    scaling: Scaling

    @classmethod
    def of(cls, extent: Array, categorical: Sequence[int], is_logged: bool = False) -> "View":
        floors = is_logged * BELOW_THE_LEAST * np.maximum(extent.min(axis=0), 0)
        floors[list(categorical)] = 0
        return cls(floors, learn_scaling(_logged(extent, floors), extent[:, 0], categorical))

    def __call__(self, X: Array) -> Array:
        return 2 * self.scaling.to_unit(_logged(X, self.floors)) - 1


def _logged(X: Array, floors: Array) -> Array:
    return np.log(np.maximum(X, floors), out=X.astype(float), where=floors > 0)


@dataclass(frozen=True)
class Guide:
    view: View
    process: Process | Polynomial
    logarithm: Logarithm
    middle: float
    size: float
    noise: float  # its deviation
    is_noisy: bool

    def __call__(self, X: Array) -> tuple[Array, Array]:
        return self.process.predict(self.view(X), True)

    def mean(self, X: Array) -> Array:
        return self.process.predict(self.view(X), False)[0]

    def link(self, y: Array) -> Array:
        return (self.logarithm(y) - self.middle) / self.size

    def unlink(self, t: Array) -> Array:
        return self.logarithm.inverse(self.middle + self.size * t)


def fit_guide(X: Array, y: Array, views: Sequence[View], bounds: Array) -> Guide:
    """The first view is of the plain inputs. `bounds` are those of the output's limits."""
    links = links_for(y, bounds) if np.ptp(y) else [Logarithm(0)]
    T = np.column_stack([link(y) for link in links])
    middles, sizes = T.mean(axis=0), T.std(axis=0)
    sizes[sizes == 0] = abs(np.r_[y[0], bounds - y[0]]).max() or 1.0
    if np.ptp(y) and (exact := exact_polynomial(views[0](X), (y - middles[0]) / sizes[0])):
        return Guide(views[0], exact, links[0], middles[0], sizes[0], 0.0, False)
    # One degree of freedom goes to the constant.
    slopes = np.array([link.log_slope(y) / len(y) for link in links]) - np.log(sizes)
    costs = np.array([link.cost for link in links]) - 2 * (len(y) - 1) * slopes
    starts = []
    for view in views:
        V, plain = view(X), PLAIN_INPUTS * (not view.floors.any())
        sample, dim = Sample(V, terms_of(V), (T - middles) / sizes, costs + plain), V.shape[1]
        tried = (start(dim), start(dim, FLAT), start(dim, FLAT / 2), start(dim, FLAT / 3, NOISY))
        starts.append((min((Process(sample, x) for x in tried), key=lambda x: x.cost), view))
    least = min(process.cost for process, _ in starts)
    found = [(tuned(own), view) for own, view in starts if own.cost < least + HOPELESS]
    process, view = min(found, key=lambda pair: pair[0].cost)
    at, noise = process.column, float(np.sqrt(process.variance * process.kernel.noise))
    return Guide(view, process, links[at], middles[at], sizes[at], noise, noise > NOTABLE_NOISE)
