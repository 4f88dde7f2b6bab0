"""Tables of counts with given row and column totals, as if the individuals met at random.

Both kernels draw from that one distribution. No table has more than `room` links. They give where
every draw's links stop, the links, and their counts.
"""

import math

import numpy as np

from modmax._jit import inline, kernel
from modmax._random import below, uniform
from modmax._types import Array

_FACTORIALS = 100_000  # as many as this have their logarithm in a table


@kernel
def deal_individuals(
    rows: Array, columns: Array, room: int, seeds: Array
) -> tuple[Array, Array, Array]:
    """Let each row take its number of individuals at random from those that are left."""
    state, stops = np.empty(1, np.uint64), np.empty(len(seeds), np.int64)
    links, counts = np.empty((2, room * len(seeds) + 1), np.uint32), np.empty(room * len(seeds))
    pool, taken = np.empty(columns.sum(), np.uint32), np.zeros(len(columns), np.uint32)
    size = 0
    for draw in range(len(seeds)):
        state[0], left = seeds[draw], 0
        for j in range(len(columns)):
            for place in range(left, left + columns[j]):
                pool[np.uint64(place)] = j
            left += columns[j]
        for i in range(len(rows)):
            start = size
            for _ in range(rows[i]):
                pick = np.uint64(below(state, left))
                left -= 1
                column, pool[pick] = pool[pick], pool[np.uint64(left)]
                links[1, np.uint64(size)] = column
                size += taken[column] == 0
                taken[column] += 1
            for link in range(start, size):
                column = links[1, link]
                links[0, link], counts[link], taken[column] = i, taken[column], 0
        stops[draw] = size
    return stops, links[:, :size], counts[:size]


@kernel
def deal_counts(rows: Array, columns: Array, room: int, seeds: Array) -> tuple[Array, Array, Array]:
    """Draw each cell's count given those before it (Patefield 1981)."""
    state, stops = np.empty(1, np.uint64), np.empty(len(seeds), np.int64)
    links, counts = np.empty((2, room * len(seeds)), np.uint32), np.empty(room * len(seeds))
    size, logs = 0, np.empty(min(columns.sum() + 1, _FACTORIALS))
    for count in range(len(logs)):
        logs[count] = math.lgamma(count + 1.0)
    for draw in range(len(seeds)):
        state[0], left, total = seeds[draw], columns.copy(), columns.sum()
        for i in range(len(rows)):
            wanted, pool = rows[i], total
            for j in range(len(left)):
                count = _hypergeometric(state, logs, left[j], pool - left[j], wanted)
                wanted, pool = wanted - count, pool - left[j]
                if count:
                    links[0, size], links[1, size], counts[size] = i, j, count
                    left[j] -= count
                    size += 1
            total -= rows[i]
        stops[draw] = size
    return stops, links[:, :size], counts[:size]


@inline
def _hypergeometric(state: Array, logs: Array, good: int, bad: int, taken: int) -> int:
    """How many of those taken are good, by inversion outwards from the likeliest number."""
    least, most = max(0, taken - bad), min(good, taken)
    if least == most:
        return least
    mode = min(most, max(least, int((taken + 1.0) * (good + 1.0) / (good + bad + 2.0))))
    ways = _log_choose(logs, good, mode) + _log_choose(logs, bad, taken - mode)
    above = beneath = math.exp(ways - _log_choose(logs, good + bad, taken))
    rest, high, low = uniform(state) - above, mode, mode
    while rest >= 0 and above + beneath > 1e-20:  # beyond that, only rounding is left
        above *= (good - high) / (high + 1.0) * (taken - high) / (bad - taken + high + 1.0)
        high = min(high + 1, most)
        rest -= above
        if rest < 0:
            return high
        beneath *= low / (good - low + 1.0) * (bad - taken + low) / (taken - low + 1.0)
        low = max(low - 1, least)
        rest -= beneath
        if rest < 0:
            return low
    return mode


@inline
def _log_choose(logs: Array, count: int, chosen: int) -> float:
    if count < len(logs):
        return float(logs[count] - logs[chosen] - logs[count - chosen])
    return math.lgamma(count + 1.0) - math.lgamma(chosen + 1.0) - math.lgamma(count - chosen + 1.0)
