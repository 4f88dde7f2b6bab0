"""Recognise a correlation matrix, and the forms that its diagonal takes."""

from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from modmax._types import Array
from modmax.errors import InputError, check_choice

Correlation: TypeAlias = Literal["pearson", "fisher", False]

_SAMPLE = 64  # this many nodes tell a correlation matrix as well as all would
_ROUNDING = 1e-3
_CLIPPED = np.arctanh(0.99) - _ROUNDING  # the lowest bound in common use before Fisher's z


def diagnose(
    matrix: Any, missing: Array, largest: float, declared: Correlation | None
) -> tuple[Correlation, bool]:
    """The kind of correlation in a symmetric matrix, and whether its diagonal is to be ignored."""
    if declared:
        check_choice("correlation", declared, ("pearson", "fisher"))
        if declared == "pearson" and largest > 1 + _ROUNDING:
            raise InputError(
                f"Pearson correlations lie in [-1, 1], but a weight has size {largest:.3g}. "
                'For Fisher\'s z, set correlation to "fisher".'
            )
        return declared, True
    present = np.flatnonzero(~missing)
    diagonal = matrix.diagonal()[present]
    blank = np.isnan(diagonal)
    if declared is False or largest == 0:
        return False, bool(blank.all())

    nodes = present[:: -(-len(present) // _SAMPLE)]
    sample = matrix[nodes][:, nodes] if sparse.issparse(matrix) else matrix[np.ix_(nodes, nodes)]
    sample = (sample.toarray() if sparse.issparse(sample) else sample).astype(np.float64)
    np.fill_diagonal(sample, 0)
    values = sample[sample != 0]
    full = len(values) >= 0.9 * len(nodes) * (len(nodes) - 1)
    fractional = bool(np.any(values != np.round(values))) or largest != round(largest)
    bounded = largest <= 1 + _ROUNDING
    known = diagonal[~blank & (diagonal != 0)]

    scale: Correlation
    if len(known) and _is_z_of_one(known, largest, fractional, len(known) == np.sum(~blank)):
        scale = "fisher"
    elif len(known) == np.sum(~blank) > 0 and np.abs(known - 1).max() <= _ROUNDING:
        if not fractional or not (bounded or _is_definite(np.tanh(sample))):
            return False, False
        scale = "pearson" if bounded else "fisher"
    elif len(known) or not (full and fractional and _is_strong(values) and len(nodes) > 3):
        return False, bool(blank.any() and not len(known))
    elif bounded and _is_definite(sample):
        scale = "pearson"
    elif largest < 4 and _is_definite(np.tanh(sample)):
        scale = "fisher"
    else:
        return False, bool(blank.any())
    # A thresholded matrix has a correlation's diagonal, but no series could give it.
    return scale if full or _is_definite(np.tanh(sample)) else False, True


def _is_z_of_one(known: Array, largest: float, fractional: bool, complete: bool) -> bool:
    """Fisher's z of 1 is infinite, near 18 (8 in float32) after rounding, or a clipped value."""
    finite = known[np.isfinite(known)]
    if (known < _CLIPPED).any() or (finite > 20).any():
        return False
    if len(finite) < len(known):
        return True
    rounded = finite > 7
    regular = rounded.all() or np.ptp(finite[~rounded]) <= _ROUNDING
    plausible = fractional and largest < 4 and largest <= finite.min()
    return bool(plausible and regular and (complete or finite.min() > 17))


def _is_strong(values: Array) -> bool:
    """Tiny positive weights pass any test of definiteness, but are no correlations."""
    return bool(values.min() < 0 or np.median(values) > 0.05)


def _is_definite(sample: Array) -> bool:
    """Whether a unit diagonal makes this positive semi-definite, within rounding."""
    try:
        np.linalg.cholesky(sample + 1.02 * np.eye(len(sample)))
    except np.linalg.LinAlgError:
        return False
    return True
