"""A list of links as a network."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from modmax._types import Array, Kind
from modmax.errors import InputError, counted
from modmax.network.cleaning import ROUNDING, with_diagonal
from modmax.network.columns import Columns, Relation
from modmax.network.grid import two_sides
from modmax.network.sources import Source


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
    if sources.dtype.kind not in "iu" or targets.dtype.kind not in "iu":
        number: dict[Hashable, int] = {}
        pairs = zip(sources.tolist(), targets.tolist(), strict=True)
        ends = np.array([number.setdefault(name, len(number)) for pair in pairs for name in pair])
        return Edges(ends[::2], ends[1::2], weights, list(number))
    highest = int(max(sources.max(), targets.max()))
    if min(sources.min(), targets.min()) < 0 or highest > 8 * len(sources):
        ids, ends = np.unique(np.concatenate([sources, targets]), return_inverse=True)
        return Edges(ends[: len(sources)], ends[len(sources) :], weights, ids.tolist())
    used = np.zeros(highest + 1, bool)
    used[sources] = used[targets] = True
    ids = np.flatnonzero(used)
    if ids[-1] - ids[0] == len(ids) - 1:
        sources, targets = (np.subtract(end, ids[0], dtype=np.int32) for end in (sources, targets))
    else:
        place = np.cumsum(used, dtype=np.int32) - 1
        sources, targets = place[sources], place[targets]
    return Edges(sources, targets, weights, ids.tolist())


def describe_columns(header: Sequence[str], columns: Columns) -> str:
    """The note that says how a table was read as links."""
    named = [repr(name) if name else f"column {k + 1}" for k, name in enumerate(header)]
    weight = "without weights" if columns.weight is None else f"weighted by {named[columns.weight]}"
    return f"Each row is a link from {named[columns.source]} to {named[columns.target]}, {weight}."


def from_edges(
    edges: Edges, kind: Kind | None, relation: Relation = None, notes: Sequence[str] = ()
) -> Source:
    """Add up repeated pairs, and settle the kind. `relation` is what the columns' names imply."""
    notes, names = list(notes), edges.names
    arcs = _summed(edges, notes)
    by_number = isinstance(names[0], int)
    # Plant 1 and pollinator 1 are two nodes, but unnamed columns of numbers share theirs.
    may_be_sides = kind is None and (relation == "sides" if by_number else relation != "arcs")
    if may_be_sides and (by_number or not np.logical_and(*_ends(arcs)).any()):
        notes.append("The two columns hold different nodes, so the network is bipartite.")
        kind = "bipartite"
    if kind == "bipartite":
        rows, columns = (np.flatnonzero(mask).tolist() for mask in _ends(arcs))
        names = two_sides([names[k] for k in rows], [names[k] for k in columns])
        return Source(arcs[rows][:, columns], kind, names, tuple(notes))
    if kind != "directed":
        arcs.eliminate_zeros()
        arcs, kind = _with_direction_settled(arcs, kind, relation, notes)
    return Source(arcs, kind, names, tuple(notes))


def _ends(arcs: Any) -> tuple[Array, Array]:
    """Which nodes are listed first in some row, and which second."""
    return np.diff(arcs.indptr) > 0, np.bincount(arcs.indices, minlength=arcs.shape[1]) > 0


def _summed(edges: Edges, notes: list[str]) -> Any:
    """The links as listed, with zeros kept so that their nodes are."""
    weights = np.ones(len(edges.sources)) if edges.weights is None else edges.weights
    unknown = np.flatnonzero(~np.isfinite(weights))
    # Fisher's z of a node with itself is infinite; `Network` judges the diagonal.
    for link in unknown[edges.sources[unknown] != edges.targets[unknown]][:1]:
        source, target = edges.names[edges.sources[link]], edges.names[edges.targets[link]]
        raise InputError(
            f"The weight of the link from {source!r} to {target!r} is missing or infinite. "
            "Fill it in (0 means no link), or remove its row."
        )
    shape = (len(edges.names),) * 2
    arcs = sparse.csr_array((weights, (edges.sources, edges.targets)), shape=shape)
    if repeats := len(weights) - arcs.nnz:
        notes.append(f"Repeated pairs were added up ({counted(repeats, 'row')}).")
    if zeros := len(weights) - int(np.count_nonzero(weights)):
        notes.append(f"Weight 0 is no link ({counted(zeros, 'row')}); the nodes are kept.")
    return arcs


def _with_direction_settled(
    arcs: Any, kind: Kind | None, relation: Relation, notes: list[str]
) -> tuple[Any, Kind]:
    directed = 'Links were read as directed; if they are not, set kind to "undirected".'
    similarities = _holds_every_pair(arcs)
    if kind is None and relation is not None and not similarities and _has_one_way_link(arcs):
        notes.append(directed)
        return arcs, "directed"
    loops = arcs.diagonal()
    between = with_diagonal(arcs, 0.0) if loops.any() else arcs
    back = sparse.csr_array(between.T)
    matrix = between + back
    mutual = between.multiply(back.astype(bool)) if matrix.nnz < 2 * between.nnz else None
    agreeing = mutual is not None and abs(mutual - mutual.T).max() <= ROUNDING * abs(mutual).max()
    if mutual is None:
        if kind is None:
            notes.append('Links were read as undirected; if they are not, set kind to "directed".')
    elif agreeing and mutual.nnz == between.nnz:
        notes.append("Every link is listed in both directions, so the network is undirected.")
    elif kind is None:
        notes.append(directed)
        return arcs, "directed"
    else:
        how = "count once" if agreeing else "were added up"
        notes.append(f"Links listed in both directions {how} ({counted(mutual.nnz // 2, 'pair')}).")
    if mutual is not None and agreeing:
        matrix = matrix - (mutual + mutual.T) / 2
    if loops.any():  # a correlation's diagonal is no self-loop, and must stay recognisable
        with np.errstate(over="ignore"):  # `Network` refuses a weight that large
            loops = loops if similarities and loops.all() else 2 * loops
        matrix = matrix + sparse.diags_array(loops)
    return matrix.toarray() if similarities else matrix, "undirected"


def _holds_every_pair(arcs: Any) -> bool:
    """Whether this is a matrix of similarities in long form."""
    n_nodes = arcs.shape[0]
    if n_nodes < 4 or 2 * arcs.nnz < n_nodes * (n_nodes - 1):
        return False
    listed = arcs.astype(bool).toarray() | np.eye(n_nodes, dtype=bool)
    some = arcs.data[:1000]
    return bool((listed | listed.T).all() and (some != np.round(some)).any())


def _has_one_way_link(arcs: Any) -> bool:
    """A sample shows it for most directed lists, which then need no transpose."""
    links = np.arange(0, arcs.nnz, arcs.nnz // 1000 + 1)
    sources = np.searchsorted(arcs.indptr, links, side="right") - 1
    return len(links) > 0 and not arcs[arcs.indices[links], sources].all()
