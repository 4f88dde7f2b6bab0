from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import modmax as mm
from modmax.cli.output import Output


def report(
    folder: Path,
    /,
    *,
    page: Annotated[Path | None, Parameter(name="--report", alias=("--out", "-o"))] = None,
) -> None:
    """Draw the report of a saved result, without computing it again.

    Example: `modmax report results`

    Parameters
    ----------
    folder
        A folder that -o or mm.save wrote.
    page
        The .html file. By default, report.html in that folder.
    """
    from modmax.storage.folder import load_summary

    command = load_summary(folder)["command"]
    page = page or (folder if folder.is_dir() else folder.parent) / "report.html"
    output = Output(report=page)
    output.check([folder])
    mm.report(mm.load(folder), path=page, command=command)
    output.remark(f"The report is {page}.")
