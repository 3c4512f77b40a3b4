"""The verdict on 20 targets of pure noise, with every model: python -m benchmarks.check_verdict"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import surrobench as sb

ROWS, SEEDS = 40, 20

if __name__ == "__main__":
    table = pd.DataFrame(sb.sample("lhs", ROWS, 3), columns=["a", "b", "c"])
    noise = {f"y{seed}": np.random.default_rng(seed).normal(size=ROWS) for seed in range(SEEDS)}
    with TemporaryDirectory() as folder:
        path = Path(folder, "noise.csv")
        table.assign(**noise).to_csv(path, index=False)
        dataset = {"path": str(path), "targets": list(noise)}
        verdicts = sb.run({"datasets": dataset, "replicas": 1, "studies": "verdict"})["verdict"]
    print(f"No model is good enough: {(~verdicts.good_enough).sum()} of {SEEDS}")
    print(f"More runs would help: {verdicts.more_runs_help.sum()} of {SEEDS}")
    print(f"Least NRMSE of a best model: {verdicts.nrmse.min():.2f}")
