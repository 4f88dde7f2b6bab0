from pathlib import Path

import modmax as mm
from modmax.cli.options import EffortOption, GammaOption, NullOption, Running, parse_null
from modmax.cli.output import Output
from modmax.cli.reading import Reading


def find(
    file: Path,
    /,
    *,
    null: NullOption = None,
    gamma: GammaOption = None,
    effort: EffortOption = "standard",
    reading: Reading = Reading(),
    running: Running = Running(),
    output: Output = Output(),
) -> None:
    """Find the modules of a network.

    Example: `modmax find web.csv -o results`

    Parameters
    ----------
    file
        A matrix, an edge list or a graph file.
    """
    inputs = [file, *reading.side_files()]
    output.check(inputs)
    net = reading.network(file)
    modules = mm.maximize(net, null=parse_null(null), gamma=gamma, effort=effort, rng=running.seed)
    output.emit(modules, inputs, show=["modules"])
