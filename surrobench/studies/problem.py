"""What a study is run on: one output of a simulator, or of a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array, Evaluate
from surrobench.config import Origin
from surrobench.config.schema import Config
from surrobench.designs import ADAPTIVE, check_design, points_of
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.limit import Limit
from surrobench.inputs.variables import Variable
from surrobench.limits import MOST_ROWS
from surrobench.metrics import rms
from surrobench.runs import Runs
from surrobench.seeds import seed_of
from surrobench.simulators import Simulator
from surrobench.studies.results import About
from surrobench.studies.samples import (
    Drawn,
    Sample,
    points_in,
    runs_of,
    testing_sample,
    training_sample,
)


class Place(NamedTuple):
    """Where in the grid a fit stands."""

    sampling: str
    n: int
    noise: float
    replica: int = 0


class Evidence(NamedTuple):
    """What a model gets to see, and what it is scored on."""

    runs: Runs  # for a model that picks its own points, the design that the others get, if any
    test: Runs | None = None  # None: the runs are cross-validated
    call: Evaluate | None = None  # for a model that picks its own points


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    label: str
    key: str  # covers all that decides its values
    inputs: Inputs
    uncertain: dict[str, Variable | None]  # None: over all its values
    response: str | None = None  # linear, nonlinear, polynomial or periodic
    dependent: tuple[tuple[str, ...], ...] = ()  # sets of inputs, as a table shows them
    simulator: Simulator | None = None
    has_test_design: bool = False  # which is drawn for it, and exact
    knows_truth: bool = False  # the simulator may be called often enough for true spans and indices

    @property
    def dim(self) -> int:
        return len(self.inputs)

    @property
    def limits(self) -> tuple[Limit, ...]:
        """On its own output."""
        own = self.simulator
        return tuple(x for x in own.limits if x.output == own.target) if own else ()

    def goal(self, study: str) -> list[str]:
        """What that study's loop is after, as a part of a key; nothing if it has no loop here."""
        if study == "reliability" or not (own := self.simulator):
            return [*map(str, self.limits)]
        return [*map(str, (own.sense, own.optimum, *own.limits))] if own.sense else []

    @property
    def has_surface(self) -> bool:
        return self.simulator is not None and self.dim == 2 and self.inputs.is_box

    @property
    def about(self) -> About:
        return About([*self.inputs], self.response)

    def scenarios(self, config: Config, origin: Origin) -> Iterator[tuple[str, Place]]:
        """Each with the name of its size."""
        raise NotImplementedError

    def samples(self, config: Config, place: Place) -> tuple[Sample | None, Sample | None]:
        """The designs to train and to test on, where they have to be drawn."""
        return None, None

    def evidence(
        self, config: Config, place: Place, picks_points: bool, training: Drawn, test: Drawn
    ) -> Evidence:
        raise NotImplementedError

    def concepts(self, config: Config, count: int) -> tuple[Array, Array]:
        """Their numbers, and their rows."""
        raise NotImplementedError

    def families(self) -> Array | None:
        """A label for each run, where the audit found that they come in families."""
        return None


def noise_of(config: Config, place: Place, design: str | None, exact: Array) -> Evaluate:
    """Adds N(0, (level · σ)²) to values, σ being the deviation of `exact`."""
    rng = np.random.default_rng(seed_of(config.seed, "noise", design, place.n, place.replica))
    sigma = place.noise * rms(exact - exact.mean())
    return lambda values: values + sigma * rng.standard_normal(len(values))


@dataclass(frozen=True, eq=False, kw_only=True)
class SimulatorProblem(Problem):
    simulator: Simulator

    def scenarios(self, config: Config, origin: Origin) -> Iterator[tuple[str, Place]]:
        with origin.at("test_sampling"):
            check_design(config.test_sampling, config.test_size, self.dim)
        for sampling, size in product(config.sampling, config.sample_sizes):
            n = points_in(size, self.dim)
            if n > MOST_ROWS:
                cause = f"{size} is {n:,} points on {self.label}, and the limit is 1 million"
                raise InputError(origin.describe("sample_sizes") + cause)
            with origin.at("sampling"):
                check_design(sampling, n, self.dim, may_adapt=True)
            yield from ((size, Place(sampling, n, noise)) for noise in config.noise)

    def samples(self, config: Config, place: Place) -> tuple[Sample | None, Sample | None]:
        training = training_sample(config, self.dim, place.sampling, place.n, place.replica)
        test = testing_sample(config) if self.has_test_design else None
        return None if place.sampling == ADAPTIVE else training, test

    def evidence(
        self, config: Config, place: Place, picks_points: bool, training: Drawn, test: Drawn
    ) -> Evidence:
        """Noise has the same draws for every model on one design."""
        runs = runs_of(self.simulator, training)
        exact = runs_of(self.simulator, test) if self.has_test_design else runs
        # To a model that picks its own points, the design's runs are as new as a test set's.
        unseen = exact if self.has_test_design or picks_points else None
        if not place.noise:
            return Evidence(runs, unseen, self.simulator)
        noisy = noise_of(config, place, None if picks_points else place.sampling, exact.y)
        if picks_points:
            return Evidence(runs, unseen, lambda X: noisy(self.simulator(X)))
        return Evidence(Runs.of(self.inputs, runs.X, {runs.target: noisy(runs.y)}), unseen)

    def concepts(self, config: Config, count: int) -> tuple[Array, Array]:
        seed = seed_of(config.seed, "concepts")
        return np.arange(count), points_of(self.inputs, config.test_sampling, count, seed)


@dataclass(frozen=True, eq=False, kw_only=True)
class TableProblem(Problem):
    runs: Runs
    test: Runs | None = None
    family_labels: Array | None = None
    family_description: str = ""  # such as "blocks of 14 rows"

    @property
    def about(self) -> About:
        return About([*self.inputs], self.response, self.runs.target, self.family_description)

    def scenarios(self, config: Config, origin: Origin) -> Iterator[tuple[str, Place]]:
        yield "all", Place("cv" if self.test is None else "holdout", len(self.runs), 0.0)

    def evidence(
        self, config: Config, place: Place, picks_points: bool, training: Drawn, test: Drawn
    ) -> Evidence:
        return Evidence(self.runs, self.test)

    def concepts(self, config: Config, count: int) -> tuple[Array, Array]:
        rng = np.random.default_rng(seed_of(config.seed, "concepts"))
        varied = {name for name, how in self.uncertain.items() if not (how and how.is_relative)}
        designs = self.runs.X * [name not in varied for name in self.inputs] + 0.0  # not −0
        distinct = np.sort(np.unique(designs, axis=0, return_index=True)[1])
        chosen = self.runs[np.sort(rng.permutation(distinct)[:count])]
        return chosen.rows, chosen.X

    def families(self) -> Array | None:
        return self.family_labels
