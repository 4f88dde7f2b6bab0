import shlex
from pathlib import Path

from modmax.cli.commands.find import find
from modmax.cli.options import Running
from modmax.cli.output import Output


def demo(
    folder: Path = Path("modmax-demo"),
    /,
    *,
    running: Running = Running(),
    output: Output = Output(),
) -> None:
    """Write simulated example files, and find the modules of one.

    Example: `modmax demo`

    Parameters
    ----------
    folder
        Where the files go. A file that is already there is never replaced.
    """
    from modmax.storage.demo import write_examples

    output.check([])
    files = write_examples(folder)
    web = folder / "web.csv"
    command = ["modmax", "find", str(web), *(["--seed", str(running.seed)] if running.seed else [])]
    print(
        f"{folder} holds {len(files) - 1} files of simulated data; see its README.txt.\n\n$ {shlex.join(command)}"
    )
    find(web, running=running, output=output)
