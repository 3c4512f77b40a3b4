"""Designs on a simulator, which all models and noise levels share."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.config.schema import Config
from surrobench.designs import points_of
from surrobench.runs import Runs
from surrobench.seeds import seed_of
from surrobench.simulators import Simulator

WITHOUT_RANDOMNESS = ("hss-plain",)
SLOW_DESIGNS = ("maximin",)


class Sample(NamedTuple):
    design: str
    n: int
    seed: int


Drawn = Sample | Array | None  # a sample that is still to be drawn, as `draw` gave it, or none


def training_sample(config: Config, dim: int, design: str, n: int, replica: int) -> Sample:
    stream = 0 if design in WITHOUT_RANDOMNESS else replica
    return Sample(design, n, seed_of(config.seed, "design", design, n, dim, stream))


def testing_sample(config: Config) -> Sample:
    return Sample(config.test_sampling, config.test_size, seed_of(config.seed, "test"))


def points_in(size: str, dim: int) -> int:
    if size == "small":
        return 10 * dim
    if size == "large":
        return max(3 * (dim + 1) * (dim + 2) // 2, 20 * dim)
    return int(size[:-1]) * dim if size.endswith("d") else int(size)


@lru_cache(maxsize=4)  # The cells that share a design mostly follow each other.
def draw(simulator: Simulator, sample: Sample) -> Array:
    """As it is stored: the points, and their values in a last column."""
    runs = simulator.run(points_of(simulator.inputs, *sample))
    return np.column_stack([runs.X, runs.y])


def runs_of(simulator: Simulator, drawn: Drawn) -> Runs:
    if drawn is None:
        drawn = np.empty((0, simulator.dim + 1))
    elif isinstance(drawn, Sample):
        drawn = draw(simulator, drawn)
    drawn = drawn[np.isfinite(drawn[:, -1])]  # A failed run costs that run alone.
    return Runs.of(simulator.inputs, drawn[:, :-1], {simulator.name: drawn[:, -1]})
