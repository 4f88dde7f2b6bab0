"""A list of links as a network."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from modmax._types import Array, Kind
from modmax.errors import InputError, counted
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
    if not used.all():
        place = np.cumsum(used, dtype=np.int32) - 1
        sources, targets = place[sources], place[targets]
    return Edges(sources, targets, weights, np.flatnonzero(used).tolist())


def describe_columns(header: Sequence[str], columns: Columns) -> str:
    """The note that says how a table was read as links."""
    named = [repr(name) if name else f"column {k + 1}" for k, name in enumerate(header)]
    weight = "without weights" if columns.weight is None else f"weighted by {named[columns.weight]}"
    return f"Each row is a link from {named[columns.source]} to {named[columns.target]}, {weight}."


def from_edges(
    edges: Edges, kind: Kind | None, relation: Relation = None, notes: Sequence[str] = ()
) -> Source:
    """Add up repeated pairs, and settle the kind. `relation` is what the columns' names imply."""
    notes, n_nodes = list(notes), len(edges.names)
    arcs = _summed(edges, notes)
    is_source, is_target = np.diff(arcs.indptr) > 0, np.zeros(n_nodes, bool)
    is_target[arcs.indices] = True
    arcs.eliminate_zeros()
    if kind is None and relation != "arcs":
        by_number = isinstance(edges.names[0], int)
        if relation == "sides" if by_number else not (is_source & is_target).any():
            notes.append("The two columns hold different nodes, so the network is bipartite.")
            kind = "bipartite"
    if kind == "bipartite":
        rows, columns = np.flatnonzero(is_source), np.flatnonzero(is_target)
        names = two_sides([edges.names[k] for k in rows], [edges.names[k] for k in columns])
        return Source(arcs[rows][:, columns], kind, names, tuple(notes))
    if kind == "directed":
        return Source(arcs, kind, edges.names, tuple(notes))
    matrix, kind = _with_direction_settled(arcs, kind, relation, notes)
    return Source(matrix, kind, edges.names, tuple(notes))


def _summed(edges: Edges, notes: list[str]) -> Any:
    """The links as listed, with zeros kept so that their nodes are."""
    weights = np.ones(len(edges.sources)) if edges.weights is None else edges.weights
    if not np.isfinite(weights).all():
        first = np.flatnonzero(~np.isfinite(weights))[0]
        ends = edges.names[edges.sources[first]], edges.names[edges.targets[first]]
        loops = edges.sources == edges.targets
        if not np.isfinite(weights[~loops]).all():
            raise InputError(
                "The weight of the link from {!r} to {!r} is missing or infinite. "
                "Fill it in (0 means no link), or remove its row.".format(*ends)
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
    loops = arcs.diagonal()
    between = arcs
    if loops.any():
        between = sparse.csr_array(sparse.triu(arcs, 1) + sparse.tril(arcs, -1))
    back = sparse.csr_array(between.T)
    forth_of_mutual = between.multiply(back.astype(bool))
    n_mutual, n_nodes = forth_of_mutual.nnz, len(loops)
    agreeing = not n_mutual or (
        abs(forth_of_mutual - forth_of_mutual.T).max() <= 1e-6 * abs(forth_of_mutual).max()
    )
    fractional = bool(np.any(between.data[:1000] % 1))
    every_pair = (
        2 * between.nnz - n_mutual == n_nodes * (n_nodes - 1) and n_nodes > 3 and fractional
    )
    if n_mutual and n_mutual == between.nnz and agreeing:
        notes.append("Every link is listed in both directions, so the network is undirected.")
    elif kind is None and (n_mutual or (relation is not None and not every_pair)):
        notes.append('Links were read as directed; if they are not, set kind to "undirected".')
        return arcs, "directed"
    elif kind is None:
        notes.append('Links were read as undirected; if they are not, set kind to "directed".')
    elif n_mutual:
        how = "count once" if agreeing else "were added up"
        notes.append(f"Links listed in both directions {how} ({counted(n_mutual // 2, 'pair')}).")
    matrix = between + back
    if n_mutual and agreeing:
        matrix = matrix - (forth_of_mutual + forth_of_mutual.T) / 2
    # A correlation's diagonal is no self-loop, and must stay recognisable.
    if loops.any():
        matrix = matrix + sparse.diags_array(loops if every_pair and loops.all() else 2 * loops)
    return matrix.toarray() if every_pair else matrix, "undirected"
