import gzip
import json
import zipfile

import h5py
import networkx as nx
import numpy as np
import pytest
from scipy import io, sparse

import modmax as mm
from modmax import _memory
from modmax.network import to_dense

from named_links import links_of

SC = np.array([[0, 2.0, 0, 1], [2, 0, 3, 0], [0, 3, 0, 4], [1, 0, 4, 0]])
GRAPH = nx.from_numpy_array(SC)
WRITERS = {
    "a.npy": lambda path: np.save(path, SC),
    "a.npz": lambda path: np.savez(path, sc=SC, age=[31, 40]),
    "sparse.npz": lambda path: sparse.save_npz(path, sparse.csr_array(SC)),
    "a.mtx": lambda path: io.mmwrite(path, sparse.coo_array(SC)),
    "v4.mat": lambda path: io.savemat(path, {"sc": SC}, format="4"),
    "struct.mat": lambda path: io.savemat(path, {"study": {"sc": sparse.csc_array(SC), "n": 4}}),
    "ascii.mat": lambda path: np.savetxt(path, SC),
    "a.graphml": lambda path: nx.write_graphml(GRAPH, path),
    "a.gml": lambda path: nx.write_gml(GRAPH, path),
    "a.net": lambda path: nx.write_pajek(GRAPH, path),
    "a.graph": lambda path: path.write_text("% c\n4 4 1\n2 2 4 1\n1 2 3 3\n2 3 4 4\n1 1 3 4\n"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_matrix(tmp_path, name):
    WRITERS[name](tmp_path / name)
    net = mm.read(tmp_path / name)
    assert net.kind == "undirected"
    np.testing.assert_array_equal(to_dense(net.weights), SC)


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "ascii.mat"])
def test_a_file_cut_short_is_refused(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:5] if name == "a.net" else path.read_bytes()[:-20])
    with pytest.raises(mm.InputError, match=name):
        mm.read(path)


def test_a_variable_is_chosen_by_name_when_several_fit(tmp_path, cli):
    names = np.array(["a", "bb", "c", "d"], object)
    io.savemat(path := tmp_path / "data.mat", {"sc": SC, "twice": 2 * SC, "labels": names})
    with pytest.raises(mm.InputError, match=r"sc \(4 × 4\), twice"):
        mm.read(path)
    assert links_of(mm.read(path, variable="twice"))["a", "bb"] == 4
    assert json.loads(cli("find", f"{path}:sc", "--json").out)["n_nodes"] == 4


def test_pickles_are_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", SC.astype(object))
    np.savez(tmp_path / "a.npz", SC.astype(object))
    for name in ("a.npy", "a.npz"):
        with pytest.raises(mm.InputError, match="pickle"):
            mm.read(tmp_path / name)


def workbook(path, **sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
    book.save(path)
    return path


CELLS = {"B2": "Visits", "C4": "bee", "D4": "fly", "B5": "rose", "C5": 2, "B6": "sage", "D6": 1.5}


def test_a_sheet_is_read_wherever_its_table_stands(tmp_path):
    net = mm.read(workbook(tmp_path / "a.xlsx", notes={"A1": "By hand"}, web=CELLS))
    assert links_of(net) == {("rose", "bee"): 2, ("sage", "fly"): 1.5}
    with pytest.raises(mm.InputError, match="may, june"):
        mm.read(workbook(tmp_path / "b.xlsx", may=CELLS, june=CELLS))


def test_a_spreadsheet_error_is_not_a_blank(tmp_path):
    with pytest.raises(mm.InputError, match=r"\(rose, bee\)"):
        mm.read(workbook(tmp_path / "a.xlsx", web=CELLS | {"C5": "#DIV/0!"}))


def test_pajek_has_two_modes_lists_and_projects(write):
    two_mode = mm.read(write('*Vertices 3 1\n1 "red rose"\n2 bee\n*Edgeslist\n1 2 3\n', "a.net"))
    assert links_of(two_mode) == {("red rose", "bee"): 1, ("red rose", "3"): 1}
    project = "*Partition p\n*Vertices 2\n1\n1\n*Network n\n*Vertices 2\n*Arcs\n2 1 .5 c Red\n"
    assert links_of(mm.read(write(project, "a.paj"))) == {(2, 1): 0.5}


def test_graphml_from_igraph_keeps_names_and_sides(tmp_path):
    graph = pytest.importorskip("igraph").Graph.Bipartite([0, 1, 1], [(0, 1), (0, 2)])
    graph.vs["name"], graph.es["weight"] = ["rose", "bee", "fly"], [2, 3]
    graph.write_graphml(str(path := tmp_path / "a.graphml"))
    assert links_of(mm.read(path)) == {("rose", "bee"): 2, ("rose", "fly"): 3}


def huge_npy(path):
    with path.open("wb") as stream:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(stream, header)


def huge_npz(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.npy", bytes(40_000_000))


def huge_v73(path):
    with h5py.File(path, "w", userblock_size=512) as content:
        content.create_dataset("fc", (10**6, 10**6), "f8", chunks=(10, 10))
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3".ljust(124) + b"\0\2IM")


HUGE = {
    "a.npy": huge_npy,
    "a.npz": huge_npz,
    "v73.mat": huge_v73,
    "v5.mat": lambda path: io.savemat(
        path, {"a": np.zeros((3000, 3000), "u1")}, do_compression=True
    ),
    "sparse.npz": lambda path: sparse.save_npz(path, sparse.coo_array((10**10, 10**10))),
    "a.mtx": lambda path: io.mmwrite(path, sparse.coo_array((10**10, 10**10))),
    "a.net": lambda path: path.write_text("*Vertices 100000000000\n*Edges\n1 2\n"),
    "a.graph": lambda path: path.write_text("100000000000 1\n2\n1\n"),
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(b"0," * 20_000_000, 6)),
    "a.xlsx": lambda path: workbook(path, web={"A1": 1, "XFD1048576": 1}),
}


@pytest.mark.parametrize("name", HUGE)
def test_a_tiny_file_of_a_huge_network_is_refused(tmp_path, monkeypatch, name):
    HUGE[name](path := tmp_path / name)
    assert path.stat().st_size < 100_000
    monkeypatch.setattr(_memory, "available", lambda: 1e8)
    with pytest.raises(mm.InputError, match=r"of memory|its header|file size"):
        mm.read(path)
