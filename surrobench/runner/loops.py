"""Which models choose runs of their own, and on which problems."""

import logging
from collections.abc import Sequence

from surrobench.config import Origin
from surrobench.config.schema import Config
from surrobench.designs import ADAPTIVE
from surrobench.errors import InputError
from surrobench.models import model_class
from surrobench.models.protocols import HasCovariance
from surrobench.models.recipe import Recipe
from surrobench.studies import LOOPING
from surrobench.studies.problem import Problem
from surrobench.wording import listed

log = logging.getLogger("surrobench")

WANTS = {  # what a problem needs for each study, and how to give it
    "reliability": (
        "limits",
        'no function says what must hold; give one `limits`, such as ["stress<=350"], or use the '
        "suite reliability",
    ),
    "optimization": (
        "a goal",
        "no function says what is sought; give one `minimize` or `maximize`, or use the suite "
        "design",
    ),
}


def can_choose(recipe: Recipe) -> bool:
    return isinstance(recipe.model, str) and issubclass(model_class(recipe.model), HasCovariance)


def check_loops(
    config: Config, origin: Origin, problems: Sequence[Problem], recipes: Sequence[Recipe]
) -> None:
    for study in (name for name in LOOPING if getattr(config.studies, name)):
        with origin.at("studies", study):
            _check_study(study, config, problems, recipes)
    if ADAPTIVE in config.sampling and config.functions:
        with origin.at("sampling"):
            _check_adaptive(config, problems, recipes)


def _check_study(
    study: str, config: Config, problems: Sequence[Problem], recipes: Sequence[Recipe]
) -> None:
    (wanted, advice), settings = WANTS[study], getattr(config.studies, study)
    if not (taken := [problem for problem in problems if problem.goal(study)]):
        raise InputError(advice)
    paid = [own.label for own in taken if own.simulator and own.simulator.declared]
    is_sized = "runs" in settings.model_fields_set and "sample_sizes" in config.model_fields_set
    if paid and not (config.models and is_sized):
        raise InputError(
            f"each model would make runs of its own of {listed(paid)} in each replica, so name "
            f"the `models`, and say how many at most, as in {study}: {{runs: 40}}; accuracy "
            "is measured too, so also give its `sample_sizes`"
        )
    for own in taken if study == "optimization" else ():
        for name in (x for x in own.inputs if own.inputs.variables[x].is_distribution):
            raise InputError(
                f"{own.label}: this study chooses every input, but {name} has a distribution; the "
                "command optimize takes that"
            )
    _check_models(study, recipes)
    if idle := [problem.label for problem in problems if problem not in taken]:
        log.info("Left out of %s, for want of %s: %s.", study, wanted, listed(idle))


def _check_adaptive(config: Config, problems: Sequence[Problem], recipes: Sequence[Recipe]) -> None:
    if config.studies.span and config.studies.span.box == "data":
        raise InputError(
            "adaptive gives each model a design of its own, so span needs box: declared"
        )
    programs = [spec.label or spec.name for spec in config.functions if spec.command]
    if programs and not config.models:
        raise InputError(
            f"each model would make runs of its own of {listed(programs)}, so name the `models`"
        )
    _check_models("the design adaptive", recipes)
    if untested := [own.label for own in problems if own.simulator and not own.has_test_design]:
        log.warning(
            "Adaptive runs lie where a model is weakest, so cross-validation overstates its error "
            "on %s. To compare designs, give a `test_size`.",
            listed(untested),
        )


def _check_models(what: str, recipes: Sequence[Recipe]) -> None:
    if not any(map(can_choose, recipes)):
        raise InputError(
            "only a model with a covariance can choose its runs; add auto, krg-ga or krg-sp"
        )
    if unfit := [recipe.label for recipe in recipes if not can_choose(recipe)]:
        log.info("Left out of %s, for want of a covariance: %s.", what, listed(unfit))
