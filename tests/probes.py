"""Tasks that report on the process that runs them, and a way to run Python afresh."""

import multiprocessing
import os
import subprocess
import sys
import time

import numpy as np
import psutil
from threadpoolctl import threadpool_info


def python(code, *arguments, **environment):
    """Start `code` in a new interpreter."""
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def printed(process):
    """The standard output of a process that has to succeed."""
    out, err = process.communicate(timeout=300)
    assert process.returncode == 0, err
    return out.strip()


def blas_threads(*_):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


class Traced:
    """A shared input that logs each process it arrives in."""

    def __init__(self, log, values):
        self.log, self.values = log, values

    def __setstate__(self, state):
        vars(self).update(state)
        with self.log.open("a") as file:
            print(os.getpid(), file=file)


def pick_slowly(shared, index):
    time.sleep(0.02)
    return os.getpid(), shared.values[index]


class DeadlyShuffle:
    """Draws by shuffling links. The first worker process to reach its 100th draw is killed."""

    __name__ = "shuffle"

    def __init__(self, marker):
        self.marker, self.draws = marker, 0

    def __call__(self, net, rng):
        self.draws += 1
        if self.draws == 100 and multiprocessing.parent_process() and not self.marker.exists():
            self.marker.touch()
            psutil.Process().kill()
        upper = np.triu_indices(net.n_nodes, 1)
        drawn = np.zeros(net.weights.shape)
        drawn[upper] = rng.permutation(net.weights[upper])
        return drawn + drawn.T
