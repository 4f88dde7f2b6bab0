"""Pearson's correlation as the inner product of unit columns, for one matrix or a batch."""

import numpy as np

from modmax._types import Array

BELOW_ONE = 1 - 1e-12  # a correlation above this is 1, but for rounding
_FLAT = 1e-12  # a series whose s.d. is below this share of its mean varies only by rounding


def unit_columns(samples: Array) -> Array:
    """Columns of … × time × nodes, centred and of length 1. A constant one becomes 0."""
    return normalize(*_centred(samples, None))


def correlate_into(out: Array, samples: Array, taper: Array | None, fisher: bool) -> Array:
    """Correlate the columns of … × time × nodes. Returns which of them are constant."""
    centred, floors = _centred(samples, taper)
    # Whichever is smaller gets scaled: the series, or their products.
    if centred.shape[-2] <= centred.shape[-1]:
        scales = _scales(_squares(centred), floors)
        centred *= scales[..., None, :]
        np.matmul(centred.mT, centred, out=out)
    else:
        np.matmul(centred.mT, centred, out=out)
        scales = _scales(out.diagonal(0, -2, -1), floors)
        out *= scales[..., None] * scales[..., None, :]
    as_weights(out, fisher)
    return np.asarray(scales == 0)


def normalize(columns: Array, floors: Array | float = 0.0) -> Array:
    """Scale the columns of … × time × nodes to length 1, in place; to 0 if not above `floors`."""
    columns *= _scales(_squares(columns), floors)[..., None, :]
    return columns


def cosines(units: Array, fisher: bool, out: Array | None = None) -> Array:
    """The correlations of unit columns, with a zero diagonal."""
    return as_weights(np.matmul(units.mT, units, out=out), fisher)


def as_weights(correlations: Array, fisher: bool) -> Array:
    """Correlation matrices as a network holds them, in place: no diagonal, and on its scale."""
    np.einsum("...ii->...i", correlations)[...] = 0
    bound = BELOW_ONE if fisher else 1.0
    np.clip(correlations, -bound, bound, out=correlations)
    return np.arctanh(correlations, out=correlations) if fisher else correlations


def _centred(samples: Array, taper: Array | None) -> tuple[Array, Array]:
    """Weighted columns with mean 0, and the length up to which each counts as constant."""
    frames = samples.shape[-2]
    means = (np.full(frames, 1 / frames) if taper is None else taper) @ samples
    centred: Array = np.subtract(samples, means[..., None, :], order="C")
    if taper is not None:
        centred *= np.sqrt(frames * taper)[:, None]
    return centred, _FLAT * np.sqrt(frames) * np.abs(means)


def _squares(columns: Array) -> Array:
    return np.asarray(np.einsum("...ti,...ti->...i", columns, columns))


def _scales(squares: Array, floors: Array | float) -> Array:
    lengths = np.sqrt(squares)
    return np.asarray(1 / np.where(lengths > floors, lengths, np.inf))
