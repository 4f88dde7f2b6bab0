"""How often the default test calls a network modular, without modules and with planted ones.

Each test takes 19 draws, and so is significant at 0.05 when the network beats them all.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

import modmax as mm

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import module_free

from simulated import planted_web


def rates(networks, **options):
    """The percentages of tests in which Q, and so the verdict, and in which Q′_R is significant."""
    tests = (
        mm.significance(net, n_resamples=19, rng=k, jobs=1, **options)
        for k, net in enumerate(networks)
    )
    shares = np.mean([test.summary["pvalue"] <= 0.05 for test in tests], axis=0)
    return " / ".join(f"{100 * share:.1f}" for share in shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=400)
    parser.add_argument("--nodes", type=int, default=30)
    parser.add_argument("--effort", default="quick")
    parser.add_argument("--against")
    parser.add_argument("--cell", nargs=2, metavar=("GENERATOR", "KIND"), help="only this one")
    options = vars(parser.parse_args())
    seeds, nodes = range(options.pop("tests")), options.pop("nodes")
    if cell := options.pop("cell"):
        generator, kind = getattr(module_free, cell[0]), cell[1]
        print(rates((module_free.network(generator, kind, s, nodes) for s in seeds), **options))
        return
    print(f"| Generator | {' | '.join(module_free.KINDS)} |\n|---|--:|--:|--:|")
    for generator in module_free.GENERATORS:
        cells = (
            rates((module_free.network(generator, kind, seed, nodes) for seed in seeds), **options)
            for kind in module_free.KINDS
        )
        print(f"| {generator.__name__.replace('_', ' ')} | {' | '.join(cells)} |", flush=True)
    webs = np.array([planted_web(12, 18, 3, 0.75, 0.05, seed)[0] for seed in seeds])
    counts = webs * (1 + np.random.default_rng(0).negative_binomial(1, 0.25, webs.shape))
    print(f"| three planted modules, binary | | | {rates(webs, **options)} |")
    print(f"| three planted modules, counts | | | {rates(counts, **options)} |")


if __name__ == "__main__":
    main()
