"""What every reader and converter hands to `Network`."""

import sys
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from modmax._types import Kind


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
