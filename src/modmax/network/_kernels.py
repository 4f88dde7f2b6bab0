"""Compiled passes over the weights of many layers."""

import numpy as np

from modmax._jit import inner, kernel, summing
from modmax._types import Array, Index


@summing
def _by_sign(row: Array) -> tuple[float, float]:
    positive = negative = 0.0
    for j in range(len(row)):
        weight = np.float64(row[j])
        positive += weight if weight > 0.0 else 0.0
        negative -= weight if weight < 0.0 else 0.0
    return positive, negative


@summing
def _by_sign_inside(row: Array, labels: Array, module: int) -> tuple[float, float]:
    positive = negative = 0.0
    for j in range(len(row)):
        weight = np.float64(row[j]) * (labels[j] == module)
        positive += weight if weight > 0.0 else 0.0
        negative -= weight if weight < 0.0 else 0.0
    return positive, negative


@kernel
def dense_strengths(array: Array, symmetric: bool) -> Array:
    n_layers, n_nodes, _ = array.shape
    sums = np.zeros((4, n_layers, n_nodes))
    for t in range(n_layers):
        for i in range(n_nodes):
            sums[0, t, i], sums[1, t, i] = _by_sign(array[t, i])
            if symmetric:
                sums[2, t, i], sums[3, t, i] = sums[0, t, i], sums[1, t, i]
                continue
            for j in range(n_nodes):
                weight = array[t, i, j]
                sums[2 if weight > 0 else 3, t, j] += abs(weight)
    return sums


@kernel
def sparse_strengths(
    starts: Array, targets: Array, weights: Array, n_nodes: int, symmetric: bool
) -> Array:
    n_layers = (len(starts) - 1) // n_nodes
    sums = np.zeros((4, n_layers, n_nodes))
    for t in range(n_layers):
        for i in range(n_nodes):
            positive = negative = 0.0
            for link in range(starts[t * n_nodes + i], starts[t * n_nodes + i + 1]):
                weight = weights[link]
                positive += max(weight, 0.0)
                negative -= min(weight, 0.0)
                if not symmetric:
                    sums[2 if weight > 0 else 3, t, targets[link]] += abs(weight)
            sums[0, t, i], sums[1, t, i] = positive, negative
            if symmetric:
                sums[2, t, i], sums[3, t, i] = positive, negative
    return sums


@kernel
def sparse_diagonals(starts: Array, targets: Array, weights: Array, n_nodes: int) -> Array:
    diagonals = np.zeros(len(starts) - 1)
    for row in range(len(diagonals)):
        node = row % n_nodes
        for link in range(starts[row], starts[row + 1]):
            if targets[link] == node:
                diagonals[row] = weights[link]
    return diagonals


@kernel
def dense_inside(array: Array, labels: Array, symmetric: bool) -> Array:
    n_layers, n_nodes, _ = array.shape
    sums = np.zeros((2, len(labels)))
    for t in range(len(labels)):
        matrix = array[t % n_layers]
        for i in range(n_nodes):
            stop = i if symmetric else n_nodes
            positive, negative = _by_sign_inside(matrix[i, :stop], labels[t], labels[t, i])
            if symmetric:
                loop = np.float64(matrix[i, i])
                positive, negative = 2 * positive + max(loop, 0.0), 2 * negative - min(loop, 0.0)
            sums[0, t] += positive
            sums[1, t] += negative
    return sums


@kernel
def sparse_inside(starts: Array, targets: Array, weights: Array, labels: Array) -> Array:
    n_nodes = labels.shape[1]
    sums = np.zeros((2, len(labels)))
    for t in range(len(labels)):
        first = t * n_nodes % (len(starts) - 1)
        positive = negative = 0.0
        for i in range(n_nodes):
            module = labels[t, i]
            for link in range(starts[first + i], starts[first + i + 1]):
                weight = weights[link] * (labels[t, targets[link]] == module)
                size = abs(weight)
                positive += size + weight
                negative += size - weight
        sums[0, t], sums[1, t] = positive / 2, negative / 2
    return sums


