"""Nulls for structural networks that know how far apart the nodes are."""

import numbers
from dataclasses import dataclass

import numpy as np

from modmax._types import Array
from modmax.errors import InputError, check_count
from modmax.network import Links, Network
from modmax.nulls.base import Null, Sampler
from modmax.nulls.chains import sweeps_for
from modmax.nulls.rewiring.swaps import shuffle_groups, swap_nearby
from modmax.nulls.wiring import Wiring, copies, for_step


@dataclass(frozen=True)
class Spatial(Null):
    """A null that needs the nodes' positions, and weights of at least 0."""

    def check(self, net: Network) -> None:
        check_places(self, net)
        if net.signed:
            raise InputError(
                f"The {self.label} null needs weights of at least 0, and some are negative. For "
                'correlations use "spatial-smoothing" or "correlogram"; otherwise set them to 0.'
            )
        if net.n_links == np.count_nonzero(net.links.diagonals):
            raise InputError(f"The {self.label} null needs links between different nodes.")


@dataclass(frozen=True)
class MinimalWiring(Spatial):
    """As many links as observed, on the closest pairs; the heaviest weight goes to the shortest.

    Pairs at the same distance share their weights equally.
    """

    name = "minimal-wiring"
    citation = "Samu, Seth and Nowotny (2014)"

    def expected(self, net: Network) -> Array:
        wiring = Wiring.of(net)
        lengths = lengths_of(net, wiring.pairs)
        _, rank, ties = np.unique(lengths, return_inverse=True, return_counts=True)
        weights = np.pad(wiring.weights, (0, len(lengths) - len(wiring.weights)))
        shared = np.add.reduceat(weights, np.cumsum(ties) - ties) / ties
        return wiring.matrix(wiring.pairs, shared[rank])


@dataclass(frozen=True)
class Gravity(Spatial):
    """The product of two strengths, times the observed ratio of weight to that at their distance.

    Parameters
    ----------
    bins
        Into how many equal intervals the range of distances is cut.
    """

    name = "gravity"
    citation = "Expert et al. (2011)"

    bins: int = 20

    def __post_init__(self) -> None:
        check_count("bins", self.bins)

    def expected(self, net: Network) -> Array:
        wiring, sums = Wiring.of(net), net.links.strengths
        bins, (sources, targets) = length_bins(net, self.bins), wiring.pairs.T
        masses = sums.out_positive[0, sources] * sums.in_positive[0, targets]
        observed = np.bincount(bins[tuple(wiring.ends.T)], wiring.weights, self.bins)
        possible = np.bincount(bins[sources, targets], masses, self.bins)
        ratios = observed / np.where(possible > 0, possible, np.inf)
        return wiring.matrix(wiring.pairs, masses * ratios[bins[sources, targets]])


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
        chain, count = LengthChain.of(wiring, self.bins), len(wiring.ends)
        sweeps = sweeps_for(chain.run, count, self.swaps)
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
            starts, targets, _ = links.as_sparse().rows
            sources = np.repeat(np.arange(len(starts) - 1) % net.n_nodes, np.diff(starts))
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

    def run(self, sweeps: int, seeds: Array) -> tuple[Array, int]:
        """Draws × stubs after so many sweeps, and the number of swaps made."""
        drawn, record = copies(self.wiring.ends, len(seeds)), self.wiring.empty_record()
        return drawn, swap_nearby(drawn, self.bins, self.nearest, record, sweeps, seeds)


def distances_for(null: Null, net: Network) -> Array:
    """The distances between the nodes, which this null cannot do without."""
    if net.distances is None:
        raise InputError(
            f"The {null.label} null needs to know where the nodes are. Give coords or distances: "
            "mm.Network(weights, coords=...), or --coords FILE."
        )
    return net.distances


def check_places(null: Null, net: Network) -> None:
    """Refuse a network whose nodes have no places, or share one."""
    together = np.argwhere(np.triu(distances_for(null, net) == 0, 1))
    if len(together):
        first, second = (net.names[node] for node in together[0])
        raise InputError(
            f"Nodes {first} and {second} are at the same place, and the {null.label} null "
            "needs a distance between every two. Check their coordinates, or merge them."
        )


def lengths_of(net: Network, ends: Array) -> Array:
    """The length of each of links × 2."""
    assert net.distances is not None
    return np.asarray(net.distances[ends[:, 0], ends[:, 1]])


def length_bins(net: Network, count: int) -> Array:
    """For each two nodes, which of `count` equal intervals of distance they fall in."""
    distances = net.distances
    assert distances is not None
    edges = np.linspace(distances[distances > 0].min(), distances.max(), count + 1)
    return np.digitize(distances, edges[1:-1]).astype(np.min_scalar_type(count))


def check_number(option: str, value: object) -> None:
    """Refuse a parameter that is neither a finite number nor left to be fitted."""
    if value is not None and not (isinstance(value, numbers.Real) and np.isfinite(float(value))):
        raise InputError(f"{option} must be a number, or left out to be fitted, not {value!r}.")
