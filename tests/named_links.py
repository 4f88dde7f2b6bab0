"""A network's links by the names of their ends, to compare whatever the order of the nodes."""

from scipy import sparse


def links_of(net):
    cells, offset = sparse.coo_array(net.weights), net.n_rows if net.kind == "bipartite" else 0
    ends = zip(cells.row.tolist(), cells.col.tolist(), cells.data.tolist(), strict=True)
    return {(net.names[i], net.names[offset + j]): weight for i, j, weight in ends if weight}
