"""Long checks of the moments: python -m benchmarks.check_moments intervals|speed [MODEL]"""

import logging
import tempfile
import time
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import openturns as ot
import pandas as pd
from scipy.stats import qmc

import surrobench as sb
from benchmarks.check_spans import noisy_fit, parse_arguments, points_in, validated
from surrobench.analysis import moments
from surrobench.analysis.moments import QUANTILES, STATISTICS, moments_of, scattered
from surrobench.inputs.notation import parse
from surrobench.inputs.variables import Range

TRUE_POINTS, PEER_POINTS, SPEED_SEEDS = 2**17, 2**17, 8
RUNS_PER_INPUT, NOISES, CONCEPTS = 10, (0.0, 0.05), 3


def scatters(f, seed):
    """All inputs over the runs' box; and about concepts, half of them with 5% of their range."""
    yield "whole box", f.inputs
    for concept in points_in(f, CONCEPTS, seed):
        variables = {}
        for at, (name, value, (low, high)) in enumerate(
            zip(f.inputs, concept, f.bounds, strict=True)
        ):
            normal = f"normal({value}, {0.05 * (high - low)}, low={low}, high={high})"
            variables[name] = Range(value, value) if at % 2 else parse(name, normal)
        yield "about a concept", replace(f.inputs, variables=variables)


def statistics(y):
    return np.r_[y.mean(), y.std(), np.quantile(y, [*QUANTILES.values()])]


def true_statistics(f, inputs):
    return statistics(f(inputs.from_unit(qmc.Sobol(len(inputs), rng=0).random(TRUE_POINTS))))


def interval_trials(name, f, seed):
    kinds, concepts = zip(*scatters(f, seed), strict=True)
    truths = [true_statistics(f, inputs) for inputs in concepts]
    for noise in NOISES:
        model, X, y = noisy_fit(name, f, RUNS_PER_INPUT * f.dim, noise, seed)
        found = moments_of(model, validated(model, X, y, seed), concepts, seed)
        for kind, truth, own in zip(kinds, truths, found, strict=True):
            value, low, high = own.statistics.T
            slack = 1e-9 * y.std()  # an exact model differs from the truth by rounding alone
            held = dict(
                zip(STATISTICS, (low - slack <= truth) & (truth <= high + slack), strict=True)
            )
            reach = np.median((high - low) / 2 / (abs(value - truth) + slack))
            yield {"function": f.name, "scatter": kind, "noise": noise, **held, "reach": reach}


def check_intervals(models, functions, seeds):
    """The share of true values held, and the median of half-width over error (2.9 if ideal)."""
    for name in models or ["auto"]:
        each = product(functions, range(seeds))
        trials = pd.DataFrame(row for f, seed in each for row in interval_trials(name, f, seed))
        trials["all"] = trials[[*STATISTICS]].mean(axis=1)
        groups = trials.groupby(["scatter", "noise"])
        table = groups[[*STATISTICS, "all"]].mean().assign(reach=groups["reach"].median())
        worst = trials.groupby("function")["all"].mean().nsmallest(4).round(2).to_dict()
        print(f"{name}, {len(functions)} functions; least held: {worst}")
        print(table.round(2).to_string(), end="\n\n")


def timed_over_seeds(estimate):
    """The median CPU time, and the deviation over seeds of the mean and of the 1% quantile."""
    found = []
    for seed in range(SPEED_SEEDS):
        start = time.process_time()
        found.append([*estimate(seed), time.process_time() - start])
    return np.median(found, axis=0)[2], np.std(found, axis=0, ddof=1)[:2]


def our_estimate(path, uncertain, seed):
    """Only the points change with `seed`: a new one for the command would also refit its folds."""
    with patch.object(moments, "scattered", lambda inputs, _: scattered(inputs, seed)):
        return sb.propagate(path, uncertain=uncertain, jobs=1).table.value[[0, 2]]


def openturns_estimate(kriging, law, design, seed):
    ot.RandomGenerator.SetSeed(seed)
    experiment = ot.MonteCarloExperiment(law, PEER_POINTS)
    if design == "Sobol":
        experiment = ot.LowDiscrepancyExperiment(ot.SobolSequence(), law, PEER_POINTS)
        experiment.setRandomize(True)
    y = kriging(experiment.generate())
    return y.computeMean()[0], y.computeQuantile(0.01)[0]


def openturns_kriging(X, y):
    kernel = ot.MaternModel(np.ptp(X, axis=0), 2.5)
    basis = ot.ConstantBasisFactory(X.shape[1]).build()
    fitter = ot.GaussianProcessFitter(X, y[:, None], kernel, basis)
    fitter.run()
    regression = ot.GaussianProcessRegression(fitter.getResult())
    regression.run()
    return regression.getResult().getMetaModel()


def check_speed(models, functions, _):
    """From 100 runs, with every input normal. Errors are those of sampling, in deviations of y.

    OpenTURNS' Kriging is fitted beforehand, as our model file is, and gives no intervals.
    """
    ot.TBB.Disable()
    print("function,method,seconds,error_of_mean,error_of_q01")
    for f in functions:
        y, trials = f(X := points_in(f, 100, 0)), {}
        normals = np.c_[f.bounds.mean(axis=1), np.ptp(f.bounds, axis=1) / 8].tolist()
        uncertain = {x: f"normal{tuple(own)}" for x, own in zip(f.inputs, normals, strict=True)}
        law = ot.JointDistribution([ot.Normal(*own) for own in normals])
        kriging, deviation = openturns_kriging(X, y), f(np.array(law.getSample(10_000))).std()
        with tempfile.TemporaryDirectory() as folder:
            for name in models or ["auto"]:
                path = Path(folder, f"{name}.sbm")
                sb.fit(f.inputs.frame(X).assign(y=y), "y", models=name, save=path, jobs=1)
                trials[name] = timed_over_seeds(partial(our_estimate, path, uncertain))
        for design in ("random", "Sobol"):
            estimate = partial(openturns_estimate, kriging, law, design)
            trials[f"OpenTURNS {design}"] = timed_over_seeds(estimate)
        for method, (seconds, errors) in trials.items():
            shown = (f"{error:.1e}" for error in errors / deviation)
            print(f.name, method, f"{seconds:.2f}", *shown, sep=",")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    given = parse_arguments(["intervals", "speed"])
    check = {"intervals": check_intervals, "speed": check_speed}[given.check]
    check(given.models, given.functions, given.seeds)
