"""The compiled way from links to a network, against SciPy and against the way of short lists."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import modmax as mm
from modmax.network.edges import Edges, numbering, summing
from modmax.readers import files, large

from named_links import links_of


@pytest.fixture
def all_long(monkeypatch):
    """From the call on, a few thousand links count as many, and come in many pieces."""

    def shrink():
        for module, name, value in [
            (numbering, "MANY", 1),
            (numbering, "_PIECE", 700),
            (summing, "MANY", 1),
            (summing, "_BUCKET", 100),
            (large, "LARGE", 1),
            (large, "_PIECE", 3000),
            (files, "_MAPPED", 1),
        ]:
            monkeypatch.setattr(module, name, value)

    return shrink


@given(
    st.sampled_from([1, 2, 30, 5000, 100_000]),
    st.sampled_from([1, 50, 10_000]),
    st.sampled_from(["shuffled", "sorted", "by source", "star"]),
    st.booleans(),
    st.booleans(),
)
def test_both_ways_of_adding_up_agree_with_scipy(n_nodes, n_links, order, weighted, mirror):
    rng, shape = np.random.default_rng(n_links), (n_nodes, n_nodes)
    ends = rng.integers(n_nodes, size=(n_links, 2), dtype=np.int32)
    if order == "star":
        ends[:, 0] = n_nodes - 1
    elif order != "shuffled":
        ends = ends[np.lexsort(ends.T[::-1] if order == "sorted" else ends.T[:1])]
    weights = rng.integers(-1, 4, n_links) / 2 if weighted else np.ones(n_links)
    edges = Edges(*ends.T, weights if weighted else None, range(n_nodes))
    arcs = sparse.csr_array((weights, tuple(ends.T)), shape=shape)
    expected = arcs + arcs.T if mirror else arcs.copy()
    expected.eliminate_zeros()
    tallies = []
    for add_up in (summing._at_once, summing._in_buckets):
        data, indices, lengths, tally = add_up(edges, shape, mirror, 1.0)
        np.testing.assert_array_equal(data, expected.data)
        np.testing.assert_array_equal(indices, expected.indices)
        np.testing.assert_array_equal(lengths, np.diff(expected.indptr))
        tallies.append(tally)
    assert tallies[0] == tallies[1]
    assert tally[:3] == (arcs.nnz, np.sum(weights == 0), np.count_nonzero(expected.diagonal()))


@pytest.mark.parametrize("header", ["source,target,w", "plant,bee,w", "u,v"])
@pytest.mark.parametrize("listed", ["one way", "both ways", "any way"])
@pytest.mark.parametrize(
    "name", [str, lambda k: 3 * k + 1, lambda k: k - 5, lambda k: 10**11 + k, "n{}".format]
)
def test_a_list_reads_the_same_in_pieces(write, all_long, header, listed, name):
    rng = np.random.default_rng(0)
    rows = rng.integers(300, size=(1800, 3)).tolist()
    if listed == "one way":
        rows = [[*sorted(row[:2]), row[2]] for row in rows]
    if listed == "both ways":
        rows += [[b, a, weight] for a, b, weight in rows]
    lines = ([name(a), name(b), w / 4][: header.count(",") + 1] for a, b, w in rows)
    path = write("\n".join([header, *(",".join(map(str, line)) for line in lines), ""]))
    short = mm.read(path)
    all_long()
    long = mm.read(path)
    assert (long.kind, long.names, long.notes) == (short.kind, short.names, short.notes)
    assert links_of(long) == links_of(short) == links_of(mm.Network(pd.read_csv(path)))
    assert links_of(mm.Network(long)) == links_of(long)


@pytest.mark.parametrize(
    ("line", "message"),
    [("7,8,NaN", "from 7 to 8 is missing"), ("7,8,1e200", "Rescale"), ("7,,1", "Line 2002 lacks")],
)
def test_a_fault_deep_in_a_long_list_is_named(write, all_long, line, message):
    lines = [f"{k},{k + 2},0.5\n" for k in range(2000)]
    all_long()
    with pytest.raises(mm.InputError, match=message):
        mm.read(write("".join(["source,target,weight\n", *lines, line + "\n", *lines])))


def test_the_names_of_a_matrix_survive_its_pieces(write, all_long):
    names = [f"region {k}" for k in range(80)]
    fc = pd.DataFrame(np.random.default_rng(0).normal(size=(99, 80)), columns=names).corr()
    all_long()
    net = mm.read(write(fc.to_csv()))
    assert net.names == tuple(names)
    np.testing.assert_allclose(net.weights, fc - np.eye(80), atol=1e-15)
