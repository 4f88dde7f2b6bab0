"""Store each example result that the current format's folder lacks. None is ever replaced."""

import tempfile
from pathlib import Path

import modmax as mm
from modmax.storage.folder import ARCHIVE, FORMAT_VERSION

from results import EVERY

if __name__ == "__main__":
    folder = Path(__file__).parent / "storage" / f"v{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    for name, make in EVERY.items():
        if not (folder / f"{name}.npz").exists():
            with tempfile.TemporaryDirectory() as scratch:
                archive = mm.save(make(), scratch) / ARCHIVE
                (folder / f"{name}.npz").write_bytes(archive.read_bytes())
