import functools

import pytest
from matplotlib.figure import Figure

from results import EVERY


@pytest.fixture(scope="session")
def made():
    """The tiny result of that name, computed once."""
    return functools.cache(lambda name: EVERY[name]())


@pytest.fixture
def ax():
    return Figure().add_subplot()
