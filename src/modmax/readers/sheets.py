"""A spreadsheet as cells."""

import re
import zipfile
from pathlib import Path

from modmax import _memory
from modmax.errors import InputError, listing
from modmax.readers.cells import Cells, Row, tidy
from modmax.readers.files import check_archive, parsing
from modmax.readers.trimming import trimmed

_ABOUT_THE_DATA = re.compile(r"read ?me|notes?|info|about|cover|legend|metadata", re.IGNORECASE)


def sheet_cells(file: Path, sheet: str | None) -> Cells:
    """The table on the named sheet, or on the only one that holds any."""
    from python_calamine import CalamineWorkbook

    with parsing("a spreadsheet"):
        if zipfile.is_zipfile(file):
            _check_extent(file)
        with CalamineWorkbook.from_path(file) as book:
            if sheet is not None and sheet not in book.sheet_names:
                raise InputError(
                    f"There is no sheet {sheet!r}. "
                    f"Set variable to one of: {listing(book.sheet_names, 12)}."
                )
            sheets = {
                name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                for name in ([sheet] if sheet else book.sheet_names)
            }
    filled = [name for name, rows in sheets.items() if rows]
    tables = [n for n in filled if len(sheets[n][0]) > 1 and not _ABOUT_THE_DATA.fullmatch(n)]
    if len(tables := tables or filled) > 1:
        raise InputError(
            f"Several sheets hold tables. Set variable to one of: {listing(tables, 12)}."
        )
    rows = enumerate(sheets[tables[0]] if tables else [], 1)
    cells = trimmed([Row(line, [_text(cell) for cell in row]) for line, row in rows])[0]
    if len(filled) > 1:
        cells.notes = (f"Read sheet {tables[0]!r}.", *cells.notes)
    return cells


def _text(cell: object) -> str:
    return tidy(str(cell)).removesuffix(".0" if isinstance(cell, float) else "")


def _check_extent(file: Path) -> None:
    """One far cell makes the parser allocate the whole rectangle up to it."""
    check_archive(file, factor=10)
    with zipfile.ZipFile(file) as archive:
        for member in archive.namelist():
            if "worksheets/" in member:
                cells = re.findall(rb'c r="([A-Z]+)(\d+)"[^>]*(?<!/)>', archive.read(member))
                letters = max((c for c, _ in cells), key=lambda c: (len(c), c), default=b"")
                width = sum((c - 64) * 26**k for k, c in enumerate(reversed(letters)))
                height = max((int(row) for _, row in cells), default=0)
                _memory.require(100.0 * width * height, f"A sheet of {height:,} × {width:,} cells")
