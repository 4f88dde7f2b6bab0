"""Large text: the first lines show the layout, and a compiled pass reads the rest."""

import dataclasses
import itertools
import re
from typing import NamedTuple

import numpy as np

from modmax import _memory
from modmax._types import Array
from modmax.errors import InputError
from modmax.network.edges import on_threads
from modmax.readers import _kernels
from modmax.readers.cells import Cells, coded, tidy
from modmax.readers.delimited import decoded, separator_of, split, text_cells
from modmax.readers.files import Content
from modmax.readers.trimming import trimmed

LARGE = 200_000  # bytes below which Python is done before a kernel is compiled
_PIECE = 2**22  # bytes that one thread scans at a time
_FEW_WORDS = 2**12


class _Piece(NamedTuple):
    """Whole lines, and the rows that they fill."""

    text: Array
    numbers: Array
    codes: Array


def cells_of(data: Content, spaces: bool = True) -> Cells:
    """The table in a text file of any size. Irregular rows send it the slow way."""
    if len(data) > LARGE and spaces:
        if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
            data = decoded(data[:]).encode()
        if (cells := scanned(data)) is not None:
            return cells
    return text_cells(data[:], spaces)


def scanned(data: Content) -> Cells | None:
    """What `text_cells` gives, if every row after the first few is like the last of those."""
    data = data if data[-1:] == b"\n" else data[:] + b"\n"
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
    cuts = sorted({data.find(b"\n", at) + 1 for at in [*range(start - 1, end, _PIECE), end]})
    return _extended(head, np.frombuffer(data, np.uint8), cuts, places, "," if commas else ".")


def _end_of_head(data: Content) -> int:
    """After a dozen lines and 10 kB, or after five lines if they are very long."""
    end = 0
    for count in itertools.count(1):
        end = data.find(b"\n", end) + 1 or len(data)
        if end == len(data) or (count >= 12 and end > 10_000) or (count >= 5 and end > 50_000):
            break
    return end


def _extended(
    head: Cells, data: Array, cuts: list[int], places: Array, decimal: str
) -> Cells | None:
    top, width = head.shape
    texts = [data[start:end] for start, end in itertools.pairwise(cuts)]
    firsts = np.cumsum([top, *on_threads(_kernels.count_lines, texts)]).tolist()
    shape = (firsts[-1], width)
    if (shape[0] - top) * len(places) > cuts[-1] - cuts[0]:
        return None
    _memory.require(30.0 * shape[0] * width, "A table of {:,} × {:,} cells".format(*shape))
    numbers, codes = np.empty(shape), np.zeros(shape, np.int32)
    pieces = [
        _Piece(text, numbers[first:end], codes[first:end])
        for text, (first, end) in zip(texts, itertools.pairwise(firsts), strict=True)
    ]

    def scan(piece: _Piece) -> tuple[int, Array]:
        slots, spans = np.zeros((2 * capacity, 2), np.int64), np.zeros((capacity, 2), np.int64)
        marks = ord(head.separator), ord(decimal)
        count = _kernels.scan(piece.text, *marks, places, piece.numbers, piece.codes, slots, spans)
        return count, spans[1 : count + 1].copy()

    capacity = _FEW_WORDS
    counts, spans = zip(*on_threads(scan, pieces), strict=True)
    while _kernels.FULL in counts:
        # Each piece would find most names again, so many names are gathered in one.
        pieces = [_Piece(data[cuts[0] : cuts[-1]], numbers[top:], codes[top:])]
        capacity *= 8
        _memory.require(48.0 * capacity, "The names in this table")
        counts, spans = zip(*map(scan, pieces), strict=True)
    if _kernels.IRREGULAR in counts:
        return None
    codes[:top] = head.codes
    words = _recoded(head, pieces, list(spans))
    plain_from = None if any(counts) else top
    return dataclasses.replace(
        head, codes=codes, words=words, scanned=numbers, plain_from=plain_from
    )


def _recoded(head: Cells, pieces: list[_Piece], spans: list[Array]) -> list[str]:
    """The words of the whole table. Each piece's own codes are changed to fit them."""
    worded = [(piece, own) for piece, own in zip(pieces, spans, strict=True) if len(own)]
    found = (_words(piece.text, own, head.separator) for piece, own in worded)
    words, codes = coded(list(itertools.chain(head.words[1:], *found)))
    start = len(head.words) - 1
    for piece, own in worded:
        new = np.r_[np.int32(0), codes[start : start + len(own)]]
        np.take(new, piece.codes, out=piece.codes, mode="clip")
        start += len(own)
    return words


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
