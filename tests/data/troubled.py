"""A model that misbehaves on request, and notes each fit in the file `log`."""

import os
import signal
import subprocess
import time

import numpy as np


class Troubled:
    def __init__(self, trouble=None, pause=0.0, log=None, unless=None):
        self.trouble, self.pause, self.log, self.unless = trouble, pause, log, unless

    def fit(self, X, y):
        print("noise on standard output")
        trouble = None if self.unless and os.access(self.unless, os.F_OK) else self.trouble
        child = subprocess.Popen(["sleep", "600"]) if trouble == "hang" else None
        if self.log:
            with open(self.log, "a") as log:  # noqa: PTH123
                print(child.pid if child else os.getpid(), file=log)
        time.sleep(self.pause)
        if child:
            child.wait()
        if trouble == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if trouble == "raise":
            raise RuntimeError("no luck")
        self.slopes = np.linalg.lstsq(X, y)[0] * (np.nan if trouble == "nonsense" else 1)

    def predict(self, X):
        return X @ self.slopes
