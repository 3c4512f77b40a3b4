from pathlib import Path


def f(X):
    with Path("calls.log").open("a") as log:
        log.write("point\n" * len(X))
    return 3 * X[:, 0] + X[:, 1]
