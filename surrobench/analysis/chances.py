"""The chance that a new run at a point fails each limit, and then any: (limits + 1, points).

Where the margin is predicted as m, with the error s and the noise σ, it is Φ(−m / σ). At best and
at worst, m moves by reach · s everywhere at once, since a model's errors are correlated, and σ
moves to the ends of its own interval.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import chdtri, ndtr

from surrobench.analysis.belief import Beliefs
from surrobench.arrays import Array
from surrobench.inputs.limit import Limit

NO_NOISE = 1e-150
USUAL = 1 / 3  # of the reach: about one deviation


def chances(beliefs: Beliefs, limits: Sequence[Limit], means: Mapping[str, Array]) -> Array:
    each = [
        _below(x.margin(means[x.output]), beliefs[x.output].noise(means[x.output])) for x in limits
    ]
    return _with_any(limits, np.array(each))


def shifted_chances(beliefs: Beliefs, limits: Sequence[Limit], X: Array) -> Array:
    """As predicted; at best and at worst; and with only a usual error either way."""
    found, each = {name: belief(X) for name, belief in beliefs.items()}, []
    for limit in limits:
        belief, (mean, deviation, noise) = beliefs[limit.output], found[limit.output]
        shift, margin = np.nan_to_num(belief.reach) * deviation, limit.margin(mean)
        less, more = np.sqrt(belief.freedom / chdtri(belief.freedom, [0.025, 0.975]))
        cases = [(margin, noise), (margin + shift, less * noise), (margin - shift, more * noise)]
        cases += [(margin + USUAL * shift, noise), (margin - USUAL * shift, noise)]
        each.append([_below(*case) for case in cases])
    return _with_any(limits, np.array(each)).swapaxes(0, 1)


def _below(margin: Array, noise: Array) -> Array:
    """A margin of exactly 0 holds."""
    return np.where(noise > 0, ndtr(-margin / np.maximum(noise, NO_NOISE)), margin < 0)


def _with_any(limits: Sequence[Limit], each: Array) -> Array:
    """One output's limits on the same side are nested, and those on opposite sides disjoint."""
    of_any = np.zeros(each.shape[1:])
    for name in dict.fromkeys(limit.output for limit in limits):
        sides = ([x.output == name and x.is_upper == up for x in limits] for up in (False, True))
        of_any += (1 - of_any) * np.minimum(sum(each[x].max(axis=0, initial=0) for x in sides), 1)
    return np.concatenate([each, [of_any]])
