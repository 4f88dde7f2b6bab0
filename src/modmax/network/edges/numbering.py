"""From the names or ids at the ends of links to the numbers of nodes."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from modmax._parallel import Workers
from modmax._types import Array
from modmax.errors import InputError
from modmax.network.edges import _kernels

MANY = 200_000  # links below which NumPy is done before a kernel is loaded
_PIECE = 2**19


class Edges(NamedTuple):
    """Links between numbered nodes."""

    sources: Array
    targets: Array
    weights: Array | None
    names: Sequence[Hashable]


def numbered(sources: Array, targets: Array, weights: Array | None) -> Edges:
    """Number the nodes: whole-number ids in rising order, names in order of appearance."""
    if not len(sources):
        raise InputError("The list holds no links.")
    numeric = sources.dtype.kind in "iuf" and targets.dtype.kind in "iuf"
    if numeric and (edges := numbered_by_id(sources, targets, weights)):
        return edges
    number: dict[Hashable, int] = {}
    pairs = zip(sources.tolist(), targets.tolist(), strict=True)
    ends = np.array([number.setdefault(name, len(number)) for pair in pairs for name in pair])
    return Edges(ends[::2], ends[1::2], weights, list(number))


def numbered_by_id(sources: Array, targets: Array, weights: Array | None) -> Edges | None:
    """Number the nodes in rising order of their ids, if those are all whole numbers."""
    if found := (len(sources) >= MANY and _by_table(sources, targets)) or _by_sorting(
        sources, targets
    ):
        ids, ends = found
        return Edges(ends[:, 0], ends[:, 1], weights, tuple(ids.tolist()))
    return None


def _by_sorting(sources: Array, targets: Array) -> tuple[Array, Array] | None:
    ids, ends = np.unique(np.concatenate([sources, targets]), return_inverse=True)
    with np.errstate(invalid="ignore"):
        whole = ids.astype(np.int64)
    return (whole, ends.reshape(2, -1).T) if np.array_equal(whole, ids) else None


def _by_table(sources: Array, targets: Array) -> tuple[Array, Array] | None:
    """Serves ids that are not negative, nor far larger than the list is long."""
    if sources.dtype != targets.dtype:
        return None
    ends, used = np.empty((len(sources), 2), np.int32), np.zeros(8 * len(sources), bool)
    parts = pieces(len(sources))
    highest = on_threads(lambda k: _kernels.mark_ids(sources[k], targets[k], ends[k], used), parts)
    if min(highest) < 0:
        return None
    used = used[: max(highest) + 1]
    if not used.all():
        place = np.cumsum(used, dtype=np.int32) - 1
        on_threads(lambda k: np.take(place, ends[k], out=ends[k], mode="clip"), parts)
    return np.flatnonzero(used), ends


def pieces(length: int) -> list[slice]:
    return [slice(start, start + _PIECE) for start in range(0, length, _PIECE)]


def on_threads(task: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """For kernels that fill their own parts of shared arrays."""
    return list(Workers().map(lambda _, item: task(item), None, items, "Reading"))
