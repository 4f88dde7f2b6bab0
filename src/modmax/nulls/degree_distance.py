"""The null that rewires a network and keeps both its degrees and its links' lengths."""

from dataclasses import dataclass

import numpy as np

from modmax._types import Array
from modmax.errors import check_count
from modmax.network import Links, Network
from modmax.nulls.base import Sampler
from modmax.nulls.chains import sweeps_for
from modmax.nulls.rewiring.swaps import shuffle_groups, swap_nearby
from modmax.nulls.spatial import Spatial, length_bins, lengths_of
from modmax.nulls.wiring import Wiring, copies, for_step


@dataclass(frozen=True)
class DegreeDistance(Spatial):
    """Swaps that keep every degree and the number of links in each bin of length.

    The heaviest weight goes to the shortest link.

    Parameters
    ----------
    bins
        Into how many equal intervals the range of distances is cut.
    swaps
        How many swaps a draw makes for each link, on average.
    """

    name = "degree-distance"
    keeps = ("degrees", "weights", "length bins", "loops")
    hypothesis = "its nodes' degrees and its links' lengths"
    citation = "Betzel and Bassett (2018)"
    n_mean_draws = 40  # draws are slow, and these add only a fortieth to the variance of A − P

    bins: int = 20
    swaps: int = 10

    def __post_init__(self) -> None:
        check_count("bins", self.bins)
        check_count("swaps", self.swaps)

    def sampler(self, net: Network) -> Sampler:
        wiring = Wiring.of(net)
        chain = LengthChain.of(wiring, self.bins)
        sweeps = chain.sweeps(self.swaps)
        if not sweeps:
            raise self.cannot_test(
                "no swap was found that keeps its degrees and lengths",
                'Use fewer bins, or "exponential".',
            )

        def sample(seeds: Array) -> Links:
            drawn = chain.run(sweeps, seeds)[0]
            links = drawn.view(np.uint64)
            if wiring.varied:
                shuffle_groups(links, wiring.signs, for_step(seeds, 1))  # breaks ties in length
                lengths = lengths_of(net, drawn.reshape(-1, 2)).reshape(links.shape)
                links[:] = np.take_along_axis(links, lengths.argsort(kind="stable"), axis=1)
            return wiring.dealt(drawn)

        return sample

    def diagnostics(self, net: Network, links: Links) -> dict[str, float]:
        """By what share the summed length of the links exceeds the observed one."""

        def mean_length(links: Links) -> float:
            _, sources, targets, _ = links.as_sparse().listed
            return float(lengths_of(net, np.column_stack([sources, targets])).mean())

        return {"length_error": mean_length(links) / mean_length(net.links) - 1}


@dataclass(frozen=True, eq=False)
class LengthChain:
    """What the swaps within length bins need, prepared once."""

    wiring: Wiring
    bins: Array
    nearest: Array

    @classmethod
    def of(cls, wiring: Wiring, n_bins: int) -> "LengthChain":
        net = wiring.net
        assert net.distances is not None
        # Each node comes last in its own list: a swap with itself changes nothing.
        nearest = np.roll(net.distances.argsort(axis=1, kind="stable").astype(np.uint32), -1, 1)
        return cls(wiring, length_bins(net, n_bins), nearest)

    def sweeps(self, swaps_per_link: int) -> int:
        """A real network allows far fewer swaps than its draws, so the trial must get well away."""
        count = len(self.wiring.ends)
        return sweeps_for(self.run, count, swaps_per_link, least=count * swaps_per_link // 5)

    def run(self, sweeps: int, seeds: Array) -> tuple[Array, int]:
        """Draws × stubs after so many sweeps, and the number of swaps made."""
        drawn, record = copies(self.wiring.ends, len(seeds)), self.wiring.empty_record()
        return drawn, swap_nearby(drawn, self.bins, self.nearest, record, sweeps, seeds)
