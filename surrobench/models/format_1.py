"""The migration from model files of format 1, which held each fitting class and its attributes.

The names here are those in such files, and owe nothing to the classes that fit today.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.special import expit

from surrobench.arrays import Array
from surrobench.inputs import Inputs, default_names
from surrobench.metrics import is_constant
from surrobench.models.kernel.rbf import thin_plate_residuals
from surrobench.models.provenance import Provenance, recoded
from surrobench.models.saved import FINDINGS, Saved
from surrobench.predictors.coordinates import Columns, Coordinates, Feature
from surrobench.predictors.expansion import Expansion, Kernel
from surrobench.predictors.gaussian_process import Process, leave_one_out
from surrobench.predictors.hinges import Hinges
from surrobench.predictors.legendre import Legendre
from surrobench.predictors.link import Link
from surrobench.predictors.mixture import Mixture
from surrobench.predictors.monomials import Monomials
from surrobench.predictors.posterior import Posterior, Prior, Regression
from surrobench.predictors.scaling import Scaling
from surrobench.predictors.surface import ZERO, Predictor, Sum, Surface, UncertainSurface
from surrobench.predictors.trees import Trees

Old = SimpleNamespace  # an object's attributes, and its class as `kind_`

NAMES: dict[str, Any] = {  # a model's name, or the parameter that settles it
    "Auto": "auto",
    "Kriging": ("kernel", {"gaussian": "krg-ga", "spline": "krg-sp"}),
    "GaussianRBF": "rbf-ga",
    "ThinPlateRBF": "rbf-sp",
    "GaussianLSSVR": "lssvr-ga",
    "SplineLSSVR": "lssvr-sp",
    "CutHDMR": ("component", {"kriging": "krg-hdmr", "rbf": "rbf-hdmr", "lssvr": "svr-hdmr"}),
    "Forest": "rf",
    "Mars": "mars",
    "Polynomial": ("degree", {1: "linear", 2: "quadratic"}),
}
FEATURES = {
    "kink": ("kink_place", "kink_sharpness"),
    "step": ("step_place", "step_sharpness"),
    "wave": ("phase", "frequency"),
}


def migrated(header: dict[str, Any], find: Callable[[str], Array]) -> list[Saved]:
    return [_saved(header, target, _decode(old, find)) for target, old in header["models"].items()]


def _decode(value: Any, find: Callable[[str], Array]) -> Any:
    match value:
        case list():
            return [_decode(item, find) for item in value]
        case {"array": position}:
            return find(f"arr_{position}")
        case {"tuple": items}:
            return tuple(_decode(items, find))
        case {"dict": items}:
            return dict(_decode(items, find))
        case {"object": name, "state": state}:
            parts = {key: _decode(part, find) for key, part in state.items()}
            return Old(kind_=name.partition(":")[2], **parts)
    return value


def _fields(old: Old) -> dict[str, Any]:
    return {key: value for key, value in vars(old).items() if not key.endswith("_")}


def _saved(header: dict[str, Any], target: str, old: Old) -> Saved:
    name, parameters = NAMES[old.kind_], _fields(old)
    if not isinstance(name, str):
        name = name[1][parameters.pop(name[0])]
    findings = {key: vars(old)[f"{key}_"] for key in FINDINGS if f"{key}_" in vars(old)}
    inputs, scaling, bounds = _inputs(header, Scaling(**_fields(old.scaling_)), old.input_bounds_)
    known = Provenance(inputs, None, target, header["cv_nrmse"].get(target, math.nan))
    if old.constant_:
        return Saved(name, parameters, findings, known, bounds, Predictor(scaling, ZERO, 1.0))
    scaling = scaling.keeping(old.columns_) if old.kind_ == "Auto" else scaling
    predictor = Predictor(scaling, _surface(old), vars(old).get("twin_scatter_", 0.0) ** 2)
    return Saved(name, parameters, findings, known, bounds, predictor, _left_out(old))


def _inputs(
    header: dict[str, Any], scaling: Scaling, bounds: Array
) -> tuple[Inputs, Scaling, Array]:
    """A model saved from Python has no labels, and its categories may be any whole numbers."""
    names = header["inputs"] or default_names(len(bounds))
    labels = dict(header["levels"])
    for at in set(scaling.source[~np.isnan(scaling.level)].tolist()) if not labels else ():
        # The last of two levels has no column, but it is an end of the range.
        numbers = np.union1d(scaling.level[scaling.source == at], np.rint(bounds[at]))
        labels[names[at]] = [str(int(number)) for number in numbers]
    inputs = replace(Inputs.of_columns(bounds.T, names, labels), constants=header["constants"])
    used, fixed, set_aside = set(scaling.source.tolist()), is_constant(bounds.T), []
    for at in sorted(set(range(len(bounds))) - used):
        earlier = [other for other in used if other < at]
        set_aside.append((at, None if fixed[at] else earlier[0] if len(earlier) == 1 else at))
    scaling = replace(scaling, set_aside=tuple(set_aside))
    if header["levels"]:
        return inputs, scaling, bounds
    return inputs, recoded(scaling, inputs), inputs.bounds


def _left_out(old: Old) -> Array | None:
    match old.kind_:
        case "Auto":
            return old.width_ * old.ensemble_.residuals
        case "Kriging":
            return leave_one_out(Process(**_fields(old.process_)))
        case "ThinPlateRBF":
            return thin_plate_residuals(old.points_, old.outputs_, old.smoothing, old.residuals_)
    return vars(old).get("residuals_")


def _surface(old: Old) -> Surface:
    match old.kind_:
        case "Auto":
            members, pool = tuple(map(_member, old.ensemble_.members)), old.ensemble_
            return Mixture(members, pool.shares, pool.calibration, old.low_, old.width_)
        case "Kriging":
            mean = _expansion(old)
            return _posterior(mean, Prior(mean.kernel), old.points_, old.process_, old.nugget_)
        case "CutHDMR":
            terms = old.terms_
            cuts = (
                replace(_expansion(t.model), coordinates=Columns(tuple(t.inputs))) for t in terms
            )
            return Sum(sum(t.offset for t in terms), tuple(t.scale for t in terms), tuple(cuts))
        case "Forest":
            return Trees(**_fields(old.trees_))
        case "Mars":
            return Hinges(**_fields(old.terms_), coefficients=old.coefficients_)
        case "Polynomial":
            return Monomials(old.intercept_, 0.5, tuple(old.monomials_), old.coefficients_)
    return _expansion(old)


def _expansion(old: Old) -> Expansion:
    match old.kind_:
        case "Kriging":
            kernel = Kernel("cubic_spline" if old.kernel == "spline" else "gaussian", old.theta_)
        case "GaussianRBF":
            kernel = Kernel("gaussian_less_one", old.epsilon_**2)
        case "GaussianLSSVR":
            kernel = Kernel("gaussian_less_one", old.size_**-2.0)
        case "SplineLSSVR":
            kernel = Kernel("linear_spline", old.size_)
        case "ThinPlateRBF":
            kernel = Kernel("thin_plate")
    return Expansion(kernel, old.points_, old.weights_, old.offset_, vars(old).get("slopes_"))


def _posterior(mean: Surface, prior: Prior, seen: Array, process: Old, nugget: float) -> Posterior:
    signal = process.variance
    return Posterior(mean, prior, seen, process.factor, process.white_ones, signal, signal * nugget)


def _member(old: Old) -> UncertainSurface:
    structure, terms, process = old.structure, old.structure.terms, old.process
    own = dict.fromkeys(["weight", "bend", "direction", "trend", "skew"], np.zeros(0))
    own |= structure.parameters
    variances, nugget = structure.term_variances * np.exp(own["trend"].sum()), old.noise[0]
    nugget /= process.variance
    parts: list[Surface] = [Legendre(terms, old.coefficients)] if len(terms) else []
    latent: UncertainSurface
    if len(own["weight"]):
        features = tuple(
            Feature(shape, columns, *(own[name] for name in FEATURES[shape]))
            for shape, columns in sorted(structure.features.items())
        )
        scale = np.exp(own["scale"])
        where = Coordinates(structure.axes, own["bend"], own["direction"], features, scale)
        kernel = Kernel("product", np.array([expit(own["weight"]), np.exp(own["roughness"])]))
        parts.append(Expansion(kernel, where(old.centres), old.weights, coordinates=where))
        prior = Prior(kernel, where, terms, variances) if len(terms) else Prior(kernel, where)
        latent = _posterior(_sum(old.mean, parts), prior, old.seen, process, nugget)
    else:
        mean = _sum(old.mean, parts)
        latent = Regression.of(mean, terms, variances / nugget, old.seen, old.noise[0])
    if not len(own["skew"]):
        return latent
    return Link(latent, old.unit, own["skew"][0], own["power"][0], old.reach, old.noise[1])


def _sum(offset: float, parts: list[Surface]) -> Sum:
    return Sum(offset, (1.0,) * len(parts), tuple(parts))
