"""A DataFrame as a matrix with names. The kind follows from the names, not from the shape."""

from typing import Any

from modmax._types import Kind
from modmax.network.sources import Source


def from_frame(frame: Any, kind: Kind | None) -> Source:
    rows, columns = list(frame.index), list(frame.columns)
    if rows == list(range(len(rows))) and columns == list(range(len(columns))):
        return Source(frame.to_numpy(), kind)
    if kind != "bipartite" and set(rows) == set(columns):
        return Source(frame[rows].to_numpy(), kind, rows)
    return Source(frame.to_numpy(), "bipartite", rows + columns)
