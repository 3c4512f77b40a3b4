"""`optimize` from a table or from models: the best design that they predict."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from surrobench.analysis.belief import Belief
from surrobench.analysis.concepts import check_effect_is_known
from surrobench.analysis.design import DesignProblem
from surrobench.analysis.design.best import best_designs
from surrobench.analysis.design.merit import CERTAIN, FAINT, Merit, Scores
from surrobench.analysis.design.outlook import Believed, Classified, Outlook
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.models.guide import View
from surrobench.models.guide.boundary import fit_boundary
from surrobench.models.success import Failures
from surrobench.runs import Runs
from surrobench.search.front import undominated
from surrobench.studies.fit import Fit
from surrobench.wording import listed
from surrobench.workflows.best_designs import DOUBTFUL, PAIRS_FOR_A_MEAN, Chosen
from surrobench.workflows.design_request import NO_CURVES, DesignRequest, as_choices
from surrobench.workflows.scattering import with_stated_law
from surrobench.workflows.sources import Source

log = logging.getLogger("surrobench")

MOST_FOR_THE_EDGE = 400  # runs
EDGE_WIDENING = 1.25  # of its error, since the search picks the place where it errs most
BEYOND = 0.01  # of an input's range in the runs; less is not worth a warning


def of_source(source: Source, request: DesignRequest, seed: int) -> Chosen:
    for target in (target for target, axis in source.axes.items() if axis):
        raise InputError(NO_CURVES.format(target))
    stated = [*request.bounds, *with_stated_law(request.uncertain, source.inputs)]
    inputs = as_choices(source.inputs, source.fits[0].runs, stated)
    problem = request.problem(inputs, list(source.inquiry.rivals))
    for group in source.dependent:
        log.warning(
            "%s depend on each other in the runs, but are chosen freely here; the design may be "
            "one that cannot be built. If some follow from others, leave those out with --ignore.",
            listed(group),
        )
    fits = {own.target: own.fit for own, _ in source.inquiry.ask(_check, problem)}
    beliefs = {name: Belief(x.model, x.runs, x.validation, seed) for name, x in fits.items()}
    chosen = predicted_best(problem, beliefs, source.failures, seed)
    if found := beyond_runs(source.inputs, problem, chosen.designs):
        log.warning("The answer lies beyond the runs: %s.", "; ".join(found))
    return chosen


def predicted_best(
    problem: DesignProblem,
    beliefs: Mapping[str, Belief],
    failures: Mapping[str, Failures],
    seed: int,
) -> Chosen:
    """Outputs in `beliefs` that the problem does not name are predicted for each design."""
    extent = problem.extent(np.random.default_rng(seed))
    outlooks = {name: Believed(belief, extent) for name, belief in beliefs.items()}
    runs = _shared([own for name in problem.outputs if (own := beliefs[name].runs)])
    merit = Merit(problem, outlooks, _solver(failures, runs, extent), seed)
    X = best_designs(merit, extent[:0] if runs is None else problem.as_designs(runs.X))
    merit.refine_means(PAIRS_FOR_A_MEAN)
    scores = merit(X)
    is_feasible = bool((scores.mean[:, merit.goals :] <= 0).all() and (scores.safety > 0).all())
    chosen = Chosen(merit, X, scores, np.zeros(len(X), dtype=bool), is_feasible)
    if runs is not None and not problem.scatter:
        chosen = replace(
            _with_runs(chosen, runs), runs=pd.DataFrame(runs.outputs)[problem.space.holds(runs.X)]
        )
    others = {x: own(chosen.designs)[:2] for x, own in beliefs.items() if x not in problem.outputs}
    is_known = all(belief.is_known for belief in beliefs.values())
    return replace(chosen, others=others, is_error_known=is_known)


def _with_runs(chosen: Chosen, runs: Runs) -> Chosen:
    """A run that holds, and that no prediction beats, is the better answer."""
    merit, goals = chosen.merit, chosen.merit.goals
    if chosen.is_feasible and any(side.outlook.is_noisy for side in merit.sides):
        return chosen
    seen = merit.of_outputs(runs.outputs)
    held = merit.problem.space.holds(runs.X) & (seen[:, goals:] <= 0).all(axis=1)
    if not (count := int(held.sum())):
        return chosen
    own = Scores(seen[held], np.full_like(seen[held], FAINT), np.full(count, CERTAIN))
    X = np.vstack([runs.X[held], chosen.designs])
    both = own.followed_by(chosen.scores)
    is_sure = chosen.feasible_probability.min() >= DOUBTFUL
    is_repeat = np.isclose(X[:, None], X[:count], rtol=1e-6, atol=0).all(axis=2).any(axis=1)
    rows = np.flatnonzero((np.arange(len(X)) < count) | (is_sure & ~is_repeat))
    rows = rows[undominated(both.mean[rows, :goals])]
    return Chosen(merit, X[rows], Scores(*(x[rows] for x in both)), rows < count, True)


def _shared(each: Sequence[Runs]) -> Runs | None:
    """The runs that gave every output."""
    if not each:
        return None
    rows = [{point.tobytes(): at for at, point in enumerate(runs.X)} for runs in each]
    keys = [key for key in rows[0] if all(key in own for own in rows)]
    outputs = {x.target: x.y[[own[key] for key in keys]] for x, own in zip(each, rows, strict=True)}
    return Runs.of(each[0].inputs, each[0].X[[rows[0][key] for key in keys]], outputs)


def _solver(failures: Mapping[str, Failures], good: Runs | None, extent: Array) -> Outlook | None:
    """The classifiers see few inputs, and are too sure in the corners that a search seeks out."""
    if not (each := [*{id(own): own for own in failures.values()}.values()]):
        return None
    failed, edge = np.unique(np.vstack([own.X for own in each]), axis=0), None
    if len(failed := failed[np.isfinite(failed).all(axis=1)]) and good:
        X = np.vstack([good.X, failed])
        rows = np.random.default_rng(0).permutation(len(X))[:MOST_FOR_THE_EDGE]
        view = View.of(np.vstack([X, extent]), good.inputs.categorical, is_logged=True)
        edge = fit_boundary(X[rows], rows < len(good), view)

    def success(X: Array) -> Array:
        chances = [own.classifier.predict(X) for own in each]
        if edge:
            mean, deviation = edge(X)
            chances.append(ndtr(-mean / (EDGE_WIDENING * deviation)))
        return np.asarray(np.min(chances, axis=0))

    return Classified(success)


def _check(fit: Fit, problem: DesignProblem) -> None:
    inputs, widths = fit.runs.inputs, np.ptp(problem.extent(np.random.default_rng(0)), axis=0)
    check_effect_is_known(fit.model, np.flatnonzero(widths).tolist(), inputs)


def beyond_runs(inputs: Inputs, problem: DesignProblem, designs: Array) -> list[str]:
    """Where the designs, with their scatter, leave these ranges of the runs."""
    rng = np.random.default_rng(0)
    scenarios = problem.scenarios(rng.integers(2, size=(64, 1, len(problem.scatter))) * 1.0)
    X, found = problem.points(designs, scenarios).reshape(-1, len(inputs)), []
    for name, column, (low, high) in zip(inputs, X.T, inputs.bounds, strict=True):
        far = column[np.maximum(low - column, column - high).argmax()]
        if max(low - far, far - high) > BEYOND * (high - low) and name not in inputs.labels:
            found.append(f"{name} reaches {far:.4g} where they cover {low:.4g} to {high:.4g}")
    return found
