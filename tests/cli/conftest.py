import shutil

import pytest

from modmax.storage.demo import write_examples


@pytest.fixture(scope="session")
def _examples(tmp_path_factory):
    write_examples(folder := tmp_path_factory.mktemp("examples"))
    return folder


@pytest.fixture
def examples(_examples, tmp_path, monkeypatch):
    """The current folder, which holds the simulated example files."""
    monkeypatch.chdir(shutil.copytree(_examples, tmp_path / "examples"))
    return tmp_path / "examples"
