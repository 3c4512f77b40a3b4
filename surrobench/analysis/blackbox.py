"""Any model or function as something to call on points, and how its inputs vary."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, Self, cast, runtime_checkable

import numpy as np

from surrobench.arrays import Array, Evaluate
from surrobench.errors import InputError, unknown
from surrobench.inputs import Inputs, default_names
from surrobench.inputs.notation import is_by_name, parse, variables_of
from surrobench.inputs.variables import Variable
from surrobench.runs import Runs, check_finite
from surrobench.simulators import Simulator
from surrobench.validation.cross_validation import Predicts

log = logging.getLogger("surrobench")

Blackbox = Predicts | Evaluate

BULK = np.array([0.01, 0.99])  # the shares of an input's values between which its reach is judged
TOLERATED_REACH = 0.1  # of the runs' range, which a design of ten points falls short by


@runtime_checkable
class Named(Predicts, Protocol):
    """One of our own models, which know their inputs."""

    @property
    def inputs_(self) -> Inputs: ...

    @property
    def runs_(self) -> Runs | None: ...

    def coded(self) -> Self: ...

    def set_aside(self) -> dict[int, int | None]: ...


def own_inputs(model: Blackbox) -> Inputs | None:
    """A simulator's, or those that one of our models was fitted on."""
    if isinstance(model, Simulator):
        return model.inputs
    return model.inputs_ if isinstance(model, Named) else None


def column_names(model: Blackbox) -> list[str]:
    """Those of the DataFrame that a scikit-learn regressor was fitted on."""
    return [str(name) for name in getattr(model, "feature_names_in_", ())]


def input_names(model: Blackbox, count: int, what: str) -> list[str]:
    """Its own, or x1, x2, ... `what` has `count` inputs, which must be all of the model's."""
    names = list(own_inputs(model) or column_names(model))
    expected = len(names) or getattr(model, "n_features_in_", count)
    if expected != count:
        raise InputError(f"{what} must cover the model's {expected} input(s), not {count}")
    return names or default_names(count)


def coded(model: Blackbox) -> Blackbox:
    """The same model, taking plain arrays in which a category is its code."""
    if isinstance(model, Named):
        return model.coded()
    if isinstance(model, Predicts) and column_names(model):
        import pandas as pd

        return lambda X: model.predict(pd.DataFrame(X, columns=column_names(model)))
    return model


def evaluator(model: Blackbox, names: Sequence[str] = ()) -> Evaluate:
    """Calls the model, and refuses anything but one finite value a point.

    A function or a regressor that is not ours gets a DataFrame if an input has text levels.
    """
    takes_labels = isinstance(names, Inputs) and names.labels and own_inputs(model) is None
    model = coded(model)
    call = model.predict if isinstance(model, Predicts) else model
    if not callable(call):
        raise InputError(f"expected a fitted model or a function, not {type(model).__name__}")

    def evaluate(X: Array) -> Array:
        with np.errstate(all="ignore"):
            return check_finite(
                call(cast(Inputs, names).frame(X) if takes_labels else X), X, "the output", names
            )

    return evaluate


def listed_specs(bounds: Any) -> list[Any]:
    """One pair, or one text, may stand for a list of one."""
    specs = [bounds] if isinstance(bounds, str) or not np.iterable(bounds) else list(bounds)
    return [specs] if specs and np.isscalar(specs[0]) and not isinstance(specs[0], str) else specs


def in_order(bounds: Any, names: Sequence[str]) -> dict[str, Variable]:
    """From one [low, high], or one text in the notation, for each name."""
    specs = listed_specs(bounds)
    if len(specs) != len(names):
        raise InputError(f"{len(specs)} pair(s) of bounds for the inputs {', '.join(names)}")
    return {name: parse(name, spec) for name, spec in zip(names, specs, strict=True)}


def warn_outside(model: Inputs, variables: Mapping[str, Variable]) -> None:
    """Of inputs that are asked to vary well beyond where the model's runs lie."""
    for name, variable in variables.items():
        (low, high), asked = model.variables[name].ends, variable.from_unit(BULK)
        if max(low - asked[0], asked[1] - high) > TOLERATED_REACH * (high - low):
            log.warning(
                "%s varies from %g to %g, but the runs cover only %g to %g. Beyond them the "
                "model is a guess, and so is this answer.",
                *(name, *asked, low, high),
            )


def inputs_of(model: Blackbox, bounds: Any) -> Inputs:
    """How every input varies: as `bounds` says, by order or by name, or else as the model's do."""
    if isinstance(bounds, Inputs):
        return bounds
    own = own_inputs(model)
    if is_by_name(bounds):
        given = variables_of(bounds or {})
        names = list(own or column_names(model) or given)
    else:
        names = input_names(model, len(listed_specs(bounds)), "bounds")
        given = in_order(bounds, names)
    for name in given.keys() - names:
        raise unknown("input", name, names)
    if own:
        return own.having(given)
    if not names or given.keys() != set(names):
        raise InputError("give bounds for every input: this function or model has none of its own")
    return Inputs({name: given[name] for name in names})
