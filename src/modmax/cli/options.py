"""Options that several commands share. Their names are the library's."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import modmax as mm
from modmax._types import Effort

NullOption = Annotated[
    str | None,
    Parameter(
        group="Model",
        help="A null's name, with any parameters as in exponential:eta=0.03, or a file that "
        "holds your own P. By default it follows the network.",
    ),
]
GammaOption = Annotated[
    float | None,
    Parameter(group="Model", help="The resolution. By default 1, or the mean weight for uniform."),
]
EffortOption = Annotated[Effort, Parameter(group="Model", help="How hard to search.")]


def parse_null(text: str | None) -> Any:
    """What `--null` or `--against` names, as the library takes it."""
    if text is None:
        return None
    name, _, settings = text.partition(":")
    if name not in mm.nulls.BY_NAME and Path(text).is_file():
        return mm.read(text)
    pairs = (setting.partition("=") for setting in settings.split(",") if setting)
    parameters = {key.strip().replace("-", "_"): _value(value.strip()) for key, _, value in pairs}
    return mm.nulls.named(name, **parameters)


def _value(text: str) -> Any:
    try:
        return json.loads(text.lower())
    except ValueError:
        return text


@Parameter(name="*", group="Running")
@dataclass(frozen=True, kw_only=True)
class Running:
    seed: Annotated[int, Parameter(help="The same seed gives the same result.")] = 0
    jobs: Annotated[int | None, Parameter(help="Threads. By default, the cores available.")] = None
    scheduler: Annotated[str | None, Parameter(help="The address of a Dask scheduler.")] = None

    @contextlib.contextmanager
    def repeating(self) -> Iterator[dict[str, Any]]:
        """The `rng`, `jobs`, `executor` and `progress` of a library call."""
        yield {"rng": self.seed, "jobs": self.jobs, "executor": None, "progress": True}
