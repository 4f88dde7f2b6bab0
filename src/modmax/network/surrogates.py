"""Series with the power spectra of given ones, and random phases."""

from dataclasses import dataclass

import numpy as np

from modmax._types import Array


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
