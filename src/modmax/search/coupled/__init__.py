"""The search on coupled layers: blockdiag(B₁…B_T) + W ⊗ I, which is never built.

Moves of one node in one layer stall, since the coupling holds it in place. So `columns` relabels
a node in all layers at once, and `fusion` hands pieces of modules to the single-layer search.
"""

from modmax.search.coupled.layers import coupling_inside
from modmax.search.coupled.schedule import search_coupled

__all__ = ["coupling_inside", "search_coupled"]
