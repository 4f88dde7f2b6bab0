"""From numbered links to compressed rows, with repeated pairs added up."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from modmax import _memory
from modmax._parallel import available_cores
from modmax._types import Array
from modmax.network.edges import _kernels
from modmax.network.edges.numbering import MANY, Edges, on_threads, pieces

_BUCKET = 2**14  # keys that are sorted together
_MOST_BUCKETS = 512  # roughly; dealing to more would miss the cache


class Tally(NamedTuple):
    """What was seen on the way. Only a mirrored matrix has mutual cells."""

    pairs: int  # the different ordered pairs listed
    zeros: int  # links of weight 0
    loops: int
    mutual: int  # cells off the diagonal whose pair is listed in both directions
    largest: float  # infinite if a weight is missing
    largest_mutual: float
    gap: float  # the widest between the two directions of a mutual pair


def summed(
    edges: Edges, shape: tuple[int, int], mirror: bool = False, share: float = 1.0
) -> tuple[Any, Tally]:
    """A sorted matrix without zeros. `mirror` adds its transpose; mutual cells take a `share`."""
    n_keys = len(edges.sources) * (1 + mirror)
    _memory.require(200.0 * max(shape) + 20.0 * n_keys, "This sparse network")
    index = np.int32 if n_keys < 2**31 else np.int64
    add_up = _in_buckets if len(edges.sources) >= MANY else _at_once
    data, indices, lengths, tally = add_up(edges, shape, mirror, share)
    starts = np.zeros(shape[0] + 1, index)
    np.cumsum(lengths, out=starts[1:])
    matrix = sparse.csr_array((data, indices.astype(index, copy=False), starts), shape=shape)
    matrix.has_canonical_format = True
    return matrix, tally


def _at_once(
    edges: Edges, shape: tuple[int, int], mirror: bool, share: float
) -> tuple[Array, Array, Array, Tally]:
    sources, targets = edges.sources.astype(np.int64), edges.targets.astype(np.int64)
    weights = np.ones(len(sources)) if edges.weights is None else edges.weights
    images = targets * shape[1] + sources if mirror else sources[:0]
    keys = np.concatenate([sources * shape[1] + targets, images])
    cells, places = np.unique(keys, return_inverse=True)
    rows, columns = np.divmod(cells, shape[1])
    forth = np.bincount(places[: len(sources)], weights, len(cells))
    back = np.bincount(places[len(sources) :], weights[: len(images)], len(cells))
    mutual = (forth != 0) & (back != 0) & (rows != columns)
    with np.errstate(over="ignore", invalid="ignore"):  # such weights are refused later
        data = (forth + back) * np.where(mutual, share, 1.0)
        kept = data != 0
        tally = Tally(
            pairs=int(np.count_nonzero(np.bincount(places[: len(sources)]))),
            zeros=int((weights == 0).sum()),
            loops=int((kept & (rows == columns)).sum()),
            mutual=int(mutual.sum()),
            largest=float(np.fmin(np.abs(data).max(initial=0), np.inf)),
            largest_mutual=float(np.abs(forth[mutual]).max(initial=0)),
            gap=float(np.abs(forth - back)[mutual].max(initial=0)),
        )
    return data[kept], columns[kept], np.bincount(rows[kept], minlength=shape[0]), tally


def _in_buckets(
    edges: Edges, shape: tuple[int, int], mirror: bool, share: float
) -> tuple[Array, Array, Array, Tally]:
    n_keys = len(edges.sources) * (1 + mirror)
    bucket_rows = shape[0] // min(n_keys // _BUCKET + 1, _MOST_BUCKETS)
    shift = (bucket_rows // 2).bit_length()
    bits = shape[1].bit_length()
    keys, loads, bounds = _dealt(edges, mirror, shift, bits, (shape[0] >> shift) + 1)
    data, indices = keys.view(np.float64), np.empty(n_keys, np.int32)
    lengths = np.zeros(shape[0], np.int32)
    cuts = np.searchsorted(bounds, np.linspace(0, n_keys, available_cores() + 1)).tolist()
    runs = [bounds[first : last + 1] for first, last in pairwise(cuts)]
    done = on_threads(
        lambda run: _kernels.add_up(run, shift, bits, share, keys, loads, lengths, indices, data),
        runs,
    )
    end = 0
    for run, (stop, _) in zip(runs, done, strict=True):
        for cells in (data, indices) if run[0] > end else ():  # close the gaps that repeats left
            cells[end : end + stop - run[0]] = cells[run[0] : stop]
        end += stop - run[0]
    seen = list(zip(*(tally for _, tally in done), strict=True))
    tally = Tally._make([*map(sum, seen[:4]), *map(max, seen[4:])])
    return data[:end], indices[:end], lengths, tally


def _dealt(
    edges: Edges, mirror: bool, shift: int, bits: int, n_buckets: int
) -> tuple[Array, Array, Array]:
    """Keys and weights by bucket, in the order of the list, and the bounds of the buckets."""
    sources, targets, parts = edges.sources, edges.targets, pieces(len(edges.sources))
    weights = np.empty(0) if edges.weights is None else edges.weights.astype(float, copy=False)
    sizes = np.array(
        on_threads(
            lambda k: _kernels.count(sources[k], targets[k], mirror, shift, n_buckets), parts
        )
    )
    bounds = np.r_[0, np.cumsum(sizes.sum(axis=0))]
    places = bounds[:-1] + np.cumsum(sizes, axis=0) - sizes
    keys, loads = np.empty(bounds[-1], np.int64), np.empty(bounds[-1] if len(weights) else 0)

    def deal(part: int) -> None:
        k = parts[part]
        _kernels.deal(
            sources[k], targets[k], weights[k], mirror, shift, bits, places[part], keys, loads
        )

    on_threads(deal, range(len(parts)))
    return keys, loads, bounds
