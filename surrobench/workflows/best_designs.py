"""The designs that `optimize` gives, as a table, as notes and as a figure."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from surrobench.analysis.design.merit import FAINT, SURE, Merit, Scores
from surrobench.arrays import Array
from surrobench.sequential.confirming import deciding
from surrobench.wording import counted, listed
from surrobench.workflows.new_points import beside
from surrobench.workflows.options import FilePath
from surrobench.workflows.scattering import described
from surrobench.workflows.success import COLUMN

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger("surrobench")

PAIRS_FOR_A_MEAN = 256
DOUBTFUL = 0.8  # a probability that the limits hold, below which they lack their margin


@dataclass(frozen=True)
class Chosen:
    merit: Merit
    designs: Array
    scores: Scores
    is_run: Array
    is_feasible: bool  # if not, the one design is the nearest
    others: dict[str, tuple[Array, Array]] = field(default_factory=dict)  # values and deviations
    runs: pd.DataFrame = field(default_factory=pd.DataFrame)  # their outputs, for the figure
    is_error_known: bool = True

    def table(self) -> pd.DataFrame:
        """An output has the value of its goal, or else that at its closest limit."""
        problem, found = self.merit.problem, dict[str, Array]()
        rows = np.arange(len(self.designs))
        values, deviations = self._in_units()
        names = [*(x.name for x in problem.goals), *(x.output for x in problem.limits)]
        for name in dict.fromkeys(names):
            own = np.flatnonzero(np.array(names) == name)
            own = own[:1] if own[0] < self.merit.goals else own
            at = own[self.scores.mean[:, own].argmax(axis=1)]
            found[f"{name}_predicted"], found[f"{name}_std"] = (
                values[rows, at],
                deviations[rows, at],
            )
        for name, (value, deviation) in self.others.items():
            found[f"{name}_predicted"], found[f"{name}_std"] = value, deviation
        found["feasible_probability"] = self.feasible_probability
        if not self.is_error_known:
            found |= {x: rows * np.nan for x in found if not x.endswith("_predicted")}
        found |= {COLUMN: self.scores.success} if self.merit.solver else {}
        found["simulated"] = self.is_run
        return beside(problem.inputs.frame(self.designs)[problem.chosen], pd.DataFrame(found))

    @property
    def feasible_probability(self) -> Array:
        mean, deviation, success = self.scores
        exact = np.where(deviation > FAINT, mean, np.where(mean > 0, 1, -1))
        return np.exp(self.merit.log_feasible(Scores(exact, deviation, success)))

    def confirming(self) -> Array:
        """The runs that would show whether the designs are as predicted."""
        if not self.merit.problem.scatter:
            return self.designs[~self.is_run]
        X = np.vstack([deciding(self.merit, design) for design in self.designs])
        return X[np.sort(np.unique(X, axis=0, return_index=True)[1])]

    def remark(self) -> None:
        problem, least = self.merit.problem, self.feasible_probability.min()
        for is_random, how in (False, "At the worst case of %s."), (True, _RANDOM):
            if names := [
                x for x, own in problem.scatter.items() if own.is_distribution == is_random
            ]:
                log.info(how, listed(names), *[f"{problem.reliability:.10g}"] * is_random)
        if not self.is_feasible:
            log.warning("No design was found that holds. In the nearest, %s.", self._shortfall())
        elif least < DOUBTFUL:
            log.warning(
                "No design holds with a margin for the models' error; the limits hold with a "
                "probability of only %.2g. More runs near them would tell.",
                least,
            )
        if self.merit.goals > 1 and self.is_feasible:
            log.info("The front has %s.", counted(len(self.designs), "design"))

    def remark_on_confirming(self) -> None:
        X, inputs = self.confirming(), self.merit.problem.inputs
        if len(self.designs) == 1 and len(X):
            lines = "".join(f"\n  {described(inputs, point, most=len(inputs))}" for point in X)
            runs = "This run" if len(X) == 1 else "These runs"
            log.info("The answer is a prediction. %s would confirm it:%s", runs, lines)
        elif len(X):
            log.info(
                "The front is a prediction. A run of the design that you pick would confirm it."
            )

    def plot(self, path: FilePath) -> None:
        from surrobench.reporting.bands import write_plot

        write_plot(self.figure, Path(path))

    def figure(self) -> "Figure":
        from surrobench.reporting import front

        problem = self.merit.problem
        goals = [goal.name for goal in problem.goals]
        return front.draw(self.table(), goals, problem.limits, self.runs)

    def _in_units(self) -> tuple[Array, Array]:
        mean, deviation, _ = self.scores
        deviation = np.where(deviation > FAINT, deviation, 0)
        middle, low, high = (
            np.column_stack([*map(self.merit.in_units, range(mean.shape[1]), own.T)])
            for own in (mean, mean - deviation, mean + deviation)
        )
        return middle, abs(high - low) / 2

    def _shortfall(self) -> str:
        goals, (values, _), (mean, deviation, _) = self.merit.goals, self._in_units(), self.scores
        missed = []
        for at, limit in enumerate(self.merit.problem.limits, goals):
            if mean[0, at] + SURE * deviation[0, at] * (deviation[0, at] > FAINT) > 0:
                close = ", which is too close to be sure of" * bool(mean[0, at] <= 0)
                missed.append(f"{limit.output} is {values[0, at]:.8g}{close} ({limit})")
        if (chance := self.scores.success[0]) < 0.5:
            missed.append(f"the solver succeeds with a probability of only {chance:.2g}")
        return "; ".join(missed) or "the solver may fail"


_RANDOM = (
    "Over the distributions of %s, a goal is a mean, and each limit holds with probability %s."
)
