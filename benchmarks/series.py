"""Correlations, windows, correlation nulls and multilayer measures, against plain NumPy loops."""

import itertools

import numpy as np
from scipy.io import loadmat

import modmax as mm

from harness import DATA, Row, main, timed

DRAWS = 20


def noise(frames, n):
    rng = np.random.default_rng(0)
    return rng.normal(size=(frames, n)) + 0.5 * rng.normal(size=(frames, 1))


def gap(ours, theirs):
    return f"largest difference {np.abs(ours - theirs).max():.0e}"


def correlations():
    for frames, n in ((276, 68), (1200, 400)):
        series = noise(frames, n)
        ours, nets = timed(lambda _, series=series: mm.correlate(series), most=20)
        theirs, matrices = timed(lambda _, series=series: np.corrcoef(series.T), most=20)
        quality = gap(nets[0].weights + np.eye(n), matrices[0])
        yield Row("correlate", f"{n} nodes, {frames} frames", ours, "np.corrcoef", theirs, quality)


def windows():
    def loop(series):
        return np.array([np.corrcoef(series[t : t + 40].T) for t in range(len(series) - 39)])

    for count, n in ((237, 68), (200, 400)):
        series = noise(count + 39, n)
        ours, stacks = timed(lambda _, x=series: mm.windows(x, length=40, step=1), most=3)
        theirs, arrays = timed(lambda _, x=series: loop(x), most=3)
        quality = gap(stacks[0].weights + np.eye(n), arrays[0])
        yield Row("windows", f"{n} nodes, {count} windows", ours, "NumPy loop", theirs, quality)


def draws():
    def phase(series, rng):
        spectrum = np.fft.rfft(series, axis=0)
        turned = spectrum * np.exp(2j * np.pi * rng.random(spectrum.shape))
        return np.corrcoef(np.fft.irfft(turned, len(series), axis=0).T)

    def factor(series, rng):
        """The mean signal's share of each series, plus white noise."""
        signal = series.mean(axis=1, keepdims=True)
        shared = signal * (signal.T @ series) / (signal.T @ signal)
        return np.corrcoef((shared + rng.normal(size=series.shape) * (series - shared).std(0)).T)

    def summary(matrix):
        values = matrix[np.triu_indices(len(matrix), 1)]
        return f"r = {values.mean():.3f} ± {values.std():.3f}"

    for frames, n in ((276, 68), (1200, 400)):
        net = mm.correlate(series := noise(frames, n))
        bare = mm.Network(net.weights, n_samples=frames)
        for work, given, null, peer in (
            ("phase", net, "phase", phase),
            ("one-factor, series", net, "one-factor", factor),
            ("one-factor, n_samples", bare, "one-factor", factor),
        ):
            sample, rng = mm.nulls.named(null).sampler(given), np.random.default_rng(0)
            ours, links = timed(lambda s, f=sample: f(np.arange(DRAWS) + s * DRAWS), most=5)
            theirs, drawn = timed(lambda _, f=peer, x=series, rng=rng: f(x, rng), most=50)
            quality = f"{summary(links[0].array[0])} / {summary(drawn[0])}"
            size = f"{n} nodes, {frames} frames"
            yield Row(f"one draw: {work}", size, ours / DRAWS, "NumPy", theirs, quality)


def measures():
    series = loadmat(DATA / "brain/companion/fmri_ts_data_singlesubject.mat")["ts"]
    stack = mm.windows(series, length=40, step=1)
    runs = mm.ensemble(stack, coupling=mm.coupling.ordinal(0.5), runs=10, rng=0, jobs=1)
    pairs = list(itertools.combinations(range(len(stack)), 2))

    def flexibility(_):
        return np.mean([sum(r[s] != r[t] for s, t in pairs) for r in runs.labels], 0) / len(pairs)

    def allegiance(_):
        return np.mean([(run[:, :, None] == run[:, None]).mean(0) for run in runs.labels], 0)

    for work, own, peer in (
        (
            "flexibility, all pairs",
            lambda _: mm.flexibility(runs, pairs="all").iloc[:, 0],
            flexibility,
        ),
        ("allegiance", lambda _: mm.allegiance(runs), allegiance),
    ):
        (ours, tables), (theirs, arrays) = timed(own), timed(peer)
        size = f"68 nodes, {len(stack)} layers, 10 runs"
        yield Row(work, size, ours, "NumPy loop", theirs, gap(tables[0].to_numpy(), arrays[0]))


if __name__ == "__main__":
    main(correlations, windows, draws, measures)
