"""Independent series with the observed power spectra."""

from dataclasses import dataclass

import numpy as np

from modmax._types import Array
from modmax.errors import InputError
from modmax.network import Network
from modmax.network.pearson import normalize, unit_columns
from modmax.network.surrogates import Spectrum
from modmax.nulls.base import Sampler
from modmax.nulls.correlation.base import CorrelationNull, sampler_of


@dataclass(frozen=True)
class Phase(CorrelationNull):
    """Each node's series with its own random phases, correlated again. P is 0."""

    name = "phase"
    keeps = ("power spectra",)
    hypothesis = "independent series with the same power spectra"
    citation = "Theiler et al. (1992)"

    def check(self, net: Network) -> None:
        super().check(net)
        if net.series is None:
            raise InputError(
                "The phase null needs the series. Make the network with mm.correlate(series)."
            )

    def expected(self, net: Network) -> Array:
        return np.zeros((net.n_nodes, net.n_nodes))

    def sampler(self, net: Network) -> Sampler:
        assert net.series is not None
        spectrum = Spectrum.of(unit_columns(net.series))
        return sampler_of(net, lambda rng: normalize(spectrum.surrogate(rng, together=False)))
