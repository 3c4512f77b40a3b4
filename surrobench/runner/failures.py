"""What a table's failed runs show, for the models, the terminal and the page."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from surrobench.runs import Runs
from surrobench.wording import listed

if TYPE_CHECKING:
    from surrobench.models.success import Failures

log = logging.getLogger("surrobench")

MOST_DRAWN = 300  # runs of each outcome


def failures_by_target(attempts: Runs) -> dict[str, "Failures"]:
    return {target: found for targets, found, _ in _studied(attempts) for target in targets}


def failures_for_page(attempts: Runs) -> list[dict[str, Any]]:
    """The sentence, and where runs fail in a region, the runs in its one or two main inputs."""
    entries = []
    for targets, found, sentence in _studied(attempts):
        from surrobench.models.success.classifier import inputs_seen

        names = [attempts.inputs[at] for at in inputs_seen(found.classifier)[:2]]
        columns, rng = [*map(attempts.inputs.index, names)], np.random.default_rng(0)
        points = {"succeeded": attempts.X[attempts.succeeded(targets[0])], "failed": found.X}
        for outcome, X in points.items():
            points[outcome] = rng.permutation(X[np.isfinite(X).all(axis=1)][:, columns])
        entries.append(
            {
                "targets": targets,
                "sentence": sentence,
                "inputs": [[name, [*attempts.inputs.labels.get(name, ())]] for name in names],
                "is_sample": any(len(X) > MOST_DRAWN for X in points.values()),
                **{outcome: X[:MOST_DRAWN].tolist() for outcome, X in points.items() if names},
            }
        )
    return entries


def _studied(attempts: Runs) -> Iterator[tuple[list[str], "Failures", str]]:
    """Targets that fail in the same rows share a classifier. Each sentence is also logged."""
    alike: dict[bytes, list[str]] = {}
    for target in attempts.outputs:
        if not (succeeded := attempts.succeeded(target)).all():
            alike.setdefault(succeeded.tobytes(), []).append(target)
    for targets in alike.values():
        from surrobench.models.success import Failures, region

        succeeded = attempts.succeeded(targets[0])
        found = Failures.among(attempts, succeeded)
        where = region.describe(attempts, succeeded, found.classifier)
        log.info("%s", sentence := f"{listed(targets)}: {where}")
        yield targets, found, sentence
