"""The models by name. Nothing heavy is imported until one is made."""

from importlib import import_module
from typing import Any, NamedTuple

from surrobench.errors import unknown


class Entry(NamedTuple):
    home: str  # module:class, within this package
    fixed: dict[str, Any]
    summary: str
    picks_points: bool = False  # has `fit_function` in place of `fit`
    effort: int = 1  # roughly, beside Kriging; the longest cells start first


MODELS = {
    "auto": Entry("auto:Auto", {}, "Finds the structure in the data; needs no settings", effort=30),
    "krg-ga": Entry(
        "kernel.kriging:Kriging", {"kernel": "gaussian"}, "Kriging, Gaussian correlation"
    ),
    "krg-sp": Entry(
        "kernel.kriging:Kriging", {"kernel": "spline"}, "Kriging, cubic spline correlation"
    ),
    "rbf-ga": Entry("kernel.rbf:GaussianRBF", {}, "Gaussian radial basis interpolant"),
    "rbf-sp": Entry("kernel.rbf:ThinPlateRBF", {}, "Thin-plate spline interpolant"),
    "lssvr-ga": Entry("kernel.lssvr:GaussianLSSVR", {}, "Least-squares SVR, Gaussian kernel"),
    "lssvr-sp": Entry("kernel.lssvr:SplineLSSVR", {}, "Least-squares SVR, linear spline kernel"),
    "krg-hdmr": Entry("hdmr:CutHDMR", {"component": "kriging"}, "Cut-HDMR by Kriging", True),
    "rbf-hdmr": Entry("hdmr:CutHDMR", {"component": "rbf"}, "Cut-HDMR by RBF", True),
    "svr-hdmr": Entry("hdmr:CutHDMR", {"component": "lssvr"}, "Cut-HDMR by LSSVR", True),
    "rf": Entry("forest:Forest", {}, "Random forest", effort=10),
    "mars": Entry("mars:Mars", {}, "Multivariate adaptive regression splines"),
    "linear": Entry("polynomial:Polynomial", {"degree": 1}, "Least-squares plane"),
    "quadratic": Entry("polynomial:Polynomial", {"degree": 2}, "Least-squares quadratic"),
}


def model_class(name: str) -> Any:
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    module, _, attribute = MODELS[name].home.partition(":")
    return getattr(import_module(f"surrobench.models.{module}"), attribute)


def parameters_of(name: str) -> dict[str, Any]:
    """The keywords that `make_model(name, ...)` takes, with their defaults."""
    defaults = model_class(name)().get_params(deep=False)
    return {key: value for key, value in defaults.items() if key not in MODELS[name].fixed}


def name_of(model: object) -> str | None:
    """The name under which `make_model` gives such a model; None for a user's own class."""
    for name, entry in MODELS.items():
        fixed = entry.fixed.items()
        is_its_class = entry.home.endswith(f":{type(model).__name__}")  # spares the imports
        if is_its_class and type(model) is model_class(name) and fixed <= vars(model).items():
            return name
    return None


def settings_of(model: Any) -> dict[str, Any]:
    """The keywords, `random_state` among them, with which `make_model` makes `model` again."""
    return {key: getattr(model, key) for key in parameters_of(str(name_of(model)))}


def make_model(name: str, random_state: int | None = 0, **params: Any) -> Any:
    """An unfitted model. A parameter that is given is not tuned."""
    cls = model_class(name)
    for key in params:
        if key not in parameters_of(name):
            raise unknown(f"{name} parameter", key, parameters_of(name))
    return cls(**MODELS[name].fixed, **params, random_state=random_state)
