"""What every command computes with: workers, the cache of fits, and a report of progress."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np

from surrobench.arrays import Array
from surrobench.config.schema import Config
from surrobench.errors import check_whole
from surrobench.execution.local import LocalPool
from surrobench.execution.tasks import Fetch, Outcome, Pool, Progress, Resources, Task
from surrobench.models.protocols import HasExtremes, PicksPoints
from surrobench.models.recipe import Recipe
from surrobench.store.cache import Cache, open_cache

log = logging.getLogger("surrobench")


@dataclass(frozen=True)
class Engine:
    pool: Pool
    cache: Cache
    progress: Progress | None
    is_width_chosen: bool = False  # by the user

    def outcomes(
        self, stage: str, tasks: Iterable[Task], count: int, fetch: Fetch
    ) -> Iterator[Outcome | None]:
        """As the tasks end, and None now and then while none does."""
        ended = 0
        for outcome in self.pool.run(tasks, fetch):
            ended += bool(outcome)
            if self.progress:
                self.progress(stage, ended, count)
            yield outcome

    def in_order(self, stage: str, tasks: list[Task], fetch: Fetch) -> list[Outcome]:
        numbered = (task._replace(name=position) for position, task in enumerate(tasks))
        ended = filter(None, self.outcomes(stage, numbered, len(tasks), fetch))
        return sorted(ended, key=lambda outcome: outcome.name)


@contextmanager
def open_engine(
    resources: Resources, has_users_code: bool = False, needs_workers: bool = True
) -> Iterator[Engine]:
    """No worker starts until there is a task for it."""
    if resources.jobs is not None:
        check_whole("jobs", resources.jobs, 1)
    with (
        open_cache(resources.fresh) as fits,
        closing(_pool(resources, has_users_code, needs_workers)) as pool,
    ):
        yield Engine(pool, fits, resources.progress, resources.jobs is not None)


def _pool(resources: Resources, has_users_code: bool, needs_workers: bool) -> Pool:
    if resources.jobs == 1 and not (resources.scheduler or has_users_code or needs_workers):
        from surrobench.execution.inline import InlinePool

        return InlinePool()
    if not resources.scheduler:
        return LocalPool(resources.jobs, may_fork=not has_users_code)
    from surrobench.execution.cluster import ClusterPool

    return ClusterPool(resources.scheduler, log.info)


def warm_up(config: Config, recipe: Recipe) -> None:
    """Imports and compilation count neither towards the timeout nor towards `fit_seconds`."""
    if isinstance(recipe.model, str):
        _fit_something_small(recipe.model, config.studies.span is not None)
    else:
        recipe.build(0)


@cache
def _fit_something_small(name: str, with_spans: bool) -> None:
    X = np.random.default_rng(0).random((24, 2))
    box = np.array([[0.0, 1.0], [0.0, 1.0]])
    model = Recipe(name, name).build(0)

    def f(X: Array) -> Array:
        return np.exp(X[:, 0]) * np.abs(X[:, 1] - 0.3)

    if isinstance(model, PicksPoints):
        model.fit_function(f, box, len(X))
    else:
        model.fit(X, f(X))
    model.predict(X)
    if with_spans and isinstance(model, HasExtremes):
        model.extremes(X[:1], np.arange(2), box)
