"""Random correlations with a given mean and variance."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from modmax import _memory
from modmax._types import Array
from modmax.errors import InputError, check_range
from modmax.network import Network
from modmax.network.pearson import normalize
from modmax.nulls.base import Sampler
from modmax.nulls.correlation.base import CorrelationNull, pairs, pearson, sampler_of


@dataclass(frozen=True)
class HQS(CorrelationNull):
    """XXᵀ scaled to a unit diagonal, with normal X that gives the observed mean and variance."""

    name = "hqs"
    hypothesis = "random correlations with the same mean and variance"
    citation = "Hirschberger, Qi and Steuer (2007)"

    mean: float | None = None
    variance: float | None = None

    def __post_init__(self) -> None:
        check_range("mean", self.mean, 1e-12, 1)
        check_range("variance", self.variance, 1e-12, 1)

    def fit(self, net: Network) -> Self:
        values = pairs(pearson(net))
        mean, variance = self.mean or float(values.mean()), self.variance or float(values.var())
        if min(mean, variance) < 1e-12:
            raise InputError(
                "The hqs null needs correlations that vary around a mean above 0, and these have "
                f'mean {mean:.3g} and variance {variance:.3g}. Use "one-factor".'
            )
        return replace(self, mean=mean, variance=variance)

    def expected(self, net: Network) -> Array:
        from scipy.special import hyp1f1, poch

        if net.correlation == "fisher":
            mean = pairs(super().expected(net)).mean()
        else:  # the squared length of the mean direction of a normal vector
            m, mu, sigma = self._normal(net)
            half = m * (mu / sigma) ** 2 / 2
            mean = half * (hyp1f1(0.5, m / 2 + 1, -half) / poch((m + 1) / 2, 0.5)) ** 2
        return np.asarray(mean * (1 - np.eye(net.n_nodes)))

    def sampler(self, net: Network) -> Sampler:
        (m, mu, sigma), n = self._normal(net), net.n_nodes
        _memory.require(16.0 * m * n, "The hqs null, for correlations that vary so little,")
        return sampler_of(net, lambda rng: normalize(rng.normal(mu, sigma, (m, n))))

    def _normal(self, net: Network) -> tuple[int, float, float]:
        """The number of values that each node has in X, and their mean and s.d."""
        fitted = self.fit(net).parameters
        mean, variance = fitted["mean"], fitted["variance"]
        m = max(2, round((1 - mean**2) / variance))
        return m, np.sqrt(mean / m), np.sqrt(np.sqrt((mean / m) ** 2 + variance / m) - mean / m)
