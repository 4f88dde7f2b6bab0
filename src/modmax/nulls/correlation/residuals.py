"""Noise like what is left of the series without their global signal, but free of modules.

Each function takes the residuals as unit columns, prepares once, and returns a function that draws
others of that shape. Residuals of a signal that was estimated from the nodes themselves cancel
along one `axis`, and so do the draws.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from modmax._types import Array
from modmax.network.series import normalize
from modmax.network.surrogates import Spectrum
from modmax.nulls.correlation.base import pairs

Noise: TypeAlias = Callable[[np.random.Generator], Array]

# The strongest trace of a regressed signal that is allowed for, in units of a node's noise.
_LEFTOVER = 1.5


def rephased(residuals: Array, axis: Array) -> Noise:
    """Each node's residual with its own random phases, under the loudness that all share."""
    loudness = _shared_loudness(residuals)
    spectrum = Spectrum.of(normalize(residuals / loudness))

    def draw(rng: np.random.Generator) -> Array:
        noise = spectrum.surrogate(rng, together=False)
        noise *= loudness
        return _cancelling(noise, axis)

    return draw


def rotated(residuals: Array, axis: Array, n_frames: int, autocorrelation: float) -> Noise:
    """The eigenvalues of the residual correlations, on random eigenvectors.

    Slow noise spreads the eigenvalues as modules do, by an amount that the number of frames does
    not tell. But only modules make the eigenvectors differ from random ones.
    """
    n, rng = residuals.shape[1], np.random.default_rng(0)
    varied = _cancelling(residuals * rng.permutation(_lengths_of_noise(residuals)), axis)
    values, courses = np.linalg.eigh(varied @ varied.T)
    values, courses = values[1 - n :].clip(0), courses[:, 1 - n :]
    capped = np.minimum(values, _largest_of_noise(n, n_frames, autocorrelation))
    modes = courses * np.sqrt(capped + (values - capped).mean())
    # Shuffling and flipping between two fixed random bases spares each draw a QR decomposition.
    inner = modes @ _basis(rng.standard_normal((n - 1, len(values))))
    outer = _basis(np.column_stack([axis, rng.standard_normal((n, n - 1))]))[1:]

    def draw(rng: np.random.Generator) -> Array:
        return np.asarray(inner * _signs(rng, n - 1) @ outer[rng.permutation(n - 1)])

    return draw


def with_leftover(noise: Noise, residuals: Array, axis: Array) -> Noise:
    """One more row, for what regression leaves of a global signal with uneven loadings.

    That is a weak factor that sets strongly loaded nodes against the others. It is drawn in its
    most modular form, two even halves, and as strong as the largest eigenvalue allows.
    """
    n = residuals.shape[1]
    of_noise = 1 + n * _mean_square(residuals)
    strength = np.clip(np.linalg.eigvalsh(residuals.T @ residuals)[-1] - of_noise, 0, _LEFTOVER)

    def draw(rng: np.random.Generator) -> Array:
        pattern = _signs(rng, n) * np.sqrt(strength / n)
        return np.vstack([noise(rng), _cancelling(pattern[None], axis)])

    return draw


def _cancelling(rows: Array, axis: Array) -> Array:
    rows -= np.outer(rows @ axis, axis)
    return rows


def _mean_square(residuals: Array) -> float:
    """Of the correlations; for noise, 1 over the effective number of frames."""
    return float(np.mean(pairs(residuals.T @ residuals) ** 2))


def _shared_loudness(residuals: Array) -> Array:
    """The s.d. of each frame, as a column. Bursts, as from head motion, make r less certain."""
    power = np.mean(residuals**2, axis=1, keepdims=True) * len(residuals)
    by_chance = 2 / residuals.shape[1]
    real = np.sqrt(1 - by_chance / max(power.var(), by_chance))
    return np.asarray(np.sqrt(np.maximum(1 + real * (power - 1), 1e-12)))


def _lengths_of_noise(residuals: Array) -> Array:
    """Lengths as varied as those of the series before they were standardised.

    Rotation brings that variation back and scaling removes it again, so the eigenvalues of the
    correlations themselves would make every draw a little too quiet.
    """
    from scipy.special import gammaincinv

    n, frames = residuals.shape[1], 1 / max(_mean_square(residuals), 1e-6)
    variances = gammaincinv(frames / 2, (np.arange(n) + 0.5) / n)  # quantiles of χ²
    return np.asarray(np.sqrt(variances / variances.mean()))


def _largest_of_noise(n_nodes: int, n_frames: int, autocorrelation: float) -> float:
    """The edge of the eigenvalues of independent AR(1) series (Silverstein and Choi 1995)."""
    count = min(n_frames, 4096)  # frequencies, each of which stands for n_frames / count
    angles = np.pi * (np.arange(count) + 0.5) / count
    power = 1 / (1 + autocorrelation**2 - 2 * autocorrelation * np.cos(angles))
    power /= power.sum()
    ratio = n_nodes * count / n_frames
    trials = np.geomspace(1e-3, 0.999, 200)[:, None] / (ratio * power.max())
    return float(np.min(1 / trials[:, 0] + np.sum(power / (1 - trials * ratio * power), axis=1)))


def _basis(columns: Array) -> Array:
    """Orthonormal rows that span the columns in their order."""
    return np.ascontiguousarray(np.linalg.qr(columns)[0].T)


def _signs(rng: np.random.Generator, count: int) -> Array:
    return np.copysign(1.0, rng.random(count) - 0.5)
