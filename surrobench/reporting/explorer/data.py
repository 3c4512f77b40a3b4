"""What the page's scripts read: DATA, as plain lists in which null stands for a missing number."""

from typing import Any

import numpy as np

from surrobench.analysis.deviation import HELD
from surrobench.analysis.distances import reach_of
from surrobench.arrays import Array
from surrobench.inputs.variables import Levels, LogRange, Whole
from surrobench.reporting.explorer.contents import Contents, Output
from surrobench.reporting.explorer.summary import drivers_of, trust_in
from surrobench.runs import Runs
from surrobench.validation.labels import some_rows

MOST_RUNS = 3000  # More would add nothing that the eye can see.
MOST_PROFILES, MOST_ROWS_OF_PROFILES = 30, 5  # that are shown at first
FEW_INPUTS = 8  # More are put in order of their effect.
UNSHOWN = 0.05  # how much an effect on an output counts that is not drawn at first
WORST = 3  # runs that are named
DECIMALS = 5  # of an output's spread, that its runs keep


def drawn_runs(contents: Contents) -> Array:
    """Their places among all. A sample of a long table keeps each output's worst."""
    worst = [contents.places[own.name][worst_of(own)] for own in contents.outputs]
    return np.union1d(some_rows(len(contents.runs), MOST_RUNS), np.concatenate(worst))


def worst_of(output: Output) -> Array:
    """Of runs with the same inputs, only one."""
    if not (output.is_tested and output.spread):
        return np.empty(0, dtype=int)
    order = np.argsort(-output.misses, kind="stable")
    first = np.unique(output.runs.X[order], axis=0, return_index=True)[1]
    return order[np.sort(first)[:WORST]]


def _strongest(contents: Contents, shown: list[int]) -> list[int]:
    """The inputs by their effects, above all on these outputs."""
    effects = np.zeros(len(contents.inputs))
    for at, output in enumerate(contents.outputs):
        for index in output.own_effects if drivers_of(output) else ():
            effects[index.inputs] += index.value * (1 if at in shown else UNSHOWN)
    return np.argsort(-effects, kind="stable").tolist()


