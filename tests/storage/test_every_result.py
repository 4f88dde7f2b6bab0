import importlib
import json
import pkgutil
import zipfile
from pathlib import Path

import pytest

import modmax as mm
from modmax.storage.classes import CLASSES
from modmax.storage.folder import load_summary
from modmax.storage.views import as_json, summary_of

from alike import assert_alike
from results import EVERY

FROZEN = sorted(Path(__file__).parent.glob("v*/*.npz"))


@pytest.mark.parametrize("name", EVERY)
def test_a_loaded_result_holds_the_same_data_and_writes_the_same_files(name, tmp_path):
    result = EVERY[name]()
    loaded = mm.load(mm.save(result, tmp_path / "first"))
    assert_alike(loaded, result)
    mm.save(loaded, tmp_path / "second")
    for path in (tmp_path / "first").iterdir():
        if path.suffix != ".npz":
            assert (tmp_path / "second" / path.name).read_text() == path.read_text()


@pytest.mark.parametrize("path", FROZEN, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_result_stored_by_an_earlier_release_gives_the_numbers_it_recorded(path, tmp_path):
    loaded, recorded = mm.load(path), load_summary(path)
    summary = json.loads(as_json(summary_of(loaded)))
    numbers = [key for key in summary if isinstance(recorded.get(key), int | float)]
    assert numbers
    assert [summary[key] for key in numbers] == pytest.approx([recorded[key] for key in numbers])
    assert_alike(mm.load(mm.save(loaded, tmp_path)), loaded)


def test_every_storable_class_has_a_frozen_example():
    stored = set()
    for path in FROZEN:
        with zipfile.ZipFile(path) as archive:
            stored |= {record["type"] for record in json.loads(archive.read("records.json"))}
    assert set(CLASSES) <= stored


def test_every_class_with_tables_is_storable():
    homes = set()
    for room in "modmax.analysis", "modmax.measures":
        for module in pkgutil.walk_packages(importlib.import_module(room).__path__, f"{room}."):
            members = vars(importlib.import_module(module.name)).values()
            classes = (
                each for each in members if isinstance(each, type) and "tables" in vars(each)
            )
            homes |= {f"{each.__module__}:{each.__name__}" for each in classes}
    assert homes
    assert homes <= set(CLASSES.values())
