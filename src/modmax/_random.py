"""Random numbers inside kernels (SplitMix64). The state is an array of one `uint64`.

NumPy's generators cost microseconds to pass to a kernel and seconds to compile.
"""

import numpy as np

from modmax._jit import inline, inner
from modmax._types import Array


@inline
def bits(state: Array) -> np.uint64:
    """64 random bits."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed: np.uint64 = state[0]
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@inline
def below(state: Array, bound: int) -> int:
    """A whole number in [0, bound), for a bound under 2³²."""
    return int(np.int64(((bits(state) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@inline
def uniform(state: Array) -> float:
    """A number in [0, 1)."""
    return float(np.int64(bits(state) >> np.uint64(11))) * 2.0**-53


@inner
def shuffle(state: Array, values: Array, count: int) -> None:
    """Put the first `count` values in random order."""
    for last in range(count - 1, 0, -1):
        other = below(state, last + 1)
        values[last], values[other] = values[other], values[last]
