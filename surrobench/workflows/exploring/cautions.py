"""What the runs cannot show, in words for a reader who has not seen the table."""

from collections.abc import Iterator, Sequence

import numpy as np

from surrobench.models.success import region
from surrobench.reporting.explorer.contents import Output
from surrobench.reporting.words import counted, listed
from surrobench.runs import Runs
from surrobench.studies.fit import Fit
from surrobench.validation.families import ONE_CURVE, are_in_families
from surrobench.workflows.exploring.opening import Subject

MOST_CONSTANTS = 12


def cautions_of(
    subject: Subject, outputs: Sequence[Output], attempts: Runs, placed: int
) -> list[str]:
    """`placed` of the attempts are on the page."""
    source = subject.source
    notes = [*_on_failures(outputs, attempts), *filter(None, map(_on_families, source.fits))]
    if left_out := len(attempts) - placed:
        notes.append(
            f"The rest of this page leaves out {counted(left_out, 'failed run')}, with an input "
            "that is missing, or at a level that no good run has."
        )
    notes += [
        f"{listed(names)} vary together in the runs. Changing one alone may give a design that "
        "cannot exist, and the runs cannot fully tell their effects apart."
        for names in source.dependent
    ]
    if source.dataset:  # without the advice, which is for the table's owner
        notes += [text.rpartition(" If the solver failed")[0] for text in source.dataset.wild]
    if any(own.runs.coarse for own in outputs):
        level = f" ({subject.fidelity})" if subject.fidelity else ""
        notes.append(
            f"The models have also learnt from cheaper, coarser runs. All that is shown is for the "
            f"fine ones{level}."
        )
    constants = dict(outputs[0].model.inputs_.constants)
    constants.pop("status", None)  # which `simulate` adds
    if constants:
        held = [f"{x} = {v if isinstance(v, str) else f'{v:g}'}" for x, v in constants.items()]
        if len(held) > MOST_CONSTANTS:
            held[MOST_CONSTANTS:] = [counted(len(held) - MOST_CONSTANTS, "other")]
        notes.append(f"Every run had {listed(held)}. Nothing is known of other values.")
    if unknown := [own.name for own in outputs if not own.runs]:
        notes.append(f"The model of {listed(unknown)} came without its runs, so none is shown.")
    return list(dict.fromkeys(notes))


def _on_failures(outputs: Sequence[Output], attempts: Runs) -> Iterator[str]:
    alike: dict[bytes, list[Output]] = {}
    for own in outputs:
        if own.model.failures_:
            alike.setdefault(own.model.failures_.rows.tobytes(), []).append(own)
    for some in alike.values():
        assert (failures := some[0].model.failures_)
        succeeded = attempts.succeeded(some[0].name)
        tried = succeeded | np.isin(attempts.rows, failures.rows)
        which = f"{listed(own.name for own in some)}: " * (len(some) < len(outputs))
        yield which + region.describe(attempts[tried], succeeded[tried], failures.classifier)


def _on_families(fit: Fit) -> str:
    labels, kind = fit.problem.families(), fit.problem.about.families
    are_held_out = bool(fit.runs) and are_in_families(fit.runs)
    if kind == ONE_CURVE:
        return "The runs lie along one path through the inputs. Off it, the error is unknown."
    if labels is None and not are_held_out:
        return ""
    count = len(np.unique(fit.runs.groups if labels is None else labels))
    families = f"The runs come in {count:,} families{f' ({kind})' if kind else ''}"
    if are_held_out:
        return (
            f"{families}, so they say less than their number suggests. Errors are for a new family."
        )
    return f"{families}. Errors are for new runs of these; for a new family they may be far larger."
