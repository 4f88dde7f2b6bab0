"""Whether a table is a matrix or a list of links, and where its names and numbers stand."""

import re
from collections import Counter
from typing import Any

import numpy as np

from modmax._types import Array, Kind
from modmax.errors import InputError, counted
from modmax.network.columns import Choice, choose_columns, known_ends
from modmax.network.edges import Edges, describe_columns, from_edges, numbered
from modmax.network.grid import Grid
from modmax.network.margins import is_margin
from modmax.network.sources import Source
from modmax.readers.cells import BLANK, HEAD, NUMBER, WORD, Cells, as_names

_ROW_LABELS = re.compile(
    r"|(time|frame|volume|tr|t|index|id|node|region|roi|species|name|label)s?( ?[(_].*)?|unnamed: 0",
    re.IGNORECASE,
)
_COLUMN_TITLE = re.compile(
    r"(.*[\W_])?(species|taxon|node|name|id|gene|protein|region|plant|host|actor|partner)s?[\W_]?\w?",
    re.IGNORECASE,
)
_CITATION = re.compile(r"\b(18|19|20)\d\d\b")


def interpret(cells: Cells, kind: Kind | None, choice: Choice) -> Grid | Source:
    """A matrix as a `Grid`, or a list of links as the network that it is."""
    if any(column is not None for column in choice) or _is_edge_list(cells, kind):
        return _edge_list(cells, kind, choice)
    grid = matrix_in(cells)
    # GlobalWeb, whose files open with a citation, marks some feeding links -1.
    if _CITATION.search(cells.title) and grid.rows and grid.rows != grid.columns:
        known = grid.values[np.isfinite(grid.values)]
        if np.isin(known, (-1, 0, 1)).all() and (n_marked := int(np.sum(known < 0))):
            note = f"In this food web -1 is a link like 1 ({counted(n_marked, 'cell')})."
            return grid._replace(values=np.abs(grid.values), notes=(*grid.notes, note))
    return grid


