"""What the page says of each output, in plain words."""

import math
from typing import NamedTuple

from surrobench.analysis.sobol import Index
from surrobench.config.schema import VerdictSettings
from surrobench.reporting.explorer.contents import Contents, Output
from surrobench.reporting.words import counted, listed, number
from surrobench.studies.verdict import NO_SKILL

ACCURATE = 0.1  # an NRMSE that leaves 1% of the variance unexplained
MOST_DRIVERS, NOTABLE = 3, 0.05  # inputs that are named, and the least share of the variance
CLOSE = 0.8  # of the strongest effect: an input with as much is named beside it
MOST_BARS, MOST_PAIRS, FAINT = 8, 3, 0.01
MOST_NAMED = 4  # outputs in one sentence


class Trust(NamedTuple):
    kind: str  # good, fair or bad
    word: str
    reason: str


def trust_in(output: Output) -> Trust:
    """By the thresholds of `compare`'s verdict."""
    nrmse = output.model.cv_nrmse_
    if output.runs and not output.spread:
        return Trust("fair", "Constant", "It is the same in every run.")
    if math.isnan(nrmse):
        return Trust("bad", "Not tested", "No run could be held out, so its error is unknown.")
    size = f"{number(nrmse * output.spread, 2)}: " if output.spread else ""
    reason = f"Typically off by {size}{percent(nrmse)} of its spread."
    if nrmse >= NO_SKILL:
        return Trust("bad", "No better than a guess", reason)
    if nrmse > VerdictSettings().good_enough:
        return Trust("bad", "Not good enough", reason)
    if output.is_on_one_curve:
        return Trust("bad", "Known only along the runs", reason)
    return Trust("good", "Accurate" if nrmse <= ACCURATE else "Good enough", reason)


def percent(share: float) -> str:
    if share < 0.00095:
        return "under 0.1%"
    return f"{share:.1%}" if share < 0.0095 else f"{share:.0%}"


def drivers_of(output: Output) -> list[Index]:
    """None are named by a model that has learnt nothing."""
    if output.model.cv_nrmse_ >= NO_SKILL:
        return []
    first = output.own_effects[:1]
    return first + [x for x in output.own_effects[1:MOST_DRIVERS] if x.value >= NOTABLE]


def borrowers_of(output: Output) -> list[Index]:
    """Those that would pass for drivers."""
    notable = (x for x in output.effects if x.value >= NOTABLE and drivers_of(output))
    return [x for x in notable if x.inputs[0] in output.lenders][:MOST_DRIVERS]


def bars_of(output: Output) -> list[tuple[Index, float]]:
    """The strongest inputs' whole effects, each with the part that it has alone."""
    alone = {x.inputs: x.value for x in output.indices if x.index == "first"}
    shown = output.effects[:MOST_BARS] if drivers_of(output) else []
    return [(x, min(alone.get(x.inputs, x.value), x.value)) for x in shown]


def pairs_of(output: Output) -> list[Index]:
    """The strongest interactions that the model's error and the sampling cannot explain away."""
    clear = (x for x in output.indices if x.index == "second" and x.value >= FAINT and x.low > 0)
    return sorted(clear, key=lambda x: -x.value)[:MOST_PAIRS]


def opening(contents: Contents) -> list[str]:
    """The page's first sentences."""
    outputs, leaders = contents.outputs, dict[tuple[int, ...], list[Output]]()
    doubtful = [own for own in outputs if trust_in(own).kind == "bad"]
    for own in outputs:
        if own not in doubtful and (drivers := drivers_of(own)):
            most = drivers[0].value
            close = (x.inputs[0] for x in drivers if x.value >= CLOSE * most or x.high > most)
            leaders.setdefault(tuple(sorted(close)), []).append(own)
    ranked = sorted(leaders.items(), key=lambda pair: -len(pair[1]))[:MOST_DRIVERS]
    clauses = [
        f"{_named(led, outputs)} {'depend' if led[1:] else 'depends'} most on "
        f"{listed(contents.inputs[at] for at in columns)}"
        for columns, led in ranked
    ]
    sentences = [f"{'; '.join(clauses)}."] if clauses else []
    if doubtful:
        sentences.append(f"Do not rely on what this page predicts for {_named(doubtful, outputs)}.")
    elif leaders:
        models = "Every model is" if outputs[1:] else "The model is"
        sentences.append(f"{models} good enough to rely on near the runs.")
    return [*sentences, *_on_limits(contents), *(own.lead for own in contents.answers if own.lead)]


def _named(some: list[Output], outputs: list[Output]) -> str:
    if len(some) > MOST_NAMED:
        return f"{len(some)} of the {len(outputs)} outputs"
    return listed(own.name for own in some)


def _on_limits(contents: Contents) -> list[str]:
    if not (contents.limits and contents.goals):
        return []
    _, wanted, among, _ = contents.goals[0]
    limits = "every limit" if contents.limits[1:] else "the limit"
    verb = "meets" if wanted == 1 else "meet"
    return [f"{wanted or 'None'} of the {counted(among, 'run')} {verb} {limits}."]
