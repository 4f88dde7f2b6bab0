"""What other libraries call a network, as a matrix with names."""

import sys
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from modmax._types import Array, Kind
from modmax.errors import InputError


class Source(NamedTuple):
    """A matrix, and what its container said about it. Bipartite names are rows, then columns."""

    matrix: Any
    kind: Kind | None = None
    names: Sequence[Hashable] | None = None
    notes: tuple[str, ...] = ()
    heading: str = ""
    settled: bool = False  # a square matrix of its own, that `clean` would leave as it is


def is_instance(data: object, library: str, name: str) -> bool:
    """`isinstance`, without importing a library that the caller has not."""
    return isinstance(data, getattr(sys.modules.get(library), name, ()))


def from_networkx(graph: Any, kind: Kind | None) -> Source:
    """Uses the `weight` of edges, and the `bipartite` (0 or 1) of nodes."""
    number = {node: index for index, node in enumerate(graph)}
    edges = list(graph.edges(data="weight", default=1))
    pairs = [(number[source], number[target]) for source, target, _ in edges]
    sides = [side for _, side in graph.nodes(data="bipartite")]
    weights = [weight for _, _, weight in edges]
    return _from_graph(pairs, weights, list(number), sides, graph.is_directed(), kind)


def from_igraph(graph: Any, kind: Kind | None) -> Source:
    """Uses the `weight` of edges, and the `name` and `type` of vertices."""
    known = graph.vs.attributes()
    weights = graph.es["weight"] if graph.is_weighted() else np.ones(graph.ecount())
    names = graph.vs["name"] if "name" in known else range(graph.vcount())
    sides = graph.vs["type"] if "type" in known else [None]
    return _from_graph(graph.get_edgelist(), weights, names, sides, graph.is_directed(), kind)


def _from_graph(
    pairs: Any,
    weights: Any,
    names: Sequence[Hashable],
    sides: Sequence[Any],
    directed: bool,
    kind: Kind | None,
) -> Source:
    if not len(names):
        raise InputError("The network is empty: the graph has no nodes.")
    sources, targets = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    try:
        weights = np.array(weights, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"An edge's weight is not a number ({error}).") from None
    second = np.array([side == 1 for side in sides])
    two_sided = set(sides) == {0, 1} and bool((second[sources] != second[targets]).all())
    if kind == "bipartite" or (kind is None and two_sided):
        if not two_sided:
            raise InputError(
                "A bipartite graph marks each node's side as 0 or 1 (networkx: `bipartite`, "
                "igraph: `type`), and has links between the sides only."
            )
        order = np.argsort(second, kind="stable")
        n_rows = int(np.sum(~second))
        whole = square_matrix(sources, targets, weights, len(names), directed=False)
        block = whole[order[:n_rows]][:, order[n_rows:]]
        return Source(block, "bipartite", [names[node] for node in order])
    matrix = square_matrix(sources, targets, weights, len(names), directed)
    if directed and kind == "undirected":
        raise InputError("The graph is directed. Leave kind unset, or convert the graph first.")
    return Source(matrix, kind or ("directed" if directed else "undirected"), names)


def square_matrix(
    sources: Array, targets: Array, weights: Array, n_nodes: int, directed: bool
) -> Any:
    """Listed links as a sparse matrix. Repeats add up; an undirected loop of w becomes 2w."""
    arcs = sparse.csr_array((weights, (sources, targets)), shape=(n_nodes, n_nodes))
    return arcs if directed else sparse.csr_array(arcs + arcs.T)
