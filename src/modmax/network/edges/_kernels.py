"""Long lists of links, numbered and sorted without leaving the cache.

A link's key is its row, its column in `bits` bits, and a last bit that marks a mirror image. Keys
are dealt into buckets of 2^`shift` rows, and each bucket is then sorted by itself.
"""

import numpy as np

from modmax._jit import inline, inner, kernel
from modmax._types import Array, Index

_DIGIT = 11  # bits sorted in one pass
_MASK = 2**_DIGIT - 1


@kernel
def mark_ids(sources: Array, targets: Array, ends: Array, used: Array) -> int:
    """Copy ids to `ends` and mark them. Gives the highest, or -1 if one has no place in `used`."""
    highest = 0
    for link in range(len(sources)):
        for side, value in enumerate((sources[link], targets[link])):
            if not 0 <= value < len(used) or np.int32(value) != value:
                return -1
            node = ends[link, side] = np.int32(value)
            highest = max(highest, int(node))
            if not used[np.uint64(node)]:  # threads share it, and reading is free
                used[np.uint64(node)] = True
    return highest


@inline
def _advance(places: Array, bucket: Index) -> Index:
    place = places[np.uint64(bucket)]
    places[np.uint64(bucket)] = place + 1
    return np.uint64(place)


@kernel
def count(sources: Array, targets: Array, mirror: bool, shift: int, n_buckets: int) -> Array:
    sizes = np.zeros(n_buckets, np.int64)
    for link in range(len(sources)):
        _advance(sizes, sources[link] >> shift)
        if mirror:
            _advance(sizes, targets[link] >> shift)
    return sizes


@kernel
def deal(
    sources: Array,
    targets: Array,
    weights: Array,
    mirror: bool,
    shift: int,
    bits: int,
    places: Array,
    keys: Array,
    loads: Array,
) -> None:
    """Put keys, and weights if there are any, at the next free `places` of their buckets."""
    for link in range(len(sources)):
        row, column = np.int64(sources[link]), np.int64(targets[link])
        for image in range(1 + mirror):
            place = _advance(places, row >> shift)
            keys[place] = (row << bits | column) << 1 | image
            if len(loads):
                loads[place] = weights[link]
            row, column = column, row


@inner
def _first_unsorted_bit(keys: Array, shift: int, bits: int, last: Array) -> int:
    """Most lists are sorted already, and their mirror images within each row."""
    falls = False
    for k in range(1, len(keys)):
        falls |= keys[k] >> 1 < keys[k - 1] >> 1
    if not falls:
        return 1 + bits + shift
    last[:] = 0
    for key in keys:
        row = np.uint64(key >> (1 + bits) & (len(last) - 1))
        if key >> 1 < last[row]:
            return 1
        last[row] = key >> 1
    return 1 + bits


@inner
def _sort_digit(
    keys: Array, loads: Array, to_keys: Array, to_loads: Array, bit: int, places: Array
) -> None:
    places[:] = 0
    for key in keys:
        _advance(places, key >> bit & _MASK)
    total = 0
    for digit in range(len(places)):
        places[digit], total = total, total + places[digit]
    for k in range(len(keys)):
        place = _advance(places, keys[k] >> bit & _MASK)
        to_keys[place] = keys[k]
        if len(loads):
            to_loads[place] = loads[k]


@kernel
def add_up(
    bounds: Array,
    shift: int,
    bits: int,
    share: float,
    all_keys: Array,
    all_loads: Array,
    lengths: Array,
    indices: Array,
    data: Array,
) -> tuple[int, tuple[int, int, int, int, float, float, float]]:
    """Sort the buckets between `bounds`, and write their cells from the first bound on.

    Gives where the cells end, and their `Tally`. `data` may be the memory of `all_keys`.
    """
    most = 0
    for bucket in range(len(bounds) - 1):
        most = max(most, bounds[bucket + 1] - bounds[bucket])
    spare_keys, spare_loads = np.empty(most, np.int64), np.empty(min(most, len(all_loads)))
    places, last = np.empty(_MASK + 1, np.int64), np.empty(1 << shift, np.int64)
    end = bounds[0]
    pairs = zeros = loops = mutual = 0
    largest = largest_mutual = gap = 0.0
    for bucket in range(len(bounds) - 1):
        start, stop = bounds[bucket], bounds[bucket + 1]
        keys, loads = all_keys[start:stop], all_loads[start:stop]
        to_keys, to_loads = spare_keys[: len(keys)], spare_loads[: len(loads)]
        for bit in range(_first_unsorted_bit(keys, shift, bits, last), 1 + bits + shift, _DIGIT):
            _sort_digit(keys, loads, to_keys, to_loads, bit, places)
            keys, loads, to_keys, to_loads = to_keys, to_loads, keys, loads
        forth = back = 0.0
        listed = False
        for k in range(len(keys)):
            cell, image = keys[k] >> 1, keys[k] & 1
            load = loads[k] if len(loads) else 1.0
            forth += 0.0 if image else load
            back += load if image else 0.0
            listed |= image == 0
            zeros += (load == 0) & (image == 0)
            if k + 1 < len(keys) and keys[k + 1] >> 1 == cell:
                continue
            row, column, weight = cell >> bits, cell & ((1 << bits) - 1), forth + back
            if (forth != 0) & (back != 0) & (row != column):
                mutual, weight = mutual + 1, weight * share
                largest_mutual, gap = max(largest_mutual, abs(forth)), max(gap, abs(forth - back))
            if not abs(weight) <= largest:
                largest = abs(weight) if weight == weight else np.inf
            if weight != 0:
                indices[np.uint64(end)], data[np.uint64(end)] = column, weight
                lengths[np.uint64(row)] += 1
                end, loops = end + 1, loops + (row == column)
            pairs += listed
            forth, back, listed = 0.0, 0.0, False
    return end, (pairs, zeros, loops, mutual, largest, largest_mutual, gap)
