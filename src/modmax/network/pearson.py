"""Pearson's correlation as the inner product of unit columns, for one matrix or a batch."""

import numpy as np

from modmax._types import Array

BELOW_ONE = 1 - 1e-12  # a correlation above this is 1, but for rounding


def unit_columns(samples: Array, taper: Array | None = None) -> Array:
    """Columns of … × time × nodes, centred and of length 1. A constant one becomes 0."""
    weights = np.full(samples.shape[-2], 1 / samples.shape[-2]) if taper is None else taper
    # Less its heaviest frame, a constant column is exactly 0 and a large offset costs no digits.
    units: Array = np.subtract(samples, samples[..., [weights.argmax()], :], order="C")
    units -= (weights @ units)[..., None, :]
    if taper is not None:
        units *= np.sqrt(taper)[:, None]
    return normalize(units)


def normalize(columns: Array) -> Array:
    """Scale the columns of … × time × nodes to length 1, in place. A zero column stays so."""
    lengths = np.sqrt(np.einsum("...ti,...ti->...i", columns, columns))
    columns *= 1 / np.where(lengths > 0, lengths, np.inf)[..., None, :]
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
