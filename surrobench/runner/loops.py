"""Which models choose runs of their own, and on which problems."""

import logging
from collections.abc import Sequence

from surrobench.config import Origin
from surrobench.config.schema import Config
from surrobench.errors import InputError
from surrobench.models import model_class
from surrobench.models.protocols import HasCovariance
from surrobench.models.recipe import Recipe
from surrobench.studies.problem import Problem
from surrobench.wording import listed

log = logging.getLogger("surrobench")


def can_choose(recipe: Recipe) -> bool:
    return isinstance(recipe.model, str) and issubclass(model_class(recipe.model), HasCovariance)


def check_loops(
    config: Config, origin: Origin, problems: Sequence[Problem], recipes: Sequence[Recipe]
) -> None:
    if not (settings := config.studies.reliability):
        return
    limited = [problem for problem in problems if problem.limits]
    paid = [own.label for own in limited if own.simulator and own.simulator.declared]
    with origin.at("studies", "reliability"):
        if not limited:
            raise InputError(
                'no function says what must hold; give one `limits`, such as ["stress<=350"], or '
                "use the suite reliability"
            )
        if not any(map(can_choose, recipes)):
            raise InputError(
                "only a model with a covariance can choose its runs; add auto, krg-ga or krg-sp"
            )
        if paid and not (config.models and "runs" in settings.model_fields_set):
            raise InputError(
                f"each model would make runs of its own of {listed(paid)} in each replica, so name "
                "the `models`, and say how many at most, as in reliability: {runs: 40}"
            )
    if idle := [problem.label for problem in problems if not problem.limits]:
        log.info("Left out of reliability, for want of limits: %s.", listed(idle))
    if unfit := [recipe.label for recipe in recipes if not can_choose(recipe)]:
        log.info("Left out of reliability, for want of a covariance: %s.", listed(unfit))
