"""A list of links as a network."""

from modmax.network.edges.kinds import from_edges
from modmax.network.edges.numbering import Edges, numbered, numbered_by_id, on_threads

__all__ = ["Edges", "from_edges", "numbered", "numbered_by_id", "on_threads"]
