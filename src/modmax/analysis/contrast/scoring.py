"""From link statistics to modules and their scores, and to the components of the NBS."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from modmax import search
from modmax._parallel import batches
from modmax._types import Array, Effort
from modmax.analysis.contrast import _kernels

Statistic: TypeAlias = Literal["t", "difference"]

DEFAULT_GAMMA = {"t": 1.0, "difference": 0.0}
_CACHED = 2**18  # entries of B that are filled and searched in one go


@dataclass(frozen=True)
class Scorer:
    """Finds the modules of B = ±statistic − γ. Row 2r of a result is +, and row 2r + 1 is −."""

    rows: Array
    columns: Array
    n_nodes: int
    statistic: Statistic
    gamma: float
    effort: Effort
    # One seed for every search makes a score a fixed function of the data, as a test needs.
    seed: int
    correlation: float = 0.0  # between two links, over subjects

    def modules(self, values: Array, unit: float) -> tuple[Array, Array]:
        """Labels and each label's score, from resamples × links in `unit`s."""
        labels, sums, counts = self.sums(values, unit)
        if self.statistic == "difference":
            return labels, np.maximum(sums - self.gamma * counts, 0)
        # The s.d. of a sum of correlated t. With √links alone, the large modules that subjects'
        # global signals produce by chance would set the bar for all others.
        spread = np.sqrt(counts * (1 + (counts - 1) * self.correlation))
        return labels, np.maximum(sums, 0) / np.maximum(spread, 1)

    def sums(self, values: Array, unit: float) -> tuple[Array, Array, Array]:
        """Labels, and for each label the sum of ±statistic over its links and their number."""
        labels = self._search(values, np.float32(self.gamma / unit))
        sums, counts = _kernels.module_sums(values, self.rows, self.columns, labels)
        return labels, sums * unit, counts

    def _search(self, values: Array, gamma: np.float32) -> Array:
        parts = batches(values, _CACHED // (2 * self.n_nodes**2))
        room = np.empty((2 * len(parts[0]), self.n_nodes, self.n_nodes), np.float32)
        found = []
        for part in parts:
            problem = search.DenseProblem(room[: 2 * len(part)], np.ones(2 * len(part)))
            _kernels.fill(part, self.rows, self.columns, gamma, problem.values)
            seeds = np.full(2 * len(part), self.seed, np.uint64)
            found.append(
                search.search_layers(problem, search.plan_for(problem, self.effort), seeds)
            )
        return np.concatenate(found)

    def components(self, t: Array, threshold: float) -> tuple[Array, Array]:
        """Labels of the components of ±t > `threshold`, and the number of links in each."""
        return _kernels.components(t, self.rows, self.columns, self.n_nodes, threshold)

    @property
    def batch_size(self) -> int:
        """Resamples per task: enough for efficient matrix products, few enough for Ctrl-C."""
        slowness = {"quick": 1, "standard": 4, "thorough": 64}[self.effort]
        return int(np.clip(6_000_000 // (slowness * self.n_nodes**2), 1, 64))
