"""Places for the nodes of a drawing: a disc for each module."""

import numpy as np

from modmax._types import Array

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_MOST_ON_A_RING = 12
_MOST_PACKED = 300


def in_discs(labels: Array, strengths: Array) -> Array:
    """Nodes × 2, with the strongest of a large module in its middle. NaN for label -1."""
    present = np.flatnonzero(labels >= 0)
    nodes = present[np.lexsort((-strengths[present], labels[present]))]
    modules, sizes = labels[nodes], np.bincount(labels[present])
    rank, size = np.arange(len(nodes)) - (sizes.cumsum() - sizes)[modules], sizes[modules]
    ring = np.sqrt(size - 1) * np.exp(2j * np.pi * rank / size + 0.4j)
    offsets = np.where(size <= _MOST_ON_A_RING, ring, _sunflower(rank))
    places = np.full(len(labels), complex(np.nan, np.nan))
    places[nodes] = _centres(1.25 * np.sqrt(sizes) + 0.3)[modules] + offsets
    return np.column_stack([places.real, places.imag])


def _sunflower(rank: Array) -> Array:
    """Points that fill a disc evenly, from the middle outwards."""
    return np.asarray(np.sqrt(rank + 0.5) * np.exp(1j * _GOLDEN_ANGLE * rank))


def _centres(radii: Array) -> Array:
    """Each disc in turn takes the free place nearest to the middle, which stays free for links."""
    packed = radii[:_MOST_PACKED]
    reach = 2 * np.sqrt(np.sum(packed**2)) + 2 * packed[0]
    spots = _sunflower(np.arange(20_000)) * reach / np.sqrt(20_000)
    room = np.abs(spots) - 0.25 * packed[0]
    centres = np.zeros(len(packed), complex)
    for disc, radius in enumerate(packed):
        centres[disc] = spots[np.argmax(room >= radius)]
        room = np.minimum(room, np.abs(spots - centres[disc]) - radius)
    # The rest are no larger than the last of those, and go around them in a spiral.
    spacing = 1.3 * packed[-1]
    first = int(((np.abs(centres) + packed).max() / spacing + 1) ** 2)
    return np.append(centres, spacing * _sunflower(first + np.arange(len(radii) - len(packed))))
