"""What the search asks of B at one level of aggregation. `dense` and `sparse` answer.

Gains and qualities count each pair once and leave the diagonal out: they are half of `q_raw`,
less a constant.
"""

from typing import Any, NamedTuple

from modmax._jit import generic
from modmax._types import Array, Index
from modmax.search.partition import Partition


class Groups(NamedTuple):
    """Nodes that are to become one node of the next level."""

    labels: Array
    firsts: Array  # with `members`, as `sort_by_label` gives them
    members: Array
    order: Array  # scratch for a random order of the nodes


@generic
def start(level: Any, part: Partition, order: Array) -> None:
    """Make a first partition of a cleared level, taking nodes in `order`."""
    raise NotImplementedError


@generic
def adopt(level: Any, part: Partition) -> None:
    """Enter the nodes of a cleared level into the modules that `part.labels` names."""
    raise NotImplementedError


@generic
def quality(level: Any, part: Partition) -> float:
    raise NotImplementedError


@generic
def best_move(level: Any, part: Partition, node: int) -> tuple[int, float]:
    """The best module for a node other than its own, and the gain, which may be negative."""
    raise NotImplementedError


@generic
def gain_of(level: Any, part: Partition, node: int, target: int) -> float:
    raise NotImplementedError


@generic
def move(level: Any, part: Partition, node: int, target: Index) -> None:
    raise NotImplementedError


@generic
def wake_neighbours(level: Any, part: Partition, node: int) -> None:
    """Queue the nodes that this one's move may have unsettled."""
    raise NotImplementedError


@generic
def wake_unsettled(level: Any, part: Partition) -> None:
    """With the queue empty, queue any node that `wake_neighbours` left for later."""
    raise NotImplementedError


@generic
def wake_all(level: Any, part: Partition, order: Array) -> None:
    """Queue, now or through `wake_unsettled`, every node that might gain by a move."""
    raise NotImplementedError


@generic
def sweep(level: Any, part: Partition, order: Array, count: int) -> float:
    """Offer a move to the first `count` nodes of `order`, and return the gain.

    A form in which it costs no more goes on until all have settled.
    """
    raise NotImplementedError


@generic
def degree(level: Any, node: int) -> int:
    raise NotImplementedError


@generic
def link(level: Any, node: int, index: int) -> tuple[int, float]:
    """One of a node's `degree` neighbours, and a weight that is positive if they attract."""
    raise NotImplementedError


@generic
def refine(level: Any, part: Partition, groups: Groups, largest: float) -> None:
    """Leiden's refinement: grow groups from single nodes, each within its module.

    A form in which large modules are costly leaves those above `largest` whole.
    """
    raise NotImplementedError


@generic
def aggregate(level: Any, part: Partition, groups: Groups, n_groups: int, coarse: Any) -> None:
    """Write into `coarse` the level whose nodes are the groups."""
    raise NotImplementedError
