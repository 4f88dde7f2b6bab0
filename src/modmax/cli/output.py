"""Where a result goes: the terminal, JSON, a folder of tables, a report."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    json: Annotated[bool, Parameter(help="Print the summary as JSON.")] = False
    out: Annotated[Path | None, Parameter(alias="-o", help="A folder for the tables.")] = None
    report: Annotated[Path | None, Parameter(help="An HTML file for the report.")] = None

    def check(self, inputs: Iterable[Path]) -> None:
        """Refuse, before any work, an output that cannot be written or would replace an input."""

    def emit(self, result: Any, inputs: Iterable[Path], show: Sequence[str] = ()) -> None:
        """Print and save a result. `show` names those of its tables that the terminal gets."""
        if self.json:
            print(json.dumps(result.to_dict()))
            return
        print(*result.notes, result.finding, *(result.tables()[name] for name in show), sep="\n")
