"""Group contrasts: speed against bctpy's network-based statistic, and memory on a large cohort."""

import contextlib
import io
import sys
import time
import tracemalloc

import bct
import numpy as np

import modmax as mm
from modmax.analysis.contrast import read_cohort

from harness import DATA, Row, main, timed

TOY = "--toy" in sys.argv
if TOY:
    sys.argv.remove("--toy")


def simulated(n_subjects, n_nodes):
    """Fisher's z with a global signal; the first half of the subjects has a stronger module."""
    rng = np.random.default_rng(0)
    cohort = np.empty((n_subjects, n_nodes, n_nodes), np.float32)
    for subject, z in enumerate(cohort):
        series = rng.normal(size=(150, n_nodes)) + rng.normal(0.5, 0.1) * rng.normal(size=(150, 1))
        series[:, :15] += 0.6 * rng.normal(size=(150, 1)) * (subject < n_subjects // 2)
        z[:] = np.arctanh(np.corrcoef(series.T) * (1 - np.eye(n_nodes)))
    return mm.Stack(cohort, layer_axis=0, correlation="fisher")


def cohort():
    """ABIDE where it is at hand. bctpy gets zeros for the regions that a subject lacks."""
    folder = DATA / "brain/abide"
    if TOY or not folder.is_dir():
        stack, noise = simulated(47, 30 if TOY else 200), np.random.default_rng(1).random((47, 2))
        return "simulated", stack[:23], stack[23:], noise
    stack = read_cohort(folder / "participants.tsv", folder)[0]
    first = (stack.attributes["group"] == "autism").to_numpy()
    return "ABIDE", stack[first], stack[~first], ["motion", "age"]


def speed():
    """Time per permutation, with the set-up included. By default each comes with a sign flip."""
    name, a, b, covariates = cohort()
    count, peer_count = (50 if TOY else 2000), 20
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        pvalues = bct.nbs_bct(a.weights.T, b.weights.T, 3.0, k=peer_count, seed=0)[0]
    peer = (time.perf_counter() - start) / (peer_count + 1)
    mm.contrast(a, b, nbs=3, n_resamples=9, jobs=1)
    variants = {
        "default": {},
        "permutations only": {"exchangeable": True},
        "two covariates and NBS": {"covariates": covariates, "nbs": 3},
        "default, two threads": {"jobs": 2},
    }
    for variant, options in variants.items():
        options = {"n_resamples": count, "jobs": 1} | options
        seconds, results = timed(
            lambda seed, o=options: mm.contrast(a, b, rng=seed, **o), warm=False
        )
        yield Row(
            f"Contrast, per permutation: {variant}",
            f"{name}, {a.n_nodes} regions, {len(a) + len(b)} subjects",
            seconds / count,
            "bctpy nbs_bct",
            peer,
            f"smallest p {results[0].pvalue:.3f} / {pvalues.min():.2f} (of {peer_count})",
        )


def memory():
    """The peak of what Python and NumPy allocate, beyond the stack itself."""
    stack = simulated(*((60, 30) if TOY else (1000, 400)))
    a, b = stack[: len(stack) // 2], stack[len(stack) // 2 :]
    mm.contrast(a[:5], b[:5], n_resamples=9, jobs=1)
    for count in (100, 400):
        tracemalloc.start()
        start = time.perf_counter()
        result = mm.contrast(a, b, n_resamples=count, rng=0, jobs=1)
        seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        size = result.modules["size"][0]
        yield Row(
            f"Contrast, {count:,} permutations",
            f"simulated, {stack.n_nodes} regions, {len(stack):,} subjects",
            seconds,
            quality=f"peak {peak / 1e6:.0f} MB; {size} nodes found, 15 planted",
        )


if __name__ == "__main__":
    main(speed, memory)
