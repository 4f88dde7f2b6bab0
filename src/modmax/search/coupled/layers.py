"""Coupled layers as kernels take them, and the value of a partition of them."""

from typing import NamedTuple

import numpy as np

from modmax._jit import kernel
from modmax._random import bits
from modmax._types import Array
from modmax.search.problem import DenseProblem, Problem, shape_of


class Layers(NamedTuple):
    """The fields of both forms of B, with the unused ones empty, so that kernels compile once."""

    values: Array
    starts: Array
    targets: Array
    weights: Array
    left: Array
    right: Array
    units: Array
    coupling: Array  # W
    chain: bool  # whether W joins adjacent layers only
    present: Array  # layers × nodes

    @classmethod
    def of(cls, problem: Problem, coupling: Array, present: Array) -> "Layers":
        rest = (problem.units, coupling, is_chain(coupling), present)
        if isinstance(problem, DenseProblem):
            no_index, no_rank = np.empty(0, np.uint32), np.empty((*shape_of(problem), 0))
            sparse = (no_index, no_index, np.empty(0, np.float32), no_rank, no_rank)
            return cls(problem.values, *sparse, *rest)
        return cls(np.empty((0, 0, 0), np.float32), *problem[:-1], *rest)


def is_chain(coupling: Array) -> bool:
    return bool(np.count_nonzero(coupling) == 2 * np.count_nonzero(coupling.diagonal(1)))


@kernel
def coupling_inside(coupling: Array, labels: Array) -> float:
    """Σ W[s, t] over the nodes that have one label in layers s and t, in both orders."""
    n_layers, n_nodes = labels.shape
    total = 0.0
    for s in range(n_layers):
        for t in range(s):
            if coupling[s, t] != 0.0:
                kept = 0
                for node in range(n_nodes):
                    kept += (labels[s, node] == labels[t, node]) & (labels[s, node] >= 0)
                total += 2 * kept * coupling[s, t]
    return total


@kernel
def next_seeds(random: Array, count: int) -> Array:
    seeds = np.empty(count, np.uint64)
    for index in range(count):
        seeds[index] = bits(random)
    return seeds
