"""The closed-form nulls against their formulas and against other libraries."""

import bct
import igraph as ig
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import modmax as mm

import naive
from simulated import in_layout, planted, random_weights

KINDS = ("undirected", "directed", "bipartite")
CASES = [(kind, null) for kind in KINDS for null in ("newman-girvan", "uniform", "signed", "gomez")]
CASES += [("directed", "directed"), ("undirected", "directed"), ("bipartite", "barber")]


@pytest.mark.parametrize(("kind", "null"), CASES)
@given(
    seed=st.integers(0, 10**6),
    n=st.integers(3, 14),
    gamma=st.floats(0, 3),
    layout=st.sampled_from(["dense", "sparse"]),
)
def test_b_and_q_follow_the_formula(kind, null, seed, n, gamma, layout):
    signed = null in ("uniform", "signed", "gomez")
    weights = random_weights(kind, n, signed=signed, loops=True, seed=seed)
    b, normaliser = naive.modularity_matrix(weights, kind, null, gamma)
    net = in_layout(mm.Network(weights, kind=kind, correlation=False), layout)
    labels = np.random.default_rng(seed).integers(3, size=n)
    modules = mm.score(net, labels, null=null, gamma=gamma)
    assert modules.matrix.toarray() == pytest.approx(b, abs=1e-12)
    assert modules.q_raw == pytest.approx(naive.q_raw(b, labels), abs=1e-10)
    assert modules.q == pytest.approx(modules.q_raw / normaliser)
    assert modules.table()["q"].sum() == pytest.approx(modules.q, abs=1e-12)
    positive = np.maximum(naive.square(weights, kind), 0)
    assert modules.qr == pytest.approx(naive.q_raw(positive, labels) / positive.sum())


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("gamma", [1, 1.7])
def test_q_agrees_with_networkx_and_igraph(directed, gamma):
    rng = np.random.default_rng(1)
    graph = nx.gnp_random_graph(30, 0.2, seed=1, directed=directed)
    graph.add_edges_from([(3, 3), (7, 7)])
    nx.set_edge_attributes(graph, {edge: rng.uniform(1, 4) for edge in graph.edges}, "weight")
    labels = rng.integers(4, size=30)
    parts = [set(np.flatnonzero(labels == k)) for k in range(4)]
    other = ig.Graph.from_networkx(graph)
    by_igraph = other.modularity(labels, "weight", resolution=gamma)
    by_networkx = nx.community.modularity(graph, parts, resolution=gamma)
    assert mm.score(graph, labels, gamma=gamma).q == pytest.approx(by_networkx)
    assert mm.score(other, labels, gamma=gamma).q == pytest.approx(by_igraph)


@pytest.mark.parametrize(("null", "qtype"), [("signed", "sta"), ("gomez", "gja")])
def test_signed_q_agrees_with_bctpy(null, qtype):
    weights = random_weights("undirected", 25, signed=True)
    labels = np.arange(25) % 3
    theirs = bct.modularity_und_sign(weights, labels + 1, qtype)[1]
    assert mm.score(weights, labels, null=null).q == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("kind", "signed", "null"),
    [
        ("undirected", False, "newman-girvan"),
        ("directed", False, "directed"),
        ("bipartite", False, "barber"),
        ("undirected", True, "signed"),
    ],
)
def test_the_default_null_follows_the_network(kind, signed, null):
    net = mm.Network(random_weights(kind, 11, signed=signed), kind=kind)
    assert mm.modularity_matrix(net).null == null


def test_signed_without_negative_weights_is_newman_girvan():
    links, labels = planted([8, 8], 0.7, 0.1)
    assert mm.score(links, labels, null="signed").q == pytest.approx(mm.score(links, labels).q)


def test_uniform_takes_the_mean_weight_off_the_diagonal():
    weights = random_weights("undirected", 9, signed=True, loops=True)
    mean = weights[~np.eye(9, dtype=bool)].mean()
    for stored in (weights, sparse.csr_array(weights)):
        assert mm.modularity_matrix(stored, null="uniform").gamma == pytest.approx(mean)


def test_a_users_p_is_scaled_by_gamma_and_joined_by_name():
    weights, names = random_weights("undirected", 5), list("abcde")
    expected = np.random.default_rng(0).random((5, 5))
    shuffled = pd.DataFrame(expected, names, names).iloc[::-1, [2, 0, 1, 4, 3]]
    for given_p in (expected, sparse.csr_array(expected), expected.tolist(), shuffled):
        b = mm.modularity_matrix(mm.Network(weights, names=names), null=given_p, gamma=2)
        assert b.toarray() == pytest.approx(weights - 2 * expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"null": "newman-girvan"}, "negative"),
        ({"null": "barber"}, "bipartite"),
        ({"null": "unifrom"}, "Did you mean 'uniform'"),
        ({"null": np.ones((3, 3))}, "shape"),
        ({"gamma": "high"}, "gamma"),
        ({"gamma": np.nan}, "gamma"),
        ({"gamma": -1}, "gamma"),
        ({"effort": "hard"}, "effort"),
        ({"rng": -1}, "seed"),
        ({"coupling": mm.coupling.ordinal(1)}, "one network"),
    ],
)
def test_unsuitable_options_are_named(options, message):
    with pytest.raises(mm.InputError, match=message):
        mm.maximize(random_weights("undirected", 9, signed=True), **options)
