"""All that an export holds, whatever its format: its inputs and outputs, and its graphs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

import surrobench
from surrobench.errors import InputError
from surrobench.exporting.graph import Node, needed
from surrobench.exporting.tracing import symbolic
from surrobench.inputs import Inputs
from surrobench.models.saved import Saved
from surrobench.models.success import jointly


@dataclass(frozen=True)
class Input:
    name: str
    low: float  # the range in which every target's model is valid
    high: float
    levels: tuple[str, ...]  # in the order of their codes, if it is categorical
    seen: tuple[float, ...] = ()  # in the runs

    @property
    def example(self) -> float:
        """A value that a run had, since the very middle may be none: 3.5 ribs."""
        middle, valid = (
            (self.low + self.high) / 2,
            (x for x in self.seen if self.low <= x <= self.high),
        )
        return 0 if self.levels else min(valid, key=lambda x: abs(x - middle), default=middle)

    @property
    def note(self) -> str:
        codes = ", ".join(f"{code} = {level!r}" for code, level in enumerate(self.levels))
        return codes or f"valid from {self.low:.12g} to {self.high:.12g}"


@dataclass(frozen=True)
class Output:
    """A target, or one point of a curve."""

    name: str
    model: str
    cv_nrmse: float
    place: str = ""  # on its curve

    @property
    def note(self) -> str:
        error = "not known" if math.isnan(self.cv_nrmse) else f"{self.cv_nrmse:.3g}"
        return f"{self.place}{self.model}, cross-validated NRMSE {error}"


@dataclass(frozen=True)
class Description:
    name: str
    inputs: list[Input]
    outputs: list[Output]
    constants: dict[str, float | str]  # what the runs never varied
    predictions: Node
    success: Node | None  # the probability that a run gives every output, if any failed

    @classmethod
    def of(cls, name: str, models: list[Saved]) -> Self:
        inputs = _inputs(models)
        point = Point(inputs)
        found = [point.answer(saved) for saved in models]
        outputs = [output for saved in models for output in _outputs(saved)]
        constants = {k: v for s in models for k, v in s.provenance.inputs.constants.items()}
        predictions = point.x.node_of(np.concatenate(found))
        return cls(name, inputs, outputs, constants, predictions, point.success(models))

    @property
    def functions(self) -> Mapping[str, Node]:
        """By what follows the export's name."""
        return {"": self.predictions} | ({"_success": self.success} if self.success else {})

    @property
    def columns(self) -> list[tuple[str, str]]:
        """The name of each number that the functions give, and a note on it."""
        success = [("success_probability", "that the simulator's run succeeds")]
        return [(one.name, one.note) for one in self.outputs] + success * bool(self.success)

    @property
    def names(self) -> list[str]:
        return [one.name for one in self.inputs] + [name for name, _ in self.columns]

    @property
    def numbers(self) -> int:
        return sum(node.value.size for node in needed(*self.functions.values()) if node.is_constant)

    @property
    def origin(self) -> str:
        return f"Exported by surrobench {surrobench.__version__}"

    @property
    def remarks(self) -> list[str]:
        return [
            "Outside the valid ranges the model extrapolates, and its error is not known.",
            "NRMSE is the root mean square error over the output's standard deviation.",
            *(f"It holds only for {name!r} = {value!r}." for name, value in self.constants.items()),
        ]

    def comment(self, marker: str, first: int = 0) -> str:
        """Names are quoted, with all that is not printable escaped, so none can end a line."""
        lines = []
        sides: dict[str, Sequence[Input | Output]] = {
            "Inputs": self.inputs,
            "Outputs": self.outputs,
        }
        for title, each in sides.items():
            rows = (f"{at:4}  {x.name!r}: {x.note}" for at, x in enumerate(each, first))
            lines += [f"{title}, in order:", *rows, ""]
        return "\n".join(f"{marker} {line}".rstrip() for line in [*lines, *self.remarks])


class Point:
    """The export's inputs as a symbol. Targets may differ in their inputs, and in their levels."""

    def __init__(self, inputs: list[Input]) -> None:
        self.inputs = {one.name: (at, one) for at, one in enumerate(inputs)}
        self.x = symbolic(np.array([one.example for one in inputs], dtype=float))

    def answer(self, saved: Saved) -> Any:
        X, is_valid = self._seen_by(saved.provenance.inputs)
        return np.where(is_valid, saved.predictor.predict(X).reshape(-1), np.nan)

    def success(self, models: list[Saved]) -> Node | None:
        known = (saved.provenance for saved in models)
        if not (failing := [(own.failures, own.runs) for own in known if own.failures]):
            return None
        points, are_valid = zip(*(self._seen_by(own.inputs) for own, _ in failing), strict=True)
        is_valid = np.concatenate(are_valid).prod(axis=0)
        return self.x.node_of(np.where(is_valid, jointly(failing, points), np.nan))

    def _seen_by(self, inputs: Inputs) -> tuple[Any, Any]:
        """The point in a model's own order and codes, and whether the model can take it."""
        X = self.x[:, [self.inputs[name][0] for name in inputs]]
        is_valid = (X * 0 == 0).prod(axis=1)  # as NaN is lost in a maximum, or in a tree
        for name, labels in inputs.labels.items():
            at, given = self.inputs[name]
            is_level = self.x[:, [at]] == np.array([given.levels.index(x) for x in labels])
            X[:, inputs.index(name)] = is_level @ np.arange(len(labels))
            is_valid = is_valid * is_level.sum(axis=1)
        return X, is_valid


def _inputs(models: list[Saved]) -> list[Input]:
    merged: dict[str, Input] = {}
    for one in (one for saved in models for one in _inputs_of(saved)):
        old = merged.setdefault(one.name, one)
        if bool(old.levels) != bool(one.levels):
            raise InputError(f"{one.name} is categorical in only some models; export them apart")
        levels = tuple(dict.fromkeys(old.levels + one.levels))
        low, high = max(old.low, one.low), min(old.high, one.high)
        if low > high:
            raise InputError(f"no value of {one.name} is valid for all models; export them apart")
        merged[one.name] = replace(old, low=low, high=high, levels=levels)
    return [*merged.values()]


def _inputs_of(saved: Saved) -> Iterator[Input]:
    inputs, failures = saved.provenance.inputs, saved.provenance.failures
    labels = (failures.inputs if failures else inputs).labels
    X = runs.X if (runs := saved.provenance.runs) else np.empty((0, len(inputs)))
    for name, (low, high), seen in zip(inputs, saved.ranges.tolist(), X.T.tolist(), strict=True):
        yield Input(name, low, high, labels.get(name, ()), tuple(seen))


def _outputs(saved: Saved) -> list[Output]:
    known = saved.provenance
    whole = Output(known.target, saved.name, float(known.cv_nrmse))
    if not (axis := known.runs and known.runs.axis):
        return [whole]
    return [
        replace(whole, name=column, place=f"{known.target!r} at {axis.title!r} = {step:.12g}; ")
        for column, step in zip(axis.columns, axis.steps, strict=True)
    ]
