"""Delimited text as cells."""

import csv
import io
import re
from collections import Counter

from modmax import _memory
from modmax.errors import InputError
from modmax.readers.cells import Cells, Row, tidy
from modmax.readers.trimming import is_comment, trimmed

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = "\t;|,"  # a tie goes to the first, since commas are also decimal marks
_TWO_NUMBERS = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)? +[-+]?[\d.]", re.IGNORECASE)


def decoded(data: bytes) -> str:
    """Text from UTF-8, UTF-16 or cp1252."""
    if data.isascii() and b"\0" not in data:
        return data.decode()
    from charset_normalizer import from_bytes

    # The library's own ranking takes some short UTF-8 texts for cp1252, so ours decides.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            "This is neither text in UTF-8, UTF-16 or cp1252, nor a format that its extension "
            "names. Save it as CSV in UTF-8."
        )
    return text


def text_cells(data: bytes, spaces: bool = True) -> Cells:
    """The table in a text file. Without `spaces`, a space never separates cells."""
    _memory.require(60.0 * len(data), "Reading this text")
    text = decoded(data)
    separator = separator_of(text, spaces)
    return trimmed(split(text, separator), separator)[0]


def separator_of(text: str, spaces: bool = True) -> str:
    """The separator that gives the most lines the same number of cells."""
    lines = [line for line in re.split(r"\r\n?|\n", text, maxsplit=60)[:60] if line.strip()]
    sample = "\n".join(line for line in lines if not is_comment(line) or line == lines[-1])
    if len(sample) > 50_000:  # long lines tell as much by a few of them
        sample = "\n".join(sample.split("\n")[-5:])
    tables = {mark: _lenient(sample, mark) for mark in _SEPARATORS if mark in sample}
    best = max(tables, key=lambda mark: _regularity(tables[mark]), default="")
    if not spaces:
        return best if best and _regularity(tables[best]) > 0.5 else "\t"
    if not best or sum(len(row) > 1 for row in tables[best]) < len(tables[best]) / 2:
        return " "
    numbers_in_one_cell = any(_TWO_NUMBERS.match(cell) for cell in tables[best][-1])
    spaced = [line.split() for line in sample.splitlines()]
    all_numbers = not any(re.search(r"[^-+\d.,eE]|,.*,|,$", cell) for cell in spaced[-1][1:])
    regular = _regularity(spaced) >= _regularity(tables[best]) and len(spaced[-1]) > 1
    mixed = best == "\t" and _regularity(spaced[-5:]) == 1 > _regularity(tables[best][-2:])
    return " " if regular and all_numbers and (numbers_in_one_cell or mixed) else best


def _lenient(sample: str, mark: str) -> list[list[str]]:
    try:
        return list(csv.reader(sample.split("\n"), delimiter=mark, skipinitialspace=True))
    except csv.Error:
        return [[]]


def _regularity(rows: list[list[str]]) -> float:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0) / max(len(rows), 1)


def split(text: str, separator: str) -> list[Row]:
    """Rows of tidy cells. " " stands for any run of spaces and tabs."""
    lines = io.StringIO(text.rstrip("\x1a"), newline=None)
    # A comment may hold a lone quote, which must not swallow the lines below.
    source = (line.replace('"', "") if line[:2] in ("# ", "% ") else line for line in lines)
    if separator == " ":
        source = (line.replace("\t", " ").strip() for line in source)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    tidied = str.strip if text.isascii() else tidy
    rows, line = [], 1
    try:
        for cells in reader:
            if reader.line_num > line + 3:
                raise csv.Error("a quote is not closed")
            rows.append(Row(line, list(map(tidied, cells))))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line} cannot be read ({error}). Check its quotes.") from None
    return rows
