"""Simulated annealing of a drawn network onto given strengths.

Link k always carries `weights[k]`, and links are in order of falling weight. A move exchanges one
end of two links, or both ends, which exchanges their weights. Either keeps the degrees. The cost is
Σ (strength − target)² / target.

Exchanging weights alone is not enough: a heavy link needs two strong nodes, and the rewired
network may not join them.
"""

from typing import NamedTuple

import numpy as np

from modmax._jit import inline, inner, kernel
from modmax._random import below, bits
from modmax._types import Array
from modmax.nulls.rewiring.occupied import ONE, Occupied, record_links, try_swap

# Quantiles of the exponential distribution: a move may cost the temperature times one of them.
_ALLOWANCES = -np.log((np.arange(256) + 0.5) / 256)


class Goal(NamedTuple):
    """What the links of one sign are annealed towards."""

    start: int  # the first of those links
    weights: Array
    strengths: Array  # by node; in a directed network out-strengths, then in-strengths
    prices: Array  # 1 / strengths
    incoming: np.uint64  # where the in-strengths begin, or 0
    temperatures: Array
    moves: int  # at each temperature
    rewiring: int  # how many moves in 256 exchange one end


@kernel
def anneal(drawn: Array, goal: Goal, record: Occupied, seeds: Array) -> None:
    """Change `drawn`, which is draws × stubs, in place."""
    state, excess = np.empty(1, np.uint64), np.empty(len(goal.strengths))
    for draw in range(len(seeds)):
        state[0], ends = seeds[draw], drawn[draw]
        record_links(record, ends)
        for account in range(len(excess)):
            excess[account] = -goal.strengths[account]
        for k in range(2 * len(goal.weights)):
            excess[_account(goal, ends, np.uint64(2 * goal.start + k))] += goal.weights[k // 2]
        for temperature in goal.temperatures:
            _stage(state, ends, goal, record, excess, temperature)


@inner
def _stage(
    state: Array, ends: Array, goal: Goal, record: Occupied, excess: Array, temperature: float
) -> None:
    count, scales = len(goal.weights), 1
    while count >> scales > 1:
        scales += 1
    for _ in range(goal.moves):
        word = np.int64(bits(state) >> ONE)
        # The few heavy links decide the most, and links of like weight make the fine corrections.
        heavy = below(state, count >> ((word & 255) * scales >> 8) * (word >> 8 & 1))
        light = heavy + 1 + below(state, count >> ((word >> 16 & 255) * scales >> 8))
        light -= count * (light >= count)
        shift = goal.weights[np.uint64(heavy)] - goal.weights[np.uint64(light)]
        side = word >> 9 & 1
        first = np.uint64(2 * (goal.start + heavy) + side)
        second = np.uint64(2 * (goal.start + light) + (side if record.oriented else word >> 10 & 1))
        allowed = temperature * _ALLOWANCES[word >> 24 & 255]
        loser, winner = _account(goal, ends, first), _account(goal, ends, second)
        cost = _cost(goal, excess, loser, winner, shift)
        if word >> 32 & 255 < goal.rewiring:
            if cost <= allowed and try_swap(record, ends, first, second):
                _transfer(excess, loser, winner, shift)
            continue
        far_loser, far_winner = (
            _account(goal, ends, first ^ ONE),
            _account(goal, ends, second ^ ONE),
        )
        if loser == far_winner or winner == far_loser:  # the costs would not add up
            continue
        if cost + _cost(goal, excess, far_loser, far_winner, shift) <= allowed:
            ends[first], ends[second] = ends[second], ends[first]
            ends[first ^ ONE], ends[second ^ ONE] = ends[second ^ ONE], ends[first ^ ONE]
            _transfer(excess, loser, winner, shift)
            _transfer(excess, far_loser, far_winner, shift)


@inline
def _account(goal: Goal, ends: Array, stub: np.uint64) -> np.uint64:
    """The strength that this end of a link adds to."""
    return np.uint64(ends[stub] + (stub & ONE) * goal.incoming)


@inline
def _cost(goal: Goal, excess: Array, loser: np.uint64, winner: np.uint64, shift: float) -> float:
    lost = (shift - 2 * excess[loser]) * goal.prices[loser]
    won = (shift + 2 * excess[winner]) * goal.prices[winner]
    return float(shift * (lost + won) * (loser != winner))


@inline
def _transfer(excess: Array, loser: np.uint64, winner: np.uint64, shift: float) -> None:
    excess[loser] -= shift
    excess[winner] += shift
