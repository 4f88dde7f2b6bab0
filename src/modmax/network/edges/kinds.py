"""Whether a list of links is bipartite, directed or undirected."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from modmax._types import Array, Kind
from modmax.errors import InputError, counted
from modmax.network.cleaning import ROUNDING, is_workable
from modmax.network.columns import Relation
from modmax.network.edges.numbering import Edges
from modmax.network.edges.summing import Tally, summed
from modmax.network.naming import two_sides
from modmax.network.sources import Source

_DIRECTED = 'Links were read as directed; if they are not, set kind to "undirected".'
_UNDIRECTED = 'Links were read as undirected; if they are not, set kind to "directed".'


def from_edges(
    edges: Edges, kind: Kind | None, relation: Relation = None, notes: Sequence[str] = ()
) -> Source:
    """Add up repeated pairs, and settle the kind. `relation` is what the columns' names imply."""
    by_number = isinstance(edges.names[0], int)
    # Plant 1 and pollinator 1 are two nodes, but unnamed columns of numbers share theirs.
    may_be_sides = kind is None and (relation == "sides" if by_number else relation != "arcs")
    if may_be_sides and (by_number or not np.logical_and(*_ends(edges)).any()):
        note = "The two columns hold different nodes, so the network is bipartite."
        return _bipartite(edges, [*notes, note])
    if kind == "bipartite":
        return _bipartite(edges, notes)
    if kind == "directed" or (kind is None and relation is not None):
        arcs = _directed(edges, notes if kind else [*notes, _DIRECTED])
        if kind or (_has_one_way_link(arcs.matrix) and not _holds_every_pair(arcs.matrix)):
            return arcs
    return _undirected(edges, kind, notes) or _directed(edges, [*notes, _DIRECTED])


def _ends(edges: Edges) -> tuple[Array, Array]:
    """Which nodes are listed first in some row, and which second."""
    first, second = np.zeros((2, len(edges.names)), bool)
    first[edges.sources] = second[edges.targets] = True
    return first, second


def _bipartite(edges: Edges, notes: Sequence[str]) -> Source:
    first, second = _ends(edges)
    rows, columns = ([edges.names[k] for k in np.flatnonzero(m).tolist()] for m in (first, second))
    apart = edges._replace(
        sources=(first.cumsum(dtype=np.int32) - 1)[edges.sources],
        targets=(second.cumsum(dtype=np.int32) - 1)[edges.targets],
    )
    matrix, tally = summed(apart, (len(rows), len(columns)))
    return Source(matrix, "bipartite", two_sides(rows, columns), _noted(edges, tally, notes))


def _directed(edges: Edges, notes: Sequence[str]) -> Source:
    matrix, tally = summed(edges, (len(edges.names),) * 2)
    notes = _noted(edges, tally, notes)
    return Source(matrix, "directed", edges.names, notes, settled=is_workable(tally.largest))


def _undirected(edges: Edges, kind: Kind | None, notes: Sequence[str]) -> Source | None:
    """None where no kind is given, and the two directions of some pair tell different things."""
    n_nodes = len(edges.names)
    matrix, tally = summed(edges, (n_nodes, n_nodes), mirror=True, share=0.5)
    notes = _noted(edges, tally, notes)
    agreeing = tally.gap <= ROUNDING * tally.largest_mutual
    if not tally.mutual:
        notes += () if kind else (_UNDIRECTED,)
    elif agreeing and tally.mutual == matrix.nnz - tally.loops:
        notes += ("Every link is listed in both directions, so the network is undirected.",)
    elif kind is None:
        return None
    else:
        how = "count once" if agreeing else "were added up"
        notes += (f"Links listed in both directions {how} ({counted(tally.mutual // 2, 'pair')}).",)
        matrix, tally = (matrix, tally) if agreeing else summed(edges, matrix.shape, mirror=True)
    if _holds_every_pair(matrix):
        matrix = matrix.toarray()
        if tally.loops == n_nodes:  # a correlation's diagonal is no self-loop
            np.fill_diagonal(matrix, matrix.diagonal() / 2)
        return Source(matrix, "undirected", edges.names, notes)
    may_be_correlations = tally.loops == n_nodes or 2 * matrix.nnz > n_nodes * (n_nodes - 1)
    settled = is_workable(tally.largest) and not may_be_correlations
    return Source(matrix, "undirected", edges.names, notes, settled=settled)


def _noted(edges: Edges, tally: Tally, notes: Sequence[str]) -> tuple[str, ...]:
    """The notes, with those on repeats and zeros. A missing weight is refused."""
    if edges.weights is not None and tally.largest == np.inf:
        # Fisher's z of a node with itself is infinite; `Network` judges the diagonal.
        unknown = ~np.isfinite(edges.weights) & (edges.sources != edges.targets)
        for link in np.flatnonzero(unknown)[:1]:
            source, target = edges.names[edges.sources[link]], edges.names[edges.targets[link]]
            raise InputError(
                f"The weight of the link from {source!r} to {target!r} is missing or infinite. "
                "Fill it in (0 means no link), or remove its row."
            )
    notes = tuple(notes)
    if repeats := len(edges.sources) - tally.pairs:
        notes += (f"Repeated pairs were added up ({counted(repeats, 'row')}).",)
    if tally.zeros:
        notes += (f"Weight 0 is no link ({counted(tally.zeros, 'row')}); the nodes are kept.",)
    return notes


def _holds_every_pair(matrix: Any) -> bool:
    """Whether this is a matrix of similarities in long form."""
    n_nodes = matrix.shape[0]
    if n_nodes < 4 or 2 * matrix.nnz < n_nodes * (n_nodes - 1):
        return False
    listed = matrix.astype(bool).toarray() | np.eye(n_nodes, dtype=bool)
    some = matrix.data[:1000]
    return bool((listed | listed.T).all() and (some != np.round(some)).any())


def _has_one_way_link(arcs: Any) -> bool:
    """A few links show it for most directed lists, which then need no mirror image."""
    links = np.arange(0, arcs.nnz, arcs.nnz // 100 + 1)
    sources = np.searchsorted(arcs.indptr, links, side="right") - 1
    starts, indices = arcs.indptr, arcs.indices
    pairs = zip(sources.tolist(), indices[links].tolist(), strict=True)
    return any(source not in indices[starts[end] : starts[end + 1]] for source, end in pairs)