def data_of(contents: Contents) -> dict[str, Any]:
    drawn, outputs = drawn_runs(contents), contents.outputs
    runs, is_good = contents.runs[drawn], ~contents.is_failed[drawn]
    shown = min(max(MOST_PROFILES // len(contents.inputs), 1), MOST_ROWS_OF_PROFILES)
    limited = [limit.output for limit in contents.limits]
    first = sorted(range(len(outputs)), key=lambda at: outputs[at].name not in limited)
    order = _strongest(contents, first[:shown])
    return {
        "noun": contents.noun,
        "inputs": inputs_of(contents),
        "outputs": [_output(contents, own, drawn) for own in outputs],
        "runs": {"rows": (runs.rows + 1).tolist(), "X": runs.X.tolist(), "good": is_good.tolist()},
        "reaches": _reaches(contents, drawn, is_good),
        "design": next((own.rows[0][1].tolist() for own in contents.answers if own.rows), None),
        "middles": _middles(contents),
        "order": order if len(order) > FEW_INPUTS else sorted(order),
        "shown": sorted(first[:shown]),
        "map": [first[0], *_strongest(contents, first[:1])[:2]],
    }


def inputs_of(contents: Contents) -> list[dict[str, Any]]:
    boxes = np.array([own.model.inputs_.bounds for own in contents.outputs])
    known = np.c_[boxes[..., 0].max(axis=0), boxes[..., 1].min(axis=0)].tolist()
    return [
        {
            "name": name,
            "low": float(own.ends[0]),
            "high": float(own.ends[1]),
            "known": ends,
            "levels": contents.inputs.labels.get(name),
            "stops": own.values if isinstance(own, Levels) and not own.is_categorical else None,
            "isWhole": isinstance(own, Whole),
            "isLog": isinstance(own, LogRange),
        }
        for (name, own), ends in zip(contents.inputs.variables.items(), known, strict=True)
    ]


def _output(contents: Contents, output: Output, drawn: Array) -> dict[str, Any]:
    axis, places = output.runs.axis, contents.places[output.name]
    held_out = np.full(contents.runs.outputs[output.name].shape, np.nan)
    held_out[places] = output.held_out
    worst = np.searchsorted(drawn, places[worst_of(output)]).tolist()
    found = {
        "name": output.name,
        "spread": output.spread,
        "isReliable": trust_in(output).kind != "bad",
        "observed": _listed(contents.runs.outputs[output.name][drawn], output),
        "ends": _listed(_ends(output), output),
        "reach": _listed(_usual_reach(output), output),
        "limits": [
            {"bound": limit.bound, "isUpper": limit.is_upper}
            for limit in contents.limits
            if limit.output == output.name
        ],
    }
    if not axis:
        return found | {"heldOut": _listed(held_out[drawn], output), "worst": worst}
    is_drawn = np.isin(places, drawn)
    middle = places[is_drawn][np.argsort(output.misses[is_drawn])[is_drawn.sum() // 2]]
    kinds = ["Typical", "Worst", "Next worst"] if worst else []
    examples = zip(kinds, [int(np.searchsorted(drawn, middle)), *worst], strict=False)
    return found | {
        "steps": [float(f"{step:.10g}") for step in axis.steps],
        "along": axis.title,
        "firstStep": int(np.nanvar(output.runs.y, axis=0).argmax()),  # where runs differ most
        "examples": [
            {"kind": kind, "run": run, "heldOut": _listed(held_out[drawn[run]], output)}
            for kind, run in examples
        ],
    }


def _ends(output: Output) -> Array:
    """The least and the greatest value of any run; a curve's at each step."""
    y = output.runs.y
    return np.array([pick.reduce(y, initial=np.nan) for pick in (np.fmin, np.fmax)])


def _usual_reach(output: Output) -> Array:
    """What 95% of the held-out errors stay within."""
    if not output.is_tested:
        return np.full(output.runs.y.shape[1:], np.nan)
    return np.asarray(np.nanquantile(abs(output.held_out - output.runs.y), HELD, axis=0))


def _listed(values: Array, output: Output) -> Any:
    """A curve's many values are rounded, to keep the page small. One that failed is null."""
    if output.runs.axis and output.spread:
        values = values.round(DECIMALS - int(np.floor(np.log10(output.spread))))
    cells = np.where(np.isfinite(values), values, None)  # type: ignore[call-overload]
    if values.ndim < 2:
        return cells.tolist()
    return [row.tolist() if any(x is not None for x in row) else None for row in cells]


def _reaches(contents: Contents, drawn: Array, is_good: Array) -> list[dict[str, Any]]:
    """How far a design may lie from a good run, and from any run in each set of inputs that depend.

    A run that failed teaches the models nothing, but shows that its design exists.
    """
    if not len(good := drawn[is_good]):
        return []
    runs, is_whole = contents.runs[good], len(contents.runs) <= MOST_RUNS
    folded = [own.runs for own in contents.outputs if own.runs and is_whole] or [runs]
    every = list(range(len(runs.inputs)))
    found = [{"columns": every, "radius": min(map(reach_of, folded)), "slabs": []}]
    runs = contents.runs[drawn]
    for names in contents.dependent:
        columns = [*map(contents.inputs.index, names)]
        slabs = _slabs(runs, [at for at in columns if at not in runs.inputs.categorical])
        found.append({"columns": columns, "radius": reach_of(runs, names), "slabs": slabs})
    return found


def _slabs(runs: Runs, columns: list[int]) -> list[dict[str, Any]]:
    """The runs' range along each principal axis, which is narrow where inputs follow a formula."""
    X, widths = runs.X[:, columns], np.ptp(runs.X[:, columns], axis=0)
    if len(columns) < 2 or not widths.all():
        return []
    slopes = np.zeros((len(columns), len(runs.inputs)))
    slopes[:, columns] = np.linalg.eigh(np.cov((X / widths).T))[1].T / widths
    along = runs.X @ slopes.T
    ends = zip(slopes.tolist(), along.min(axis=0), along.max(axis=0), strict=True)
    return [{"slopes": own, "low": low, "high": high} for own, low, high in ends]


def _middles(contents: Contents) -> list[list[float]]:
    """Where the sliders may start: in the middle of the runs, or at the run nearest to it."""
    X, inputs = contents.runs.X[~contents.is_failed], contents.inputs
    if not len(X):
        return [inputs.from_unit(np.full(len(inputs), 0.5)).tolist()]
    middle = np.quantile(X, 0.5, axis=0, method="nearest")
    distances = ((inputs.to_unit(X) - inputs.to_unit(middle)) ** 2).sum(axis=1)
    return [middle.tolist(), X[distances.argmin()].tolist()]
