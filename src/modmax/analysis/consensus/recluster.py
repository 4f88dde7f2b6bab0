"""Modules of co-assignment, found again and again until all runs agree."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from modmax import search
from modmax._parallel import spawn
from modmax._types import Array, Effort
from modmax.analysis.consensus.table import Blocs
from modmax.analysis.consensus.votes import Votes, distinct_rows
from modmax.matrix.forms import search_form
from modmax.network import DenseLinks, Links
from modmax.network.links import links_of
from modmax.nulls.terms import Terms

Method = Literal["adaptive", "permutation"]

# Gives a partition of the atoms for each seed.
Round = Callable[[Votes, Array], Array]

MOST_ROUNDS = 20
MOST_DENSE_ATOMS = 2000
_RUNS = 16  # per round
_STARTS = 4  # runs whose modules are cut against each other, where atoms are too many
_EXTRA_GROUPS = 400
_CLEARLY = 0.01  # in adjusted Rand


def consensus_of(votes: Votes, method: Method | float, seed: int) -> tuple[Array, bool]:
    """A partition of the atoms, and whether all runs came to it. A number is a threshold."""
    if not isinstance(method, str):
        return _until_agreed(votes, partial(_thresholded, method), seed)
    usual = _until_agreed(votes, _above_chance, seed)
    if method == "permutation" or votes.agreement_with(usual[0]) >= 1 - _CLEARLY:
        return usual
    stricter = _until_agreed(votes, _above_agreement, seed)
    gain = votes.agreement_with(stricter[0]) - votes.agreement_with(usual[0])
    return stricter if gain > _CLEARLY else usual


def split_at(level: float, votes: Votes, seed: int) -> Array:
    """The consensus on which atoms belong apart, when co-assignment below `level` says so."""
    found = Votes.of(_above(level, votes, spawn(seed, _RUNS)), votes.sizes)
    return np.asarray(_until_agreed(found, _above_agreement, seed)[0][found.atom_of])


def _until_agreed(votes: Votes, recluster: Round, seed: int) -> tuple[Array, bool]:
    """Where the runs never agree, the commonest of their last partitions stands."""
    atom_of = np.arange(votes.n_atoms)
    for number in range(MOST_ROUNDS):
        if votes.unanimous:
            break
        votes = Votes.of(recluster(votes, spawn(seed, _RUNS, stream=1 + number)), votes.sizes)
        atom_of = votes.atom_of[atom_of]
    return votes.labels[votes.counts.argmax()][atom_of], votes.unanimous


def _above_chance(votes: Votes, seeds: Array) -> Array:
    return _above(votes.chance, votes, seeds)


def _above_agreement(votes: Votes, seeds: Array) -> Array:
    """Look for a partition that is more like the runs than they are like each other.

    Among many modules chance is near 0, and two that a few runs merge are merged. But the adjusted
    Rand index with the runs is a ratio, and it exceeds λ where co-assignment less
    chance + λ (½ − chance), summed inside modules, exceeds a constant.
    """
    return _above(votes.chance + max(votes.agreement, 0) * (0.5 - votes.chance), votes, seeds)


def _above(level: float, votes: Votes, seeds: Array) -> Array:
    """Maximise co-assignment less `level`."""
    sizes = votes.sizes
    if votes.n_atoms <= MOST_DENSE_ATOMS:
        summed = votes.coassignment * np.outer(sizes, sizes)
        return _search(DenseLinks(summed[None], symmetric=True), sizes, level, seeds)
    blocs = Blocs(votes)
    starts = votes.labels[np.argsort(-votes.counts, kind="stable")[:_STARTS]]
    groups = _groups(Votes.of(np.array([blocs.settled(each, level) for each in starts]), sizes))
    summed = links_of([blocs.between(groups)], symmetric=True)
    found = _search(summed, np.bincount(groups, sizes), level, seeds[:_STARTS])
    firsts, which = distinct_rows(found)
    return np.array([blocs.settled(each[groups], level) for each in found[firsts]])[which]


def _thresholded(threshold: float, votes: Votes, seeds: Array) -> Array:
    """Maximise Newman–Girvan modularity on the co-assignments that reach `threshold`."""
    shares, sizes = votes.coassignment, votes.sizes
    kept = np.where(shares >= threshold, shares, 0) * np.outer(sizes, sizes)
    strengths = kept.sum(axis=1) - sizes  # a node is no partner of its own
    scale = 1 / max(strengths.sum(), 1e-300)
    return _search(DenseLinks(kept[None], symmetric=True), strengths, scale, seeds)


def _search(links: Links, masses: Array, scale: float, seeds: Array) -> Array:
    """Partitions of B = links − scale · masses · massesᵀ."""
    factor = masses[None, :, None]
    problem = search_form(Terms(links, factor, factor, np.ones(1)), np.array([scale]))
    effort: Effort = "quick" if isinstance(problem, search.DenseProblem) else "standard"
    return search.search_layers(problem, search.plan_for(problem, effort), seeds)


def _groups(cells: Votes) -> Array:
    """The largest cells into which some partitions cut each other, as a group for each column.

    A lesser cell goes with the largest one of its module in the first partition.
    """
    order = np.argsort(-cells.sizes, kind="stable")
    modules = cells.labels[0]
    largest = order[np.unique(modules[order], return_index=True)[1]]
    groups = largest[modules]
    extra = order[groups[order] != order][: max(_EXTRA_GROUPS, len(largest))]
    groups[extra] = extra
    return np.unique(groups, return_inverse=True)[1][cells.atom_of].astype(np.int32)