def name_columns(cells: Cells) -> list[int]:
    """The columns that hold names. A mark such as x among blanks or zeros is no name."""
    top = min(len(cells.kinds) // 2, 5)
    kinds = cells.kinds[top:]
    found = []
    for column in np.flatnonzero((kinds == WORD).any(axis=0)).tolist():
        texts = cells.texts(slice(top, HEAD), column)
        words = {text for text, kind in zip(texts, kinds[:, column], strict=True) if kind == WORD}
        if len(words) == 1 and column > 1 and (len(min(words)) == 1 and len(set(texts)) > 1):
            continue
        if np.sum(kinds[:, column] == WORD) >= np.sum(kinds[:, column] == NUMBER):
            lettered = any(character.isalpha() for word in words for character in word)
            found += [column] if lettered or column == 0 else []
    return found


def _is_edge_list(cells: Cells, kind: Kind | None) -> bool:
    n_rows, width = cells.shape
    if width < 2:
        return False
    header, names = cells.row(0), name_columns(cells)
    ends = known_ends(header) if width < 200 else None
    if ends and not set(header[1:]) & set(cells.texts(slice(1, HEAD), 0)):
        labelled_rows = names == [0] and 0 not in ends[:2]
        if ends[2] == "arcs" or not labelled_rows:
            return True
    if len(names) >= 2:
        others = np.delete(cells.values[1:HEAD], names, axis=1)
        sparse_counts = others.shape[1] >= 4 and np.mean(np.nan_to_num(others) == 0) > 0.2
        return not (sparse_counts or (others.shape[1] > 20))
    top = int((cells.kinds[0] == WORD).any())
    if names:
        labels = cells.texts(slice(1, HEAD), names[0])
        repeated = len(set(labels)) < 0.8 * len(labels) and header[0] != ""
        return width <= 3 and names[0] < 2 and (repeated or names[0] == 1)
    if width > 5 or n_rows == top or header[0] == "":
        return False
    return _are_links(cells.values[top : top + 5000], kind)


def _are_links(values: Array, kind: Kind | None) -> bool:
    """Whether a few columns of numbers are links. Asks where they could as well be a matrix."""
    ends, (n_rows, width) = values[:, :2], values.shape
    if not (np.isfinite(ends).all() and (ends >= 0).all() and (ends % 1 == 0).all()):
        return False
    if ends.max() <= 1 or kind == "bipartite":
        return False
    if n_rows == width:
        symmetric = np.array_equal(values, values.T)
        triangle = not np.tril(values, -1).any()
        if symmetric or triangle or width > 3 or kind == "directed" or not values.diagonal().any():
            return False
    if kind is not None:
        return True
    ids = np.unique(ends)
    distinct = len(np.unique(ends, axis=0)) >= 0.9 * n_rows
    like_ids = len(ids) >= 0.8 * (np.ptp(ids) + 1) or n_rows >= 200
    clear = n_rows >= 20 and distinct and like_ids and np.mean(ends[:, 0] == ends[:, 1]) <= 0.2
    if clear or width > 3:
        return bool(clear)
    raise InputError(
        f"These {width} columns of numbers may be a list of links or a matrix. For links, set kind "
        'to "undirected" or "directed", or set source to 1 and target to 2; for a matrix, set kind '
        'to "bipartite".'
    )


def _edge_list(cells: Cells, kind: Kind | None, choice: Choice) -> Source:
    texts = name_columns(cells)
    top = int(_has_column_titles(cells, texts, choice))
    header = cells.row(0) if top else [""] * cells.shape[1]
    body = cells.kinds[top:]
    numbers = [k for k in range(len(header)) if k not in texts and (body[:, k] == NUMBER).any()]
    if len(texts) > 2 and top:  # a column that never changes names the site or the study
        varying = [k for k in texts if len(set(cells.texts(slice(top, HEAD), k))) > 1]
        texts = varying if len(varying) >= 2 else texts
    columns = choose_columns(header, texts, numbers, choice)
    notes = [*cells.notes, describe_columns(header, columns)]
    end = cells.shape[0]
    last = cells.row(end - 1)
    if is_margin(last[0]) and not (last[columns.source] and last[columns.target]):
        notes.append(f"Left out as a total: line {cells.line(end - 1)}.")
        end -= 1
    weights = None
    if columns.weight is not None:
        values, blank = cells.numbers(top, slice(columns.weight, columns.weight + 1))
        if blank is not None and cells.short_line is not None:
            raise InputError(f"Line {cells.short_line} has no weight. Add one (0 means no link).")
        weights = (values if blank is None else np.where(blank, 0, values))[: end - top, 0]
    if kind is None and "Type" in header:  # as Gephi writes it
        undirected = set(cells.texts(slice(top, HEAD), header.index("Type"))) == {"Undirected"}
        kind = "undirected" if undirected else None
    edges = _edges(cells, slice(top, end), columns.source, columns.target, weights)
    return from_edges(edges, kind, columns.relation, notes)


def _has_column_titles(cells: Cells, texts: list[int], choice: Choice) -> bool:
    first = cells.row(0)
    if known_ends(first) or any(
        isinstance(c, str) and c in first and not c.isdigit() for c in choice
    ):
        return True
    if cells.shape[0] == 1:
        return False
    over_numbers = (cells.kinds[0] == WORD) & (cells.kinds[1] == NUMBER)
    if np.delete(over_numbers, texts).any():
        return True
    seen_again = np.isin(cells.codes[0, texts], cells.codes[1:, texts]).any()
    return not seen_again and any(_COLUMN_TITLE.fullmatch(first[k]) for k in texts)


def _edges(cells: Cells, rows: slice, source: int, target: int, weights: Array | None) -> Edges:
    codes = [cells.codes[rows, column] for column in (source, target)]
    used = np.zeros(len(cells.words), bool)
    used[codes[0]] = used[codes[1]] = True
    for code in np.flatnonzero(used & (cells.word_kinds == BLANK)).tolist():
        row = rows.start + int(np.argmax((codes[0] == code) | (codes[1] == code)))
        raise InputError(
            f"Line {cells.line(row)} lacks an end of its link. Fill it in or remove it."
        )
    words = [cells.words[code] for code in np.flatnonzero(used).tolist()]
    if all(re.fullmatch(r"0|-?[1-9]\d{0,14}(\.0*)?|\d\.\d+e\+\d\d|0\.0*", word) for word in words):
        values = [cells.values[rows, column] for column in (source, target)]
        ids = [
            column.astype(np.int64) for column in values if np.abs(column).max(initial=0) < 2**53
        ]
        if len(ids) == 2 and all(np.array_equal(*pair) for pair in zip(ids, values, strict=True)):
            return numbered(ids[0], ids[1], weights)
    if used[0]:
        sources, targets = (np.array(cells.texts(rows, k), object) for k in (source, target))
        return numbered(sources, targets, weights)
    edges = numbered(codes[0], codes[1], weights)
    return edges._replace(names=as_names(words))


def matrix_in(cells: Cells) -> Grid:
    """The numbers of a table, with the names above and beside them."""
    names = name_columns(cells)
    left = next(k for k in range(cells.shape[1] + 1) if k not in names)
    if left == cells.shape[1]:
        left = min(left - 1, 1)  # so that the first word among the weights is named
    top = _header_rows(cells, left)
    if top >= 2 and _is_numbering(cells, top, left):
        return _numbered_matrix(cells, top, left)
    top = top or int(_has_numeric_header(cells, left))
    left = left or int(_has_numeric_labels(cells, top))
    if top == cells.shape[0] or left == cells.shape[1]:
        raise InputError("The table holds no numbers. A network is a matrix or a list of links.")
    rows = _joined([cells.texts(slice(top, None), k) for k in range(left)])
    columns = _joined([cells.row(k)[left:] for k in range(top)])
    excused = None
    if rows and columns and (any(map(is_margin, rows)) or any(map(is_margin, columns))):
        excused = np.logical_or.outer(list(map(is_margin, rows)), list(map(is_margin, columns)))
    values, blank = cells.numbers(top, slice(left, None), excused)
    if cells.short_line is not None and blank is not None and _ends_early(blank, values):
        raise InputError(
            f"Line {cells.short_line} has fewer cells than the others. Complete it (0 means no link)."
        )
    notes = cells.notes
    if top and cells.kinds[0, -1] == NUMBER:
        notes += (f"The numbers on line {cells.line(0)} were read as a header.",)
    if rows and columns and isinstance(rows[0], int) != isinstance(columns[0], int):
        rows, columns = [str(name) for name in rows], [str(name) for name in columns]
    return Grid(values, rows, columns, blank, notes)


def _ends_early(blank: Array, values: Array) -> bool:
    """Short lines are a fault, unless this table leaves cells blank in place of 0."""
    return bool((values == 0).any() or not (blank[:, :-1] & ~blank[:, 1:]).any())


def _header_rows(cells: Cells, left: int) -> int:
    for top, kinds in enumerate(cells.kinds[:4, left:]):
        words = [w for w, kind in zip(cells.row(top)[left:], kinds, strict=True) if kind == WORD]
        if not words or len(words) < np.sum(kinds == NUMBER) or len(words) < len(kinds) / 4:
            return top
        lettered = any(character.isalpha() for word in words for character in word)
        if top and (not lettered or len(words) < len(kinds) / 2 or max(map(len, words)) == 1):
            return top
    return 1


def _joined(parts: list[list[str]]) -> list[Any] | None:
    """Names from one row or column, or from several such as genus and species."""
    return (
        as_names([" ".join(filter(None, p)) for p in zip(*parts, strict=True)]) if parts else None
    )


def _are_ids(values: Array) -> bool:
    whole = np.isfinite(values).all() and (values % 1 == 0).all() and (values >= 0).all()
    return bool(whole and len(np.unique(values)) == len(values))


def _counts(values: Array) -> bool:
    return len(values) > 0 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _has_numeric_header(cells: Cells, left: int) -> bool:
    """Whether a first row of numbers names the columns."""
    (n_rows, width), first = cells.shape, cells.values[0]
    if n_rows < 2 or width < 2 or not _are_ids(first[1:]):
        return False
    if cells.kinds[0, 0] != NUMBER:
        corner = cells.row(0)[0]
        if not left:
            return _are_ids(cells.values[1:, 0]) and (width > 2 or corner == "")
        labels = cells.texts(slice(1, None), 0)
        return bool(_ROW_LABELS.fullmatch(corner)) or set(cells.row(0)[1:]) <= set(labels)
    body = cells.values[1:HEAD]
    if left or not _are_ids(first) or np.array_equal(first, cells.values[:, 0]):
        return False
    fractional = bool((body[np.isfinite(body)] % 1).any())
    if n_rows == width + 1 and np.array_equal(
        body[:, : HEAD - 1], body[:, : HEAD - 1].T, equal_nan=True
    ):
        return width >= 3 or _counts(first)
    rising = bool((np.diff(first) > 0).all())
    return (_counts(first) and (width >= 5 or n_rows == width + 1)) or (
        rising and fractional and width > 2
    )


def _has_numeric_labels(cells: Cells, top: int) -> bool:
    """Whether a first column of numbers names the rows, or gives their times."""
    first = cells.values[top:, 0]
    if not top or cells.shape[1] < 2 or not np.isfinite(first).all():
        return False
    header = cells.row(top - 1)
    if header[0] == "" or (
        _ROW_LABELS.fullmatch(header[0]) and len(np.unique(first)) == len(first)
    ):
        return True
    same_names = _are_ids(first) and bool(np.isin(cells.values[0, 1:], first).any())
    return (cells.kinds[0, 0] == WORD and same_names) or (_counts(first) and len(first) >= 5)


def _is_numbering(cells: Cells, top: int, left: int) -> bool:
    """The Interaction Web Database numbers its species in a row and a column of their own."""
    return top + 1 < len(cells.kinds) and cells.kinds[top, left] == WORD


def _numbered_matrix(cells: Cells, top: int, left: int) -> Grid:
    columns = _joined([cells.row(k)[left + 1 :] for k in range(top)]) or []
    rows = _joined([cells.texts(slice(top + 1, None), k) for k in range(left)]) or []
    width = columns.index("") if "" in columns else len(columns)
    notes = (*cells.notes, "A name is joined from several cells; repeated ones get their number.")
    if width < len(columns):
        notes += (f"Left out {counted(len(columns) - width, 'column')} that name no species.",)
    values, blank = cells.numbers(top + 1, slice(left + 1, left + 1 + width))
    rows = _told_apart(rows, cells.texts(slice(top + 1, None), left))
    columns = _told_apart(columns[:width], cells.row(top)[left + 1 :])
    return Grid(values, rows or None, columns or None, blank, notes)


def _told_apart(names: list[Any], numbers: list[str]) -> list[Any]:
    count = Counter(names)
    return [f"{n} #{k}" if count[n] > 1 else n for n, k in zip(names, numbers, strict=False)]
