"""Whether the design rules of `explore` are right on new runs as often as the page says.

python -m benchmarks.check_rules [FUNCTION ...]

Each table gets two pages: one with no limit, and so with rules for the lowest and the highest
tenth, and one with a limit that 40% of its runs meet. True rates are taken from 20,000 new runs.
"""

import html
import json
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import surrobench as sb
from surrobench.analysis.rules import Condition, covered
from surrobench.inputs import Inputs
from surrobench.inputs.limit import parse_limits

SET_ASIDE = ("piston", "otl_circuit", "robot_arm", "hartmann6", "branin")
SIZES, SEEDS, NEW_RUNS, MET = (60, 150), 2, 20_000, 0.4
GOAL = re.compile(r"<h3>For [^<]*(y [≤≥] \S+) <small>(.*?)(?=<h3>|</section>)", re.S)
RULE = re.compile(r"Right in (\d+) of (\d+) .*?data-rule='(.*?)'", re.S)


def rates(name: str, count: int, seed: int, has_limit: bool) -> list[list[tuple[float, float]]]:
    """For each goal on the page, and each of its rules: the stated and the true rate."""
    f = sb.get_function(name)
    inputs, rng = Inputs.of_box(f.bounds), np.random.default_rng(seed)
    X, new = (inputs.from_unit(rng.random((n, len(inputs)))) for n in (count, NEW_RUNS))
    table, limits = inputs.frame(X).assign(y=f(X)), [f"y<={np.quantile(f(X), MET)}"] * has_limit
    with TemporaryDirectory() as folder:
        out = Path(folder, "page.html")
        sb.explore(table, "y", out=out, limits=limits, inputs=[*inputs], folds=5, jobs=1)
        page = html.unescape(out.read_text())
    goals = []
    for text, card in GOAL.findall(page):
        is_wanted, found = parse_limits(text)[0].margin(f(new)) >= 0, []
        for right, tried, rule in RULE.findall(card):
            inside = covered([Condition(*own) for own in json.loads(rule)], new)
            found.append((int(right) / int(tried), is_wanted[inside].mean()))
        goals.append(found)
    return goals


def main(names: list[str]) -> None:
    rows = []
    for has_limit, count in ((kind, count) for kind in (True, False) for count in SIZES):
        each = (rates(name, count, seed, has_limit) for name in names for seed in range(SEEDS))
        goals = [goal for page in each for goal in page]
        stated, true = np.array([pair for goal in goals for pair in goal]).T
        shares = np.mean([*map(bool, goals)]), stated.mean(), true.mean(), abs(stated - true).mean()
        rows.append(["limit" if has_limit else "tenth", count, *(f"{x:.0%}" for x in shares)])
    columns = ["goal", "runs", "with a rule", "stated", "true", "mean difference"]
    print(pd.DataFrame(rows, columns=columns).to_string(index=False))


if __name__ == "__main__":
    main(sys.argv[1:] or list(SET_ASIDE))
