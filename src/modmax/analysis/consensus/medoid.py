"""The run that is most like the others."""

from typing import Literal, get_args

import numpy as np

from modmax._types import Array
from modmax.analysis.consensus.votes import Votes
from modmax.errors import check_choice
from modmax.measures.agreement import Pairs, adjusted_rand, z_rand

RandIndex = Literal["ari", "zrand"]

_CHEAP = 2e8  # labels to read; within this, every partition is compared with every other
_FIRST_JURY = 8


def medoid_of(votes: Votes, measure: RandIndex) -> int:
    """The distinct partition with the highest mean similarity to the other runs.

    Where comparing all with all is dear, the candidates face a sample of the runs, the better
    half go on to a sample twice as large, and the last ones face every run.
    """
    check_choice("measure", measure, get_args(RandIndex))
    candidates = np.arange(len(votes.labels))
    runs = np.random.default_rng(0).permutation(votes.partition_of)
    size = max(_FIRST_JURY, int(_CHEAP / votes.labels.size))
    while size < len(votes.labels):
        means = _mean_similarity(votes, candidates, runs[:size], measure)
        candidates = candidates[np.argsort(-means, kind="stable")[: -(-len(means) // 2)]]
        size *= 2
    return int(candidates[_mean_similarity(votes, candidates, runs, measure).argmax()])


def _mean_similarity(votes: Votes, candidates: Array, jury: Array, measure: RandIndex) -> Array:
    index = adjusted_rand if measure == "ari" else z_rand
    judges, counts = np.unique(jury, return_counts=True)
    n, together, unevenness = votes.pairs
    theirs, means = Pairs(n, together[judges], unevenness[judges]), []
    for each in candidates:
        shared = votes.shared_pairs(votes.labels[each], judges)
        others = counts - (judges == each)  # a run is no judge of itself
        values = index(shared, Pairs(n, together[each], unevenness[each]), theirs)
        means.append(np.sum(others * values) / max(others.sum(), 1))
    return np.array(means)
