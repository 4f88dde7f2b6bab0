"""How links vary together from subject to subject, which tells how far chance can move a module."""

from dataclasses import dataclass

import numpy as np

from modmax._types import Array
from modmax.analysis.contrast.links import LinkModel

_COMPARED = 256  # this many subjects tell the correlation between links as well as all would
_PLAUSIBLE = 2.0  # standard deviations of the mean t
# How far a module's own variance counts. Alone it is too noisy, and grows with the effect.
_OWN_SHARE = 0.25


@dataclass(frozen=True)
class Noise:
    """Estimated without the group labels, so it is the same for every resample.

    A profile is a link's residuals at unit length, less the mean profile. The squared length of a
    sum of profiles is the variance of that sum of t, less its background.
    """

    profiles: Array  # links × subjects
    correlation: float  # between two profiles
    largest_background: float

    @classmethod
    def of(cls, model: LinkModel) -> "Noise":
        some = slice(None, None, -(-model.residuals.shape[1] // _COMPARED))
        blocks = model.residuals[:, some].transpose(0, 2, 1).copy()
        profiles = blocks.reshape(-1, blocks.shape[2])[: len(model.means) - 1]
        lengths = np.sqrt(np.einsum("ij,ij->i", profiles, profiles))[:, None]
        profiles /= np.where(lengths > 0, lengths, 1)
        shared = profiles.mean(axis=0, dtype=float).astype(np.float32)
        profiles -= shared
        correlation = _correlation(profiles, model.design.nuisance[some])
        return cls(profiles, correlation, _PLAUSIBLE * float(np.linalg.norm(shared)))

    def background(self, t: Array) -> Array:
        """Resamples × directions: what subjects' global signals may have added to every ±t.

        As a median, it does not let a strong module hide a weak one. It is never negative, so a
        change in one direction cannot make a module in the other. And it is capped, so a clear
        change of all links does not pass for a change of a few.
        """
        median = np.median(t, axis=1)
        return np.column_stack([median, -median]).clip(0, self.largest_background)

    def spread(self, counts: Array, variances: Array, own_share: float = _OWN_SHARE) -> Array:
        """The s.d. of each module's sum of t, from its number of links and its own variance.

        With √links alone, the systems whose links rise and fall together would set the bar for all
        other modules.
        """
        typical = counts * (1 + (counts - 1) * self.correlation)
        blended = (1 - own_share) * typical + own_share * variances
        return np.asarray(np.sqrt(np.maximum(blended, 1)))


def _correlation(profiles: Array, nuisance: Array) -> float:
    """The root mean square correlation of two profiles, less what sampling adds to it.

    Its square is also that of the cosine between two subjects, and they are far fewer.
    """
    products = profiles.T @ profiles
    if not products.trace():
        return 0.0
    independent = np.eye(len(nuisance)) - nuisance @ nuisance.T
    excess = products / products.trace() - independent / independent.trace()
    between = len(excess) * excess[np.triu_indices(len(excess), 1)]
    return float(np.sqrt(np.clip(np.mean(between**2) - 1 / len(profiles), 0, 1)))
