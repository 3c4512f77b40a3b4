"""Points of a function with their exact values, which all models and noise levels share."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.config.schema import Config
from surrobench.seeds import key_of, seed_of
from surrobench.studies.problem import FunctionProblem

WITHOUT_RANDOMNESS = ("hss-plain",)
SLOW_DESIGNS = ("maximin",)


class Sample(NamedTuple):
    design: str
    n: int
    seed: int

    def key(self, problem: FunctionProblem) -> str:
        """Without the package's version: a simulator's values outlive an upgrade."""
        return key_of(problem.key, self)

    def is_worth_storing(self, problem: FunctionProblem) -> bool:
        return problem.costly or self.design in SLOW_DESIGNS


def training_sample(config: Config, dim: int, design: str, n: int, replica: int) -> Sample:
    stream = 0 if design in WITHOUT_RANDOMNESS else replica
    return Sample(design, n, seed_of(config.seed, "design", design, n, dim, stream))


def testing_sample(config: Config) -> Sample:
    return Sample(config.test_sampling, config.test_size, seed_of(config.seed, "test"))


@lru_cache(maxsize=4)  # The cells that share a design mostly follow each other.
def draw(problem: FunctionProblem, sample: Sample) -> Array:
    """(n, d + 1): the points, and their values in the last column."""
    X = problem.points(*sample)
    return np.column_stack([X, problem.function(X)])


def points_and_values(problem: FunctionProblem, given: Sample | Array) -> tuple[Array, Array]:
    drawn = draw(problem, given) if isinstance(given, Sample) else given
    return drawn[:, :-1], drawn[:, -1]
