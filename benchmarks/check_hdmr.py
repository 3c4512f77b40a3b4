"""Cut-HDMR beside `krg-ga` on equal numbers of evaluations: python -m benchmarks.check_hdmr"""

import numpy as np
from scipy.stats import gmean

from surrobench.designs import sample
from surrobench.functions import get_function
from surrobench.metrics import errors
from surrobench.models import make_model

HDMRS = ("krg-hdmr", "rbf-hdmr", "svr-hdmr")
MODELS = (*HDMRS, "krg-ga")
# The settings of the algorithm were compared on other functions than these.
SECOND_ORDER = ("tp282", "tp288", "hs119", "tp286", "tp287", "tp291", "tp300", "tp394", "hs113")
HIGHER_ORDER = ("hs110", "tp283", "tp303", "zakharov", "ackley", "sobol_g")
SEEDS = range(5)
FLOOR = 1e-4  # so that one exact fit cannot carry a geometric mean


def nrmse(name: str, function: str, size: str, noise: float, seed: int) -> float:
    f, model = get_function(function), make_model(name, random_state=seed)
    d, (low, high), rng = f.dim, f.bounds.T, np.random.default_rng([seed, 1])
    n = 10 * d if size == "small" else max(3 * (d + 1) * (d + 2) // 2, 20 * d)
    test = rng.uniform(low, high, (2000, d))
    truth = f(test)

    def observe(X):
        return f(X) + rng.normal(0, noise * truth.std(), len(X))

    if name in HDMRS:
        model.fit_function(observe, f.bounds, n)
    else:
        X = low + (high - low) * sample("lhs", n, d, seed)
        model.fit(X, observe(X))
    return max(errors(truth, model.predict(test))["nrmse"], FLOOR)


def medians(function: str, size: str, noise: float) -> list[float]:
    return [np.median([nrmse(m, function, size, noise, seed) for seed in SEEDS]) for m in MODELS]


def show(label: str, values) -> None:
    print("|", " | ".join([label, *(f"{value:.2g}" for value in values)]), "|", flush=True)


def main() -> None:
    print("Median NRMSE of", ", ".join(MODELS))
    for functions in (SECOND_ORDER, HIGHER_ORDER):
        for size, noise in [("large", 0), ("small", 0), ("large", 0.05), ("small", 0.05)]:
            table = [medians(function, size, noise) for function in functions]
            if (size, noise) == ("large", 0):
                for function, row in zip(functions, table, strict=True):
                    show(function, row)
            show(f"geometric mean, {size}, noise {noise:.0%}", gmean(table))


if __name__ == "__main__":
    main()
