"""Ensembles with their consensus, against the peers' runs alone.

modmax starts from the array. A peer's time is its mean over a sample of runs, times their number;
its graph is built before the clock starts.
"""

import time

import bct
import igraph as ig
import numpy as np

import modmax as mm

import inputs
from harness import DATA, Row, main, timed

RUNS = 1000


def hcp_400():
    path = DATA / "brain/hcp_fc/schaefer_400_mean_connectivity_matrix.csv"
    fc = np.loadtxt(path, delimiter=",")
    np.fill_diagonal(fc, 0)
    return fc


def mean_time(work, count):
    start = time.perf_counter()
    results = [work(seed) for seed in range(count)]
    return (time.perf_counter() - start) / count, results


def ours(network, runs, jobs, seconds=3.0, **model):
    """The time of the runs and their consensus, and the Q of both."""

    def work(seed):
        found = mm.ensemble(network, runs=runs, rng=seed, jobs=jobs, **model)
        return found.q.mean(), found.consensus().q

    duration, results = timed(work, seconds)
    mean, consensus = np.mean(results, axis=0)
    return duration, f"mean {mean:.4f}, consensus {consensus:.4f}"


def correlations():
    fc = hcp_400()
    weights = fc[np.triu_indices(len(fc), 1)]
    graph, gamma = ig.Graph.Full(len(fc)), weights.mean()
    graph.es["weight"] = weights.tolist()
    peers = {
        "uniform": (
            "igraph Leiden runs",
            lambda _: graph.community_leiden("CPM", "weight", gamma).membership,
            200,
        ),
        "signed": (
            "bctpy Louvain runs",
            lambda seed: bct.community_louvain(fc, B="negative_asym", seed=seed)[0],
            50,
        ),
    }
    for null, (peer, run, count) in peers.items():
        each, found = mean_time(run, count)
        theirs = mm.Ensemble.from_labels(found, fc, null=null).q.mean()
        work, name = f"{RUNS:,} runs and consensus", f"HCP 400, {null}"
        one, quality = ours(fc, RUNS, 1, null=null)
        yield Row(work, name, one, peer, RUNS * each, f"{quality} / mean {theirs:.4f}")
        two, quality = ours(fc, RUNS, 2, null=null)
        yield Row(f"{work}, two threads", name, two, "one thread", one, quality)


def large():
    net = mm.Network(inputs.planted(100_000))
    mm.ensemble(inputs.planted(4000), runs=3, rng=0)
    runs, (found,) = mean_time(lambda seed: mm.ensemble(net, rng=seed, jobs=1), 1)
    name = "100,000 nodes, 1M links"
    yield Row("100 runs", name, runs, quality=f"mean {found.q.mean():.4f}")
    for summary in ("consensus", "medoid"):
        summarise = getattr(mm.Ensemble, summary)
        fresh = (mm.Ensemble(found.labels, found.q_raw, found.matrix) for _ in range(9))
        duration, results = timed(lambda _, f=summarise, e=fresh: f(next(e)), most=3)
        yield Row(f"their {summary}", name, duration, quality=f"{results[0].q:.4f}")


def sweep():
    fc = hcp_400()
    duration, found = timed(lambda seed: mm.sweep(fc, rng=seed, jobs=1), 2)
    yield Row("default sweep", "HCP 400, signed", duration)
    duration, trees = timed(lambda _: found[0].hierarchy(), 2)
    yield Row("its hierarchy", "HCP 400, signed", duration, quality=f"{trees[0].n_modules[:3]}")


if __name__ == "__main__":
    main(correlations, large, sweep)