@kernel
def compress(
    ends: Array, sources: Array, targets: Array, weights: Array, n_nodes: int, mirror: bool
) -> tuple[Array, Array, Array]:
    """Lists of links to compressed rows."""
    starts = np.zeros(len(ends) * n_nodes + 2, np.uint32)
    for t in range(len(ends)):
        for link in range(ends[t - 1] if t else 0, ends[t]):
            starts[t * n_nodes + sources[link] + 2] += 1
            if mirror and sources[link] != targets[link]:
                starts[t * n_nodes + targets[link] + 2] += 1
    _accumulate(starts)
    columns, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1])
    for t in range(len(ends)):
        for link in range(ends[t - 1] if t else 0, ends[t]):
            i, j = sources[link], targets[link]
            _append(starts, columns, values, t * n_nodes + i, j, weights[link])
            if mirror and i != j:
                _append(starts, columns, values, t * n_nodes + j, i, weights[link])
    return starts[:-1], columns, values


@inner
def _accumulate(counts: Array) -> None:
    for row in range(1, len(counts)):
        counts[row] += counts[row - 1]


@inner
def _append(
    starts: Array, columns: Array, values: Array, row: int, column: Index, value: float
) -> None:
    """Fill a row's next place. `starts[row + 1]` walks from the row's start to its end."""
    place = starts[row + 1]
    columns[place], values[place] = column, value
    starts[row + 1] = place + 1


@kernel
def symmetrize(
    starts: Array, targets: Array, weights: Array, n_nodes: int, heavier: bool
) -> tuple[Array, Array, Array]:
    """Join each layer with its transpose: by the heavier link with loops doubled, or the mean."""
    n_rows = len(starts) - 1
    both = np.zeros(n_rows + 2, np.uint32)
    for first in range(0, n_rows, n_nodes):
        for row in range(first, first + n_nodes):
            both[row + 2] += starts[row + 1] - starts[row]
            for link in range(starts[row], starts[row + 1]):
                both[first + targets[link] + 2] += 1
    _accumulate(both)
    columns, values = np.empty(both[-1], np.uint32), np.empty(both[-1])
    for first in range(0, n_rows, n_nodes):
        for i in range(n_nodes):
            for link in range(starts[first + i], starts[first + i + 1]):
                j, weight = targets[link], weights[link] * (1.0 if heavier else 0.5)
                _append(both, columns, values, first + i, j, weight)
                _append(both, columns, values, first + j, np.uint32(i), weight)

    place_of = np.zeros(n_nodes, np.int64)  # one past where a column was last written
    kept = link = 0
    for first in range(0, n_rows, n_nodes):
        for i in range(n_nodes):
            row_start = kept
            while link < both[first + i + 1]:
                j, weight = columns[link], values[link]
                twin = place_of[j] - 1
                if twin < row_start:
                    columns[kept], values[kept] = j, weight
                    kept += 1
                    place_of[j] = kept
                elif heavier and i != j:
                    values[twin] = max(values[twin], weight)
                else:
                    values[twin] += weight
                link += 1
            both[first + i + 1] = kept
    return both[:-1], columns[:kept], values[:kept]


@kernel
def asymmetry(matrix: Array) -> tuple[float, float, int]:
    """Off the diagonal: max |Aᵢⱼ − Aⱼᵢ|, max |Aᵢⱼ|, and how many pairs are not finite."""
    n_nodes, tile = len(matrix), 64  # tiles keep the transposed reads in cache
    gap = largest = 0.0
    not_finite = 0
    for rows in range(0, n_nodes, tile):
        for columns in range(0, rows + 1, tile):
            for i in range(rows, min(rows + tile, n_nodes)):
                for j in range(columns, min(columns + tile, i)):
                    lower, upper = np.float64(matrix[i, j]), np.float64(matrix[j, i])
                    if lower - upper != 0.0:  # also when either is not finite
                        not_finite += not (np.isfinite(lower) and np.isfinite(upper))
                        gap = max(gap, abs(lower - upper))
                    largest = max(largest, abs(lower))
    return gap, largest, not_finite


@kernel
def average_triangles(matrix: Array) -> None:
    """Make a matrix symmetric in place."""
    n_nodes, tile = len(matrix), 64
    for rows in range(0, n_nodes, tile):
        for columns in range(0, rows + 1, tile):
            for i in range(rows, min(rows + tile, n_nodes)):
                for j in range(columns, min(columns + tile, i)):
                    matrix[i, j] = matrix[j, i] = 0.5 * matrix[i, j] + 0.5 * matrix[j, i]
