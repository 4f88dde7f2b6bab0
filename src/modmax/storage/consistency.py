"""Checks on loaded arrays that kernels will index without checks of their own."""

from typing import Any

import numpy as np

from modmax.matrix import ModularityMatrix
from modmax.modules import Modules
from modmax.network import DenseLinks, Network, SparseLinks
from modmax.nulls.terms import Terms


def check_consistent(loaded: Any) -> None:
    """Raise `ValueError` where the parts of a loaded object do not fit each other."""
    fits = _FITS.get(type(loaded))
    if fits is not None and not fits(loaded):
        raise ValueError(f"the parts of a {type(loaded).__name__} do not fit each other")


def _network(net: Network) -> bool:
    rows, columns = net.weights.shape
    sides = (
        rows + columns == net.n_nodes if net.kind == "bipartite" else rows == columns == net.n_nodes
    )
    return bool(sides and net.missing.shape == (net.n_nodes,))


def _sparse_links(links: SparseLinks) -> bool:
    starts, targets = links.starts, links.targets
    return bool(
        starts.dtype == targets.dtype == np.uint32
        and starts.shape == (links.n_layers * links.n_nodes + 1,)
        and (starts[:-1] <= starts[1:]).all()
        and starts[-1] <= len(targets) == len(links.weights)
        and targets[: starts[-1]].max(initial=0) < links.n_nodes
    )


def _terms(terms: Terms) -> bool:
    layers, nodes = terms.links.n_layers, terms.links.n_nodes
    shapes = [
        (terms.left, (layers, nodes, terms.right.shape[2])),
        (terms.right, terms.left.shape),
        (terms.normaliser, (layers,)),
        (terms.loops, (layers, nodes)),
        (terms.expected, (layers, nodes, nodes)),
        (terms.negative, (layers,)),
    ]
    return all(array is None or array.shape == shape for array, shape in shapes)


def _matrix(matrix: ModularityMatrix) -> bool:
    shape = (matrix.n_layers, len(matrix.names))
    links = (matrix.terms.links, matrix.links or matrix.terms.links)
    same_nodes = matrix.network is None or matrix.network.n_nodes == matrix.n_nodes
    return same_nodes and all((each.n_layers, each.n_nodes) == shape for each in links)


def _modules(modules: Modules) -> bool:
    labels, matrix = modules.labels, modules.matrix
    return bool(
        labels.size == matrix.n_layers * matrix.n_nodes
        and labels.min() >= -1
        and labels.max() < modules.n_modules <= labels.size
    )


_FITS: dict[type, Any] = {
    Network: _network,
    DenseLinks: lambda links: links.array.shape[1:] == (links.n_nodes, links.n_nodes),
    SparseLinks: _sparse_links,
    Terms: _terms,
    ModularityMatrix: _matrix,
    Modules: _modules,
}
