"""Saving, loading and exporting a result: python benchmarks/storage.py [folders graphml toy]"""

import pickle
import sys
import tempfile
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
from scipy import sparse

import modmax as mm

from harness import Row, main, timed

SCALE = 0.01 if "toy" in sys.argv else 1


def scored(n_nodes, n_links):
    n_nodes, n_links = int(n_nodes * SCALE), int(n_links * SCALE)
    arcs = sparse.random_array((n_nodes, n_nodes), density=n_links / n_nodes**2, rng=0)
    return mm.score(sparse.csr_array(arcs + arcs.T), np.arange(n_nodes) % 50)


def folders():
    """Pickle is the floor: it writes no tables, checks nothing and waits for no disk."""
    modules = scored(200_000, 2_000_000)
    size = modules.network.describe()
    with tempfile.TemporaryDirectory() as scratch:
        folder, pickled = Path(scratch, "result"), Path(scratch, "result.pickle")
        ours, _ = timed(lambda _: mm.save(modules, folder), most=5)
        theirs, _ = timed(lambda _: pickled.write_bytes(pickle.dumps(modules)), most=5)
        megabytes = [path.stat().st_size / 1e6 for path in (folder / "result.npz", pickled)]
        yield Row("save", size, ours, "pickle", theirs, "{:.1f} MB / {:.1f} MB".format(*megabytes))
        ours, loaded = timed(lambda _: mm.load(folder).q, most=5)
        theirs, unpickled = timed(lambda _: pickle.loads(pickled.read_bytes()).q, most=5)
        yield Row("load", size, ours, "pickle", theirs, f"Q {loaded[0]:.6f} / {unpickled[0]:.6f}")


def graphml():
    modules = scored(20_000, 200_000)
    graph = nx.from_scipy_sparse_array(modules.network.weights)
    nx.set_node_attributes(graph, dict(enumerate(modules.labels.tolist())), "module")
    converted = igraph.Graph.from_networkx(graph)
    peers = {
        "networkx": lambda path: nx.write_graphml(graph, path),
        "igraph": converted.write_graphml,
    }
    with tempfile.TemporaryDirectory() as scratch:
        path = f"{scratch}/network.graphml"
        ours, _ = timed(lambda _: mm.write_graphml(modules, path), most=5)
        links = igraph.Graph.Read_GraphML(path).ecount()
        for peer, write in peers.items():
            theirs, _ = timed(lambda _, write=write: write(path), most=5)
            quality = f"{links:,} / {igraph.Graph.Read_GraphML(path).ecount():,} links read back"
            yield Row("write_graphml", modules.network.describe(), ours, peer, theirs, quality)


if __name__ == "__main__":
    main(folders, graphml)
