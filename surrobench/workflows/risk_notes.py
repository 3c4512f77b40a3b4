"""What `propagate` says beside its table: what the runs cannot show, and which runs would."""

import logging

import numpy as np

from surrobench.analysis.blackbox import BULK, TOLERATED_REACH
from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.sequential.loop import Loop
from surrobench.sequential.risk import SAFE_ENOUGH, settling_runs
from surrobench.wording import counted
from surrobench.workflows.risks import Findings, worded
from surrobench.workflows.scattering import described
from surrobench.workflows.success import COLUMN

log = logging.getLogger("surrobench")

RUNS_NAMED = 3
VAGUE = 0.5  # of an output's deviation: an interval that reaches farther says little of its scatter
SLIGHT = 0.02  # of the deviation of its runs: an output that scatters less hardly does at all
NOTABLE_NOISE = 0.2  # of an output's deviation, to which such noise would add 2%


def remark(findings: Findings, tolerance: float, seed: int, loop: Loop | None = None) -> None:
    if loop and loop.is_settled:
        log.info("Within the tolerance after %s.", counted(len(loop.runs), "run"))
    elif loop:
        hint = "; a higher --runs goes on" * (len(loop.runs) >= loop.budget)
        runs = counted(len(loop.runs), "run")
        log.warning("Not settled to %.3g%% after %s%s.", 100 * tolerance, runs, hint)
    for target in findings.moments:
        _on_noise(findings, target)
    if findings.limits or not (loop and loop.is_settled):
        _on_distribution(findings, bool(loop and loop.budget and findings.limits))
    if findings.limits:
        _on_failures(findings, tolerance, seed)
    if findings.success:
        at = int(np.argmin(findings.success))
        log.warning(
            "The solver itself fails with a probability of %.2g%s (see `%s`). That is not in the "
            "other figures, which take what the model predicts there.",
            *(1 - findings.success[at], _where(findings, at), COLUMN),
        )


def _on_noise(findings: Findings, target: str) -> None:
    each = findings.moments[target]
    least = max(_least(findings, target), NOTABLE_NOISE * min(x.statistics[1, 0] for x in each))
    if (noise := max(own.noise for own in each)) > least:
        log.info(
            "%s: runs stray from the model by %.2g, as noise would. Failure probabilities count "
            "that; the deviation and the quantiles do so only in their intervals.",
            *(target, noise),
        )


def _on_distribution(findings: Findings, are_for_limits: bool) -> None:
    """Of the vaguest target and concept, among those that lie outside the runs if any does."""
    cases = []
    for target, each in findings.moments.items():
        runs = findings.answered[target].fit.runs
        least = _least(findings, target)
        for at, (own, inputs) in enumerate(zip(each, findings.concepts.each, strict=True)):
            reach, outside = (
                np.diff(own.statistics[:, 1:]).max() / 2,
                beyond_runs(runs.inputs, inputs),
            )
            vagueness = reach / deviation if (deviation := max(own.statistics[1, 0], least)) else 0
            cases.append((bool(outside), vagueness, -at, target, "; ".join(outside)))
    _, vagueness, at, target, reached = max(cases)
    where, advice = _where(findings, -at), _advice(findings, findings.moments[target][-at].settling)
    if are_for_limits:
        advice = " They were chosen for the limits, and `cv_nrmse` is of the whole output."
    if reached:
        log.warning("The scatter lies beyond the runs%s: %s.%s", where, reached, advice)
    elif vagueness > VAGUE:
        log.warning("The runs say little of how %s scatters%s.%s", target, where, advice)


def _least(findings: Findings, target: str) -> float:
    """The least deviation that is worth a remark."""
    runs = findings.answered[target].fit.runs
    return SLIGHT * runs.y.std() if runs else 0.0


def beyond_runs(known: Inputs, asked: Inputs) -> list[str]:
    found = []
    for name, variable in asked.variables.items():
        (low, high), (least, most) = known.variables[name].ends, variable.from_unit(BULK)
        if max(low - least, most - high) > TOLERATED_REACH * (high - low):
            reached = least if low - least > most - high else most
            found.append(f"{name} reaches {reached:.4g} where they cover {low:.4g} to {high:.4g}")
    return found


def _on_failures(findings: Findings, tolerance: float, seed: int) -> None:
    """Of the concept whose interval is widest."""
    risks = [own[-1] for own in findings.risks]
    if unseen := [at for at, risk in enumerate(risks) if risk.is_bound]:
        at = max(unseen, key=lambda at: risks[at].high)
        log.info(
            "The model sees no failure%s; the value %.2g is an upper bound, not an estimate.",
            *(_where(findings, at), risks[at].high),
        )
    elif any(risk.is_bound for own in findings.risks for risk in own):
        log.info("Where `low` is 0 and `value` is `high`, no failure is seen: that is a bound.")
    vague = [
        at
        for at, risk in enumerate(risks)
        if risk.high > SAFE_ENOUGH and not risk.is_within(tolerance)
    ]
    if vague:
        at = max(vague, key=lambda at: risks[at].high - risks[at].low)
        inputs = findings.concepts.each[at]
        X = settling_runs(findings.beliefs, findings.limits, inputs, RUNS_NAMED, seed)
        log.warning(
            "The runs leave the failure probability open%s: %s.%s",
            *(_where(findings, at), worded(*risks[at]), _advice(findings, X)),
        )


def _advice(findings: Findings, X: Array) -> str:
    inputs = next(iter(findings.answered.values())).fit.runs.inputs
    lines = (f"\n  {described(inputs, point, findings.concepts.varied)}" for point in X)
    held = " of that concept" * (len(findings.concepts.varied) < len(inputs))
    return f" These runs{held} would narrow it most:{''.join(lines)}" if len(X) else ""


def _where(findings: Findings, at: int) -> str:
    return f" in {findings.concepts.label(at)}" if len(findings.concepts.each) > 1 else ""
