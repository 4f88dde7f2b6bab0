"""Large text: the first lines show the layout, and a compiled pass reads the rest."""

import dataclasses
import itertools
import re

import numpy as np

from modmax import _memory
from modmax._types import Array
from modmax.errors import InputError
from modmax.readers import _kernels
from modmax.readers.cells import Cells, coded, tidy
from modmax.readers.delimited import decoded, separator_of, split, text_cells
from modmax.readers.trimming import trimmed

LARGE = 200_000  # bytes below which Python is done before a kernel is compiled


def cells_of(data: bytes, spaces: bool = True) -> Cells:
    """The table in a text file of any size. Irregular rows send it the slow way."""
    if len(data) > LARGE and spaces:
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            data = decoded(data).encode()
        if (cells := scanned(data)) is not None:
            return cells
    return text_cells(data, spaces)


def scanned(data: bytes) -> Cells | None:
    """What `text_cells` gives, if every row after the first few is like the last of those."""
    data = data if data.endswith(b"\n") else data + b"\n"
    start, end = _end_of_head(data), len(data)
    while end > start and data[end - 1] in b"\r\n":
        end -= 1
    if end <= start:
        return None
    try:
        text = decoded(data[:start])
        separator = separator_of(text)
        rows = split(text, separator)
        head, kept = trimmed(rows, separator)
    except InputError:
        return None
    if head.lines[-1] != rows[-1].line or head.short_line or kept[-1] >= len(rows[-1].cells):
        return None
    places = np.full(len(rows[-1].cells), -1)
    places[kept] = range(len(kept))
    commas = separator != "," and any(re.fullmatch(r"-?\d+,\d+", word) for word in head.words)
    body = np.frombuffer(data, np.uint8)[start : data.index(b"\n", end) + 1]
    return _extended(head, body, places, "," if commas else ".")


def _end_of_head(data: bytes) -> int:
    """After a dozen lines and 10 kB, or after five lines if they are very long."""
    end = 0
    for count in itertools.count(1):
        end = data.find(b"\n", end) + 1 or len(data)
        if end == len(data) or (count >= 12 and end > 10_000) or (count >= 5 and end > 50_000):
            break
    return end


def _extended(head: Cells, body: Array, places: Array, decimal: str) -> Cells | None:
    top, width = head.shape
    shape = (top + _kernels.count_lines(body), width)
    if (shape[0] - top) * len(places) > len(body):
        return None
    _memory.require(30.0 * shape[0] * width, "A table of {:,} × {:,} cells".format(*shape))
    numbers, codes = np.empty(shape), np.zeros(shape, np.int32)
    count, capacity = _kernels.FULL, 2**9
    while count == _kernels.FULL:
        capacity *= 8
        _memory.require(48.0 * capacity, "The names in this table")
        slots, spans = np.zeros((2 * capacity, 2), np.int64), np.zeros((capacity, 2), np.int64)
        marks = ord(head.separator), ord(decimal)
        count = _kernels.scan(body, *marks, places, numbers[top:], codes[top:], slots, spans)
    if count == _kernels.IRREGULAR:
        return None
    words, renumbered = coded(head.words[1:] + _words(body, spans[1 : count + 1], head.separator))
    if count:
        np.take(np.r_[np.int32(0), renumbered[-count:]], codes, out=codes, mode="clip")
    codes[:top] = head.codes
    return dataclasses.replace(head, codes=codes, words=words, scanned=numbers)


def _words(body: Array, spans: Array, separator: str) -> list[str]:
    """The text in each span, decoded in one piece."""
    lengths = spans[:, 1] - spans[:, 0] + 1
    ends = np.cumsum(lengths)
    lines = body[np.repeat(spans[:, 1] + 1 - ends, lengths) + np.arange(lengths.sum())]
    lines[ends - 1] = ord("\n")
    text = decoded(lines.tobytes())
    if text.isascii() and '"' not in text:
        return list(map(str.strip, text.split("\n")[:-1]))
    return [_unquoted(word, separator) for word in text.split("\n")[:-1]]


def _unquoted(word: str, separator: str) -> str:
    return split(word, separator)[0].cells[0] if word[:1] == '"' else tidy(word)
