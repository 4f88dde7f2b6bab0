"""Fixtures for the tests and for the examples in docstrings."""

import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import modmax as mm

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real networks and published values, which is not shipped."""
    folder = Path(os.environ.get("MODMAX_DATA", ""))
    if not (folder / "reference").is_dir():
        pytest.skip("MODMAX_DATA does not name the folder of real data")
    return folder


@pytest.fixture
def cli(capsys):
    """Run a command line in this process; gives its `status`, `out` and `err`."""
    from modmax.cli import run

    def invoke(*arguments):
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return invoke


@pytest.fixture(autouse=True, scope="session")
def _docstring_names(doctest_namespace):
    doctest_namespace.update(mm=mm, np=np)
