"""The options that say how input files are read."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import modmax as mm
from modmax._types import Kind

if TYPE_CHECKING:
    from modmax.network import Network


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class Reading:
    kind: Annotated[Kind | None, Parameter(help="By default it is inferred.")] = None
    binary: Annotated[bool, Parameter(help="Set every non-zero weight to 1.")] = False

    def network(self, path: Path) -> "Network":
        net = mm.read(path, kind=self.kind)
        return net.binarized() if self.binary else net

    def side_files(self) -> list[Path]:
        """The files that these options name."""
        return []
