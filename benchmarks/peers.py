"""The other libraries' surrogates, and their scores, which are slow to get and so kept on disk."""

import json
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from surrobench.arrays import Array, Evaluate
from surrobench.metrics import errors
from surrobench.seeds import digest, key_of

CACHE = Path(__file__).parents[1] / ".peer_cache"

Problem = tuple[Array, Array, Array, Array]  # X, y, X_test, y_test


class Score(NamedTuple):
    nrmse: float  # infinite where the peer failed
    seconds: float  # of processor time, for the fit


def smt_kriging(X: Array, y: Array) -> Evaluate:
    from smt.surrogate_models import KRG

    model = KRG(print_global=False)
    model.set_training_values(X, y)
    model.train()
    return model.predict_values


def egobox_kriging(X: Array, y: Array) -> Evaluate:
    from egobox import Gpx

    return Gpx.builder(seed=0).fit(X, y).predict


def libkriging(kernel: str, noise: str | None = None) -> Callable[[Array, Array], Evaluate]:
    def fit(X: Array, y: Array) -> Evaluate:
        from pylibkriging import Kriging

        model = Kriging(y, X, kernel, noise=noise)
        return lambda points: model.predict(points, False, False, False)[0]

    return fit


def sklearn_process(X: Array, y: Array) -> Evaluate:
    kernel = ConstantKernel() * RBF(np.ones(X.shape[1])) + WhiteKernel(1e-4, (1e-10, 10))
    model = GaussianProcessRegressor(kernel, n_restarts_optimizer=2, random_state=0)
    return model.set_params(normalize_y=True).fit(X, y).predict


def botorch_process(X: Array, y: Array) -> Evaluate:
    import torch
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = SingleTaskGP(torch.tensor(X), torch.tensor(y[:, None]))
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    return lambda points: model.posterior(torch.tensor(points)).mean.detach().numpy()


def openturns_chaos(X: Array, y: Array) -> Evaluate:
    """Least-angle regression, of the degree up to 4 that its own leave-one-out error prefers."""
    import openturns as ot

    d = X.shape[1]
    box = ot.JointDistribution([ot.Uniform(0, 1)] * d)
    basis = ot.OrthogonalProductPolynomialFactory([ot.LegendreFactory()] * d)
    selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
    results = []
    for degree in range(1, 5):
        terms = basis.getEnumerateFunction().getBasisSizeFromTotalDegree(degree)
        strategies = ot.FixedStrategy(basis, terms), ot.LeastSquaresStrategy(selection)
        algorithm = ot.FunctionalChaosAlgorithm(X, y[:, None], box, *strategies)
        with suppress(TypeError):  # A degree too high for inputs of two levels is singular.
            algorithm.run()
            results.append(algorithm.getResult())
    model = min(results, key=lambda result: min(result.getErrorHistory())).getMetaModel()
    return lambda points: np.array(model(points))


PEERS = {  # name: its package, and what fits it
    "SMT": ("smt", smt_kriging),
    "egobox": ("egobox", egobox_kriging),
    "libKriging Gaussian": ("pylibkriging", libkriging("gauss")),
    "libKriging Matérn": ("pylibkriging", libkriging("matern5_2")),
    "libKriging Gaussian, nugget": ("pylibkriging", libkriging("gauss", "nugget")),
    "libKriging Matérn, nugget": ("pylibkriging", libkriging("matern5_2", "nugget")),
    "scikit-learn GP": ("scikit-learn", sklearn_process),
    "BoTorch": ("botorch", botorch_process),
    "OpenTURNS chaos": ("openturns", openturns_chaos),
    "forest": (
        "scikit-learn",
        lambda X, y: RandomForestRegressor(random_state=0).fit(X, y).predict,
    ),
    "boosting": (
        "scikit-learn",
        lambda X, y: GradientBoostingRegressor(random_state=0).fit(X, y).predict,
    ),
}


def peer_score(name: str, problem: Problem) -> Score | None:
    """None where the peer is not installed."""
    package, fit = PEERS[name]
    try:
        release = version(package)
    except PackageNotFoundError:
        return None
    data = digest(b"".join(part.astype(np.float32).tobytes() for part in problem))
    path = CACHE / f"{key_of(name, release, data)}.json"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps(_measure(fit, problem)))
    return Score(*json.loads(path.read_text()))


def _measure(fit: Callable[[Array, Array], Evaluate], problem: Problem) -> Score:
    X, y, X_test, y_test = problem
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        try:
            predict = fit(X, y)
        except RuntimeError:  # libKriging, when its matrix cannot be factorised
            return Score(np.inf, time.process_time() - start)
        seconds = time.process_time() - start
        nrmse = errors(y_test, np.ravel(predict(X_test)))["nrmse"]
    return Score(nrmse if np.isfinite(nrmse) else np.inf, seconds)
