"""Nulls that rewire a network and keep every node's degree."""

from dataclasses import dataclass

import numpy as np

from modmax._types import Array
from modmax.errors import check_count
from modmax.network import Links, Network
from modmax.nulls.base import Null, Sampler
from modmax.nulls.chains import DegreeChain
from modmax.nulls.rewiring.annealing import Goal, anneal
from modmax.nulls.wiring import Wiring, for_step

_STAGES = 64
_LEAST_LINKS = 200  # smaller networks are annealed as long as one of this size


@dataclass(frozen=True)
class Degree(Null):
    """Every network with these degrees is equally likely, and the weights are shuffled.

    Directed networks keep in- and out-degrees, and signed ones the degrees of each sign.
    Self-loops stay where they are.

    Parameters
    ----------
    swaps
        How many swaps a draw makes for each link, on average.
    """

    name = "degree"
    keeps = ("degrees", "weights", "loops")
    hypothesis = "its nodes' degrees"
    citation = "Maslov and Sneppen (2002); Strona et al. (2014)"

    swaps: int = 10

    def __post_init__(self) -> None:
        check_count("swaps", self.swaps)

    def sampler(self, net: Network) -> Sampler:
        chain = self._chain(net)
        return lambda seeds: chain.wiring.dealt(chain(seeds))

    def _chain(self, net: Network) -> DegreeChain:
        chain = DegreeChain(Wiring.of(net), self.swaps)
        if chain.rigid and not chain.wiring.varied:
            raise self.cannot_test(
                "no swap of links keeps its degrees",
                'The degrees alone explain it; "erdos-renyi" does not keep them.',
            )
        return chain


@dataclass(frozen=True)
class Strength(Degree):
    """A `degree` draw, annealed until each node has nearly its observed strength.

    The degrees and the set of weights are exact; `diagnostics` gives the error in the strengths.

    Parameters
    ----------
    swaps
        As for `Degree`.
    moves
        How many moves the annealing tries for each link. More leave a smaller error.
    """

    name = "strength"
    keeps = ("degrees", "weights", "loops", "approximate strengths")
    hypothesis = "its nodes' degrees and strengths"
    citation = "after Milisav et al. (2025)"

    moves: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("moves", self.moves)

    def sampler(self, net: Network) -> Sampler:
        chain = self._chain(net)
        wiring, signs = chain.wiring, chain.wiring.signs
        goals = [
            self._goal(chain, start, stop)
            for start, stop in (signs[:2], signs[1:])
            if len(np.unique(wiring.weights[start:stop])) > 1
        ]

        def sample(seeds: Array) -> Links:
            drawn = chain(seeds)
            for step, goal in enumerate(goals, start=3):
                anneal(drawn, goal, wiring.empty_record(), for_step(seeds, step))
            return wiring.dealt(drawn)

        return sample

    def diagnostics(self, net: Network, links: Links) -> dict[str, float]:
        """The share of strength that is at the wrong node, and the worst node's relative error."""
        wanted = np.hstack(net.links.strengths)[0]
        errors = np.abs(np.hstack(links.strengths) - wanted)
        worst = (errors[:, wanted > 0] / wanted[wanted > 0]).max(axis=1)
        return {
            "strength_error": float(errors.sum(axis=1).mean() / wanted.sum()),
            "worst_node_error": float(worst.mean()),
        }

    def _goal(self, chain: DegreeChain, start: int, stop: int) -> Goal:
        wiring, n = chain.wiring, chain.wiring.net.n_nodes
        weights = wiring.weights[start:stop] / wiring.weights[start]
        incoming = n if wiring.net.kind == "directed" else 0
        accounts = wiring.ends[start:stop] + np.array([0, incoming])
        strengths = np.bincount(accounts.ravel(), np.repeat(weights, 2), n + incoming)
        prices = 1 / np.maximum(strengths, 1e-100)
        # From where the heaviest link moves freely, to where a fraction of a typical one matters.
        hot = prices[accounts[0]].mean()
        cold = 0.01 * np.median(weights**2 * prices[accounts].mean(axis=1))
        free = 0 if chain.rigid else 1 - len(wiring.ends) / wiring.n_pairs
        return Goal(
            int(start),
            weights,
            strengths,
            prices,
            np.uint64(incoming),
            np.geomspace(hot, np.clip(cold, 1e-12 * hot, 0.01 * hot), _STAGES),
            1 + self.moves * max(len(weights), _LEAST_LINKS) // _STAGES,
            int(np.ceil(224 * free)),
        )
