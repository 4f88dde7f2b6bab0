"""Do modules span the hemispheres once the null knows about space?

Figure 2h of Zamani Esfahlani et al. (2021) says that they do. This repeats it on two structural
connectomes.
"""

import numpy as np
from scipy.io import loadmat

import modmax as mm

from harness import DATA

NULLS = ("gravity", "exponential", "degree-distance")
RUNS = 1000


def connectomes():
    small = loadmat(DATA / "brain/companion/sc_fc_data_singlesubject.mat")
    yield "68 regions", mm.Network(small["sc"], coords=small["coor"]), small["hemi"].ravel()
    large = loadmat(DATA / "brain/hcp400/hcp_group_mtrx-400.mat")
    yield "400 regions", mm.Network(large["sc"], distances=large["d"]), large["hemi"].ravel()


def line(name, row, change=""):
    cells = [
        name,
        f"`{row.null}`",
        row.n_modules,
        f"{row.spanning * 100:.0f}%",
        f"{row.spanning_in_runs * 100:.0f}%",
        f"{row.nodes_spanning * 100:.0f}%",
        f"{row.pairs_across * 100:.0f}%",
        change,
        f"{row.c:.2f}",
    ]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main():
    print(
        "| Network | Null | Modules | Spanning | In runs | Their nodes | Pairs across "
        "| Change within / across | Mean c |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, net, sides in connectomes():
        across = sides[:, None] != sides
        within = ~across & ~np.eye(len(sides), dtype=bool)
        for null in NULLS:
            effect = mm.null_effect(net, null, hemispheres=sides, runs=RUNS, rng=0, jobs=1)
            if null == NULLS[0]:
                line(name, effect.summary.loc["before"])
            change = (f"{effect.difference[pairs].mean():+.2f}" for pairs in (within, across))
            line("", effect.summary.loc["after"], " / ".join(change))


if __name__ == "__main__":
    main()
