"""How near each summary of 100 runs comes to planted modules, in adjusted Rand."""

import sys
from pathlib import Path

import numpy as np

import modmax as mm

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from simulated import planted

NETWORKS = 10

# Modules, their size, and a node's links inside and outside its own.
DESIGNS = [
    (4, 32, 8.6, 7.4),
    (8, 40, 9, 16),
    (10, 400, 6.7, 6.3),
    (20, 25, 6.3, 6.7),
    (50, 20, 6.5, 5),
    (200, 20, 8, 3),
]


def nearness(count, size, inside, outside, seed):
    links, truth = planted([size] * count, inside / size, outside / (size * (count - 1)), seed)
    found = mm.ensemble(links, rng=seed, jobs=1)
    summaries = (found.medoid(), found.consensus(method="permutation"), found.consensus())
    single = np.mean([mm.similarity(run, truth) for run in found.labels])
    return [single, *(mm.similarity(each, truth) for each in summaries)]


def main():
    print("| Modules × nodes | Mean run | Medoid | `permutation` | Default | Beats the mean run |")
    print("|---|--:|--:|--:|--:|--:|")
    for design in DESIGNS:
        values = np.array([nearness(*design, seed) for seed in range(NETWORKS)])
        means = " | ".join(f"{value:.2f}" for value in values.mean(axis=0))
        wins = np.count_nonzero(values[:, -1] > values[:, 0])
        print(f"| {design[0]} × {design[1]} | {means} | {wins} of {NETWORKS} |", flush=True)


if __name__ == "__main__":
    main()
