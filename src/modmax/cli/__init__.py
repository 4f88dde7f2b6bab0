"""The `modmax` command: parse arguments, call the library, print."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from modmax._version import __version__
from modmax.cli import commands
from modmax.errors import InputError


def build_app() -> App:
    app = App(
        name="modmax",
        help="Find modules in networks, and test whether they are real.",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for module in pkgutil.iter_modules(commands.__path__):
        source = importlib.import_module(f"{commands.__name__}.{module.name}")
        app.command(getattr(source, module.name))
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        return int(build_app()(list(arguments), exit_on_error=False) or 0)
    except CycloptsError:
        return 2
    except InputError as error:
        print(f"modmax: {error}", file=sys.stderr)
        return 2


def main() -> None:
    sys.exit(run(sys.argv[1:]))
