"""Counting over many partitions. `labels` is partitions × atoms, and `sizes` nodes per atom."""

import numpy as np

from modmax._jit import inline, inner, kernel
from modmax._random import bits
from modmax._types import Array


@kernel
def by_first_member(labels: Array) -> Array:
    """Each row numbered in order of appearance, so that equal partitions are equal rows."""
    numbered, numbers = np.empty_like(labels), np.full(_n_labels(labels), -1, np.int32)
    for run in range(len(labels)):
        row, count = labels[run], 0
        for atom in range(len(row)):
            if numbers[row[atom]] < 0:
                numbers[row[atom]] = count
                count += 1
            numbered[run, atom] = numbers[row[atom]]
        for label in row:
            numbers[label] = -1
    return numbered


@kernel
def column_keys(labels: Array) -> Array:
    """A random 64-bit number for each module of each partition, summed down the columns."""
    n_runs, n = labels.shape
    keys, state = np.zeros(n, np.uint64), np.zeros(1, np.uint64)
    numbers = np.empty(n, np.uint64)
    for run in range(n_runs):
        for label in range(_n_labels(labels[run : run + 1])):
            numbers[label] = bits(state)
        for atom in range(n):
            keys[atom] += numbers[np.uint32(labels[run, atom])]
    return keys


@kernel
def pair_sums(labels: Array, sizes: Array) -> Array:
    """By partition, the pairs of nodes that share a module, and the unevenness of `Pairs`."""
    sums, totals = np.zeros((2, len(labels))), np.zeros(labels.shape[1])
    for run in range(len(labels)):
        n, squares, count = 0.0, 0.0, _n_labels(labels[run : run + 1])
        for atom in range(len(sizes)):
            totals[np.uint32(labels[run, atom])] += sizes[atom]
        for module in range(count):
            n += totals[module]
            squares += totals[module] ** 2
        sums[0, run] = (squares - n) / 2
        for module in range(count):
            sums[1, run] += totals[module] * (totals[module] - squares / n) ** 2
            totals[module] = 0.0
    return sums


@kernel
def meetings(labels: Array, counts: Array) -> Array:
    """Atoms × atoms: the number of runs in which two meet."""
    n_runs, n = labels.shape
    met = np.zeros((n, n), np.int32)
    for atom in range(n):
        sums = met[atom]
        for run in range(n_runs):
            row, count = labels[run], counts[run]
            module = row[atom]
            for other in range(atom + 1):
                sums[other] += count if row[other] == module else np.int32(0)
        for other in range(atom):
            met[other, atom] = sums[other]
    return met


@kernel
def shared_pairs(labels: Array, runs: Array, sizes: Array, order: Array, ends: Array) -> Array:
    """For each of `runs`, the pairs of nodes that it and a reference both put together.

    `order` lists the atoms by their module in the reference, and module m stops at `ends[m]`.
    """
    shared, cells = np.zeros(len(runs)), np.zeros(len(sizes))
    for index in range(len(runs)):
        row, start, total = labels[runs[index]], 0, 0.0
        for end in ends:
            _fill_cells(cells, row, sizes, order, start, end)
            for place in range(start, end):
                cell = np.uint32(row[order[place]])
                total += cells[cell] * (cells[cell] - 1)
                cells[cell] = 0.0
            start = end
        shared[index] = total / 2
    return shared


@kernel
def jaccard_sums(labels: Array, counts: Array, sizes: Array, order: Array, ends: Array) -> Array:
    """By atom, the Jaccard overlap of its modules in a run and in a reference, summed over runs."""
    n = len(sizes)
    sums, cells, totals = np.zeros(n), np.zeros(n), np.zeros(n)
    for run in range(len(labels)):
        row, start = labels[run], 0
        _fill_cells(totals, row, sizes, order, 0, n)
        for end in ends:
            size = _fill_cells(cells, row, sizes, order, start, end)
            for atom in order[start:end]:
                both = cells[row[atom]]
                sums[atom] += counts[run] * (both / (size + totals[row[atom]] - both))
            for atom in order[start:end]:
                cells[row[atom]] = 0.0
            start = end
        for module in row:
            totals[module] = 0.0
    return sums


@inline
def _fill_cells(
    cells: Array, row: Array, sizes: Array, order: Array, start: int, end: int
) -> float:
    """Count some atoms' nodes by their label in `row`: a line of a contingency table."""
    total = 0.0
    for place in range(start, end):
        atom = order[place]
        cells[np.uint32(row[atom])] += sizes[atom]
        total += sizes[atom]
    return total


@inner
def _n_labels(labels: Array) -> int:
    largest = np.int32(0)
    for run in range(labels.shape[0]):
        for atom in range(labels.shape[1]):
            largest = max(largest, labels[run, atom])
    return int(largest) + 1
