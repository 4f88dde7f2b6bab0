"""The search on coupled layers against igraph's Leiden on the flattened B, which is built first."""

import igraph as ig
import numpy as np
from scipy import sparse

import modmax as mm

from harness import DATA, Row, main, timed


def cases():
    series = [np.loadtxt(path) for path in sorted(DATA.glob("brain/abide/*.1D"))]
    cohort = [net for net in map(mm.correlate, series) if not net.missing.any()]
    yield "cohort, 45 × 200", mm.Stack(cohort), mm.coupling.categorical(0.05)
    yield "sliding, 39 × 200", mm.windows(series[0], length=30, step=3), mm.coupling.ordinal(1)


def against_leiden():
    for name, stack, coupling in cases():
        yield from rows(name, stack, {"null": "uniform", "gamma": 0.3, "coupling": coupling})


def rows(name, stack, model):
    matrix, n = mm.modularity_matrix(stack, **model), stack.n_nodes
    blocks = sparse.block_diag([matrix.observed(t) - matrix.expected(t) for t in range(len(stack))])
    flat = sparse.triu(blocks + sparse.kron(matrix.layer_weights, sparse.eye(n), "csr"), 1).tocoo()
    graph = ig.Graph(flat.shape[0], np.column_stack([flat.row, flat.col]).tolist())
    graph.es["weight"] = flat.data.tolist()
    their_time, found = timed(
        lambda _: graph.community_leiden("CPM", "weight", 0, n_iterations=-1), 60, 5, warm=False
    )
    theirs = np.mean([matrix.q_raw(np.array(each.membership)) for each in found])
    for effort in ("quick", "standard"):
        time, ours = timed(
            lambda seed, effort=effort: mm.maximize(stack, effort=effort, rng=seed, **model).q_raw,
            2,
        )
        quality = f"{np.mean(ours):.0f} / {theirs:.0f}"
        yield Row(effort, name, time, "Leiden to convergence", their_time, quality)


if __name__ == "__main__":
    main(against_leiden)
