"""The modularity matrix B: how it is built, scored and handed to the search."""

from modmax.matrix.build import modularity_matrix, of_draws
from modmax.matrix.core import ModularityMatrix, Scores

__all__ = ["ModularityMatrix", "Scores", "modularity_matrix", "of_draws"]
