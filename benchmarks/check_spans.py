"""Long checks of the spans: python -m benchmarks.check_spans search|intervals|beyond [MODEL]"""

import argparse
import logging
from itertools import product

import numpy as np
import pandas as pd
from sklearn.base import clone

import surrobench as sb
from surrobench.analysis.concepts import read_concepts
from surrobench.analysis.intervals import span_intervals
from surrobench.analysis.spans import exhaustive, extremes_of, find_extremes
from surrobench.functions import FUNCTIONS
from surrobench.inputs import Inputs
from surrobench.runs import Runs
from surrobench.seeds import seed_of
from surrobench.validation.cross_validation import CrossValidation
from surrobench.validation.folds import held_out

CONCEPTS, FOLDS = 20, 10
BEYOND = [0.25, 1.0]  # of the runs' own range
SETTINGS = [(10, 0.0), (10, 0.05), (20, 0.0), (20, 0.05)]  # runs per input, and noise


def points_in(f, n, seed):
    low, high = f.bounds.T
    return low + (high - low) * sb.sample("lhs", n, f.dim, seed)


def default_uncertain(f):
    return np.arange(min(4, (f.dim + 1) // 2))


def true_extremes(f, *problem):
    return extremes_of(f, *read_concepts(f, *problem)[:2], exhaustive())


def validated(model, X, y, seed=0, categorical=()):
    """The model's cross-validation, with the default folds."""
    runs = Runs.of(Inputs.of_columns(X), X, {"y": y})
    folds = held_out(runs.groups, FOLDS, seed)
    return CrossValidation(lambda some: clone(model).fit(some.X, some.y, categorical), runs, folds)


def intervals_for(model, X, y, problem, found, seed=0):
    rows, uncertain, _ = read_concepts(model, *problem)
    return span_intervals(model, validated(model, X, y, seed), rows, uncertain, found, seed)


def shortfall(span, reference):
    """The greatest share by which `span` is narrower than `reference`."""
    return float(
        np.max((reference - span) / np.maximum(reference, 1e-9 * reference.max() + 1e-300))
    )


def check_search(models, functions):
    """`auto` against `cmaes`, and the truth against both."""
    print("model,problems,auto_below_cmaes,on,cmaes_below_auto,truth_below_either")
    for name in models or ["function", "krg-ga", "krg-sp", "rbf-ga", "rbf-sp", "rf", "mars"]:
        below, above, truth = {}, [], []
        for f in functions:
            uncertain = default_uncertain(f)
            problem = points_in(f, CONCEPTS, seed=1), uncertain, f.bounds[uncertain]
            X = points_in(f, 10 * f.dim, seed=2)
            model = f if name == "function" else sb.make_model(name).fit(X, f(X))
            auto = find_extremes(model, *problem).span
            cmaes = find_extremes(model, *problem, "cmaes", seed=3).span
            below[f.name] = shortfall(auto, cmaes)
            above.append(shortfall(cmaes, auto))
            if model is f:
                truth.append(shortfall(true_extremes(f, *problem).span, np.maximum(auto, cmaes)))
        worst = max(below, key=below.get)
        truth_cell = f"{max(truth):.1e}" if truth else ""
        print(f"{name},{len(below)},{below[worst]:.1e},{worst},{max(above):.2f},{truth_cell}")


def noisy_fit(name, f, runs, noise, seed):
    X = points_in(f, runs, seed_of(f.name, runs, seed))
    spread = f(points_in(f, 2000, seed=0)).std()
    errors = np.random.default_rng(seed_of(f.name, runs, noise, seed)).standard_normal(runs)
    y = f(X) + noise * spread * errors
    return sb.make_model(name).fit(X, y), X, y


def interval_trials(name, f, seeds):
    """One row per design and concept. Every seed has its own design, noise and concepts."""
    uncertain = default_uncertain(f)
    for seed in range(seeds):
        problem = points_in(f, CONCEPTS, seed), uncertain, f.bounds[uncertain]
        truth = true_extremes(f, *problem)
        for runs_per_input, noise in SETTINGS:
            model, X, y = noisy_fit(name, f, runs_per_input * f.dim, noise, seed)
            found = find_extremes(model, *problem)
            ends = intervals_for(model, X, y, problem, found, seed)
            slack = 1e-9 * y.std()  # an exact model differs from the truth by rounding alone
            held = {
                part: (ends[f"{part}_low"] - slack <= getattr(truth, part))
                & (getattr(truth, part) <= ends[f"{part}_high"] + slack)
                for part in ["span", "minimum", "maximum"]
            }
            width, error = ends["span_high"] - ends["span_low"], abs(found.span - truth.span)
            setting = {"function": f.name, "runs": f"{runs_per_input}d", "noise": noise}
            yield pd.DataFrame({**setting, **held, "width": width, "error": error + slack})


def check_intervals(models, functions, seeds):
    """The share of true values held, and median width / the 95th percentile of the error.

    That ratio is taken for each function, over its designs and concepts, and its median is shown.
    """
    for name in models or ["auto", "krg-ga", "rf", "mars", "rbf-sp", "lssvr-ga"]:
        trials = pd.concat(trial for f in functions for trial in interval_trials(name, f, seeds))
        each = trials.groupby(["runs", "noise", "function"])
        ratio = each["width"].median() / each["error"].quantile(0.95)
        table = trials.groupby(["runs", "noise"])[["span", "minimum", "maximum"]].mean()
        table["width_ratio"] = ratio.groupby(["runs", "noise"]).median()
        table["functions_held"] = (each["span"].mean() >= 0.85).groupby(["runs", "noise"]).mean()
        table["functions_narrow"] = (ratio < 3).groupby(["runs", "noise"]).mean()
        worst = trials.groupby("function")["span"].mean().nsmallest(4).round(2).to_dict()
        print(f"{name}, {len(functions)} functions; least held: {worst}")
        print(table.round(2).to_string(), end="\n\n")


def check_beyond(models, functions, seeds):
    """The share of true spans held where the runs fill only the middle of the uncertain inputs."""
    logging.disable(logging.WARNING)
    print("model,beyond_each_end,held,median_width_over_span")
    for name, beyond in product(models or ["auto", "krg-ga"], BEYOND):
        held, widths = [], []
        for f, seed in product(functions, range(seeds)):
            uncertain, X = default_uncertain(f), points_in(f, 10 * f.dim, seed_of(f.name, seed))
            problem = points_in(f, CONCEPTS, seed), uncertain, f.bounds[uncertain]
            middle = f.bounds[uncertain].mean(axis=1)
            X[:, uncertain] = middle + (X[:, uncertain] - middle) / (1 + 2 * beyond)
            model, true = sb.make_model(name).fit(X, f(X)), find_extremes(f, *problem).span
            ends = intervals_for(model, X, f(X), problem, find_extremes(model, *problem), seed)
            low, high = ends["span_low"] / true, ends["span_high"] / true
            held += [*((low <= 1 + 1e-9) & (high >= 1 - 1e-9))]
            widths += [*(high - low)]
        print(f"{name},{beyond},{np.mean(held):.2f},{np.median(widths):.2f}")


def parse_arguments(checks):
    parser = argparse.ArgumentParser()
    parser.add_argument("check", choices=checks)
    parser.add_argument("models", nargs="*")
    parser.add_argument("--functions", nargs="+", default=list(FUNCTIONS))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    arguments.functions = [sb.get_function(name) for name in arguments.functions]
    return arguments


if __name__ == "__main__":
    given = parse_arguments(["search", "intervals", "beyond"])
    if given.check == "search":
        check_search(given.models, given.functions)
    else:
        check = {"intervals": check_intervals, "beyond": check_beyond}[given.check]
        check(given.models, given.functions, given.seeds)
