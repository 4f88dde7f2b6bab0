"""Series with the power spectra of given ones, and random phases."""

from dataclasses import dataclass

import numpy as np

from modmax._types import Array
from modmax.network.pearson import unit_columns


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The Fourier transform of a series, frequencies × nodes."""

    coefficients: Array
    n_frames: int

    @classmethod
    def of(cls, series: Array) -> "Spectrum":
        return cls(np.fft.rfft(series, axis=0), len(series))

    def surrogate(self, rng: np.random.Generator, *, together: bool) -> Array:
        """Time × nodes, with each node's mean and power spectrum.

        With `together`, every node gets the same turn of phase at a frequency, which keeps their
        correlations at every lag. Otherwise the nodes become independent.
        """
        frequencies, n = self.coefficients.shape
        # Single precision has vectorised sines, which are ten times as fast.
        angles = rng.random((frequencies, 1 if together else n), np.float32) * (2 * np.pi)
        turns = np.empty(angles.shape, np.complex128)
        turns.real, turns.imag = np.cos(angles), np.sin(angles)
        turns[0] = 1
        if self.n_frames % 2 == 0:  # the highest frequency is real, and can only change its sign
            turns[-1] = np.copysign(1.0, turns[-1].real)
        return np.fft.irfft(self.coefficients * turns, self.n_frames, axis=0)


@dataclass(frozen=True, eq=False)
class Stationary:
    """Series with the spectra and correlations of a given one, which never change over time.

    Frames that are loud in all nodes, as from head motion, stay as loud: they dominate their
    windows and so make correlations flicker, but are no change in how nodes are related.
    """

    spectrum: Spectrum
    loudness: Array

    @classmethod
    def like(cls, series: Array) -> "Stationary":
        units = unit_columns(series)
        varying = units[:, units.any(axis=0)]
        loudness = shared_loudness(varying, np.mean((varying.T @ varying) ** 2))
        return cls(Spectrum.of(units / loudness), loudness)

    def draw(self, rng: np.random.Generator) -> Array:
        return np.asarray(self.spectrum.surrogate(rng, together=True) * self.loudness)


def shared_loudness(units: Array, overlap: float) -> Array:
    """The s.d. of each frame as a column, less the variation that steady noise would show.

    `overlap` is the mean squared correlation of the unit columns, each with itself included.
    """
    power = np.mean(units**2, axis=1, keepdims=True) * len(units)
    real = np.sqrt(1 - 2 * overlap / max(power.var(), 2 * overlap))
    return np.asarray(np.sqrt(np.maximum(1 + real * (power - 1), 1e-12)))
