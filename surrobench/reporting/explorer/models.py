"""The models as JavaScript, within what a mail can carry."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from surrobench.exporting.javascript import predict_source, std_source, success_source
from surrobench.models.protocols import HasStd
from surrobench.models.success import failing_together
from surrobench.reporting.explorer.contents import Output
from surrobench.wording import listed

log = logging.getLogger("surrobench")

BYTES_OF_BANDS = 12_000_000  # Mail servers often stop at 20 MB, and encoding adds a third.


class Scripts(NamedTuple):
    predictions: list[str]
    deviations: list[str | None]  # None: the band is that of the held-out errors
    successes: list[str]  # the least of which is the chance that a run gives every output


def scripts_of(outputs: Sequence[Output]) -> Scripts:
    models = [own.model for own in outputs]
    failing = [(model.failures_, model.runs_) for model in models if model.failures_]
    judges = {model.failures_.rows.tobytes(): model for model in models if model.failures_}
    if failing and (together := failing_together(failing)):
        judges[b""] = models[0].named(outputs[0].runs, failures=together)
    successes = [*map(success_source, judges.values())]
    return Scripts([*map(predict_source, models)], _deviations(outputs), successes)


def _deviations(outputs: Sequence[Output]) -> list[str | None]:
    """A model's `std` grows as the square of its runs, so the largest may have to go."""
    found = {own.name: std_source(own.model) for own in outputs if isinstance(own.model, HasStd)}
    dropped = []
    while sum(map(len, found.values())) > BYTES_OF_BANDS:
        dropped.append(max(found, key=lambda name: len(found[name])))
        del found[dropped[-1]]
    if dropped:
        log.info(
            "To keep the page small, the band of %s has the one width that holds 95%% of the "
            "held-out errors.",
            listed(dropped),
        )
    return [found.get(own.name) for own in outputs]
