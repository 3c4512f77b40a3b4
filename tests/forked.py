"""The command line in a fork of a process that has paid for the imports once."""

import os
import sys

PRELOADED = [
    *("surrobench.cli", "surrobench.runner.driver", "surrobench.runner.cell"),
    *("surrobench.workflows.spans", "surrobench.workflows.sobol", "surrobench.workflows.fitting"),
    *("surrobench.workflows.predicting", "surrobench.workflows.suggesting"),
    *("surrobench.studies.comparison", "surrobench.reporting.charts", "surrobench.models.auto"),
]


def run_command(words, cwd, environment, streams):
    from surrobench.cli import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(streams, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["surrobench", *words]
    main()
