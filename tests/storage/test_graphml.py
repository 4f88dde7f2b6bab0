import igraph
import networkx as nx
import numpy as np
import pytest

import modmax as mm

from simulated import planted, planted_web

NAMES = ["<b>x</b>", "a & b", 'say "hi"', "Peña", "two\nlines", "=1", "NA", "007"]


def weighted(directed=False):
    links, labels = planted([4, 4], 0.9, 0.2, directed=directed)
    return links * np.add.outer(np.arange(8), np.arange(8)) / 7 + np.diag(np.arange(8) % 2), labels


@pytest.mark.parametrize("directed", [False, True])
def test_networkx_gets_the_same_network_modules_and_q(directed, tmp_path):
    weights, labels = weighted(directed)
    modules = mm.score(
        mm.Network(weights, names=NAMES, kind="directed" if directed else None), labels
    )
    graph = nx.read_graphml(mm.write_graphml(modules, tmp_path / "a.graphml"))
    assert list(graph) == [name for _, name in graph.nodes(data="name")] == NAMES
    assert np.array_equal(mm.Network(graph).weights.toarray(), weights)
    groups = [[node for node, k in graph.nodes(data="module") if k == label] for label in (0, 1)]
    assert nx.community.modularity(graph, groups) == pytest.approx(modules.q)
    assert graph.graph["q"] == modules.q


def test_igraph_gets_the_same_q_and_coordinates(tmp_path):
    weights, labels = weighted()
    coords = np.random.default_rng(0).random((8, 3))
    modules = mm.score(mm.Network(weights, coords=coords), labels)
    graph = igraph.Graph.Read_GraphML(str(mm.write_graphml(modules, tmp_path / "a.graphml")))
    assert graph.modularity(list(map(int, graph.vs["module"])), "weight") == pytest.approx(
        modules.q
    )
    assert graph.vs["z"] == pytest.approx(coords[:, 2])


def test_both_libraries_see_a_bipartite_networks_sides(tmp_path):
    web = planted_web(4, 6, 2, 0.9, 0.2)[0]
    path = mm.write_graphml(web, tmp_path / "a.graphml")
    for graph in nx.read_graphml(path), igraph.Graph.Read_GraphML(str(path)):
        assert np.array_equal(mm.Network(graph).weights.toarray(), web)


def test_a_stack_is_written_one_layer_at_a_time(tmp_path):
    stack = mm.Stack([planted([4, 4], 0.9, 0.2, seed)[0] for seed in range(2)])
    labels = [[0] * 5 + [1] * 3, [0, 1] * 4]
    modules = mm.score(stack, labels, coupling=mm.coupling.ordinal(1))
    with pytest.raises(mm.InputError, match="Set layer"):
        mm.write_graphml(modules, tmp_path / "a.graphml")
    graph = nx.read_graphml(mm.write_graphml(modules, tmp_path / "a.graphml", layer=1))
    assert [label for _, label in graph.nodes(data="module")] == labels[1]
    assert np.array_equal(nx.to_numpy_array(graph), stack[1].weights)


@pytest.mark.parametrize(("names", "message"), [(["a\0", "b"], "control"), ([1, "1"], "same")])
def test_names_that_graphml_cannot_hold_are_refused(names, message, tmp_path):
    with pytest.raises(mm.InputError, match=message):
        mm.write_graphml(mm.Network([[0, 1], [1, 0]], names=names), tmp_path / "a.graphml")
    assert not list(tmp_path.iterdir())


def test_an_ensemble_is_written_as_its_consensus(tmp_path):
    runs = mm.ensemble(planted([4, 4], 0.9, 0.2)[0], runs=5, rng=0, jobs=1)
    graph = nx.read_graphml(mm.write_graphml(runs, tmp_path / "a.graphml"))
    assert [label for _, label in graph.nodes(data="module")] == runs.consensus().labels.tolist()
