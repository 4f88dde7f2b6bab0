"""Simulated networks and series with known modules."""

import numpy as np


def planted(sizes, inside, outside, seed=0, directed=False):
    """A binary network with these link probabilities, and its modules."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    chance = np.where(labels[:, None] == labels, inside, outside)
    links = (np.random.default_rng(seed).random(chance.shape) < chance).astype(float)
    np.fill_diagonal(links, 0)
    return links if directed else np.triu(links) + np.triu(links).T, labels


def planted_web(rows, columns, modules, inside, outside, seed=0):
    """A binary bipartite network, and the modules of its rows and then its columns."""
    first, second = np.arange(rows) % modules, np.arange(columns) % modules
    chance = np.where(first[:, None] == second, inside, outside)
    links = np.random.default_rng(seed).random(chance.shape) < chance
    return links.astype(float), np.concatenate([first, second])


def series(labels, length=200, strength=0.7, global_signal=0.0, seed=0):
    """Time × nodes: noise, a signal for each module, and one for all."""
    rng = np.random.default_rng(seed)
    signals = rng.normal(size=(length, np.max(labels) + 1))[:, labels]
    noise = rng.normal(size=(length, len(labels)))
    return noise + strength * signals + global_signal * rng.normal(size=(length, 1))


def same_partition(first, second):
    first, second = np.ravel(first), np.ravel(second)
    return np.array_equal(first[:, None] == first, second[:, None] == second)


def random_weights(kind, n, density=0.5, signed=False, loops=False, seed=0):
    """Weights of any kind with at least one positive link; a bipartite network has n nodes."""
    rng = np.random.default_rng(seed)
    shape = (n // 2, n - n // 2) if kind == "bipartite" else (n, n)
    weights = rng.integers(1, 6, shape) * (rng.random(shape) < density) * 1.0
    if signed:
        weights *= rng.choice([1, 1, -1], shape)
    weights[0, -1] = 2
    if kind != "bipartite" and not loops:
        np.fill_diagonal(weights, 0)
    return np.triu(weights) + np.triu(weights, 1).T if kind == "undirected" else weights


def in_layout(net, layout):
    """The network with its search forced onto the "dense" or the "sparse" form of B."""
    forced = net.replace()
    vars(forced)["links"] = getattr(net.links, f"as_{layout}")()
    return forced


def noisy_cohort(n_subjects, n_nodes, raised=0, size=2.0, seed=0):
    """Symmetric unit noise. In the first `raised` subjects, links among nodes 0-4 gain `size`."""
    weights = np.random.default_rng(seed).normal(size=(n_subjects, n_nodes, n_nodes))
    weights[:raised, :5, :5] += size
    return np.triu(weights, 1) + np.triu(weights, 1).transpose(0, 2, 1)
