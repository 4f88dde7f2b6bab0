"""The null that keeps degrees and strengths."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from modmax._types import Array
from modmax.errors import check_count
from modmax.network import Links, Network
from modmax.nulls.base import Sampler
from modmax.nulls.chains import DegreeChain
from modmax.nulls.degree import Degree
from modmax.nulls.rewiring.annealing import Assortativity, Goal, Totals, anneal
from modmax.nulls.wiring import for_step

# The share of the cooling that is done at each stage. It is slow while the heavy links settle.
_COOLING = np.linspace(0, 1, 64) ** 2
_COLD = 1e-4  # the last temperature, over the cost of misplacing a typical link
_LOG_SLACK = 0.008  # the variance left to a node's summed log weight, over that of the noise
_ASSORTATIVITY_SLACK = 0.008  # the same, over the sum of its squared terms
_LEAST_LINKS = 400  # smaller networks are annealed as long as one of this size


@dataclass(frozen=True)
class Strength(Degree):
    """A `degree` draw, annealed until each node has nearly its observed strength.

    The degrees and the set of weights are exact; `diagnostics` gives the error in the strengths.

    Each node also nearly keeps the sum of its log weights, which tells one heavy link from many
    middling ones, and the network nearly keeps its weighted assortativity in log strength. Without
    these, heavy links gather among the strong nodes, and weights that are mere noise times two
    node factors look modular beside the draws. The first suffices only for log-normal noise.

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

    moves: int = 200

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("moves", self.moves)

    def sampler(self, net: Network) -> Sampler:
        chain = self._chain(net)
        wiring = chain.wiring
        goals = [
            self._goal(chain, start, stop)
            for start, stop in pairwise(wiring.signs.tolist())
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
        incoming = n if wiring.net.kind == "directed" else 0
        accounts = wiring.ends[start:stop] + np.array([0, incoming])
        weights = np.maximum(wiring.weights[start:stop] / wiring.weights[start], 1e-100)
        logs = np.log(weights) - np.log(weights).mean()
        degrees = np.maximum(_sums(accounts, np.ones(len(weights)), n + incoming), 1)
        strengths, log_strengths = (_sums(accounts, v, len(degrees)) for v in (weights, logs))
        prices = 1 / np.maximum(strengths, weights[-1])
        levels, variance = _additive_fit(accounts, logs, degrees)
        hot = prices[accounts[0]].mean()  # the heaviest link still moves
        cold = _COLD * np.median(weights**2 * prices[accounts].mean(axis=1))
        free = 0 if chain.rigid else 1 - len(wiring.ends) / wiring.n_pairs
        return Goal(
            start,
            np.uint64(incoming),
            Totals(weights, strengths, prices),
            Totals(logs, log_strengths, 1 / (2 * _LOG_SLACK * variance * degrees)),
            _assortativity(accounts, weights, -np.log(prices), wiring.net.kind == "undirected"),
            levels,
            1 / variance,
            hot * np.clip(cold / hot, 1e-14, _COLD) ** _COOLING,
            1 + self.moves * max(len(weights), _LEAST_LINKS) // len(_COOLING),
            int(np.ceil(224 * free)),
        )


def _sums(accounts: Array, values: Array, size: int) -> Array:
    """The total in each account, when each link adds its value to two."""
    return np.bincount(accounts.ravel(), np.repeat(values, 2), size)


def _assortativity(accounts: Array, weights: Array, standing: Array, alike: bool) -> Assortativity:
    """`standing` is centred, for sources and targets apart unless a link's ends are `alike`.

    That takes out of the sum what the strengths already fix.
    """
    ends = standing[accounts]
    means = np.average(ends, axis=0, weights=weights)
    ends -= means.mean() if alike else means
    centred = np.zeros(len(standing))
    centred[accounts] = ends
    terms = weights * ends.prod(axis=1)
    # Where all strengths are equal, the terms are rounding error and must cost nothing.
    variance = _ASSORTATIVITY_SLACK * np.sum(terms**2) + 1e-12
    return Assortativity(centred, float(terms.sum()), float(1 / (2 * variance)))


def _additive_fit(accounts: Array, logs: Array, degrees: Array) -> tuple[Array, float]:
    """Least squares of each log weight on a level for each of its two accounts, and the noise."""
    levels, residuals = np.zeros(len(degrees)), logs
    for _ in range(40):
        levels += _sums(accounts, residuals, len(degrees)) / (2 * degrees)
        residuals = logs - levels[accounts[:, 0]] - levels[accounts[:, 1]]
    freedom = max(0, len(logs) - len(np.unique(accounts)))
    # The spread of all log weights counts as one more residual, so that an exact fit has noise.
    return levels, float((residuals @ residuals + logs.var() + 1e-12) / (freedom + 1))
