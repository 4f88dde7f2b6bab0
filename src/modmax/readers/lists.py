"""A table as a list of links."""

import re

import numpy as np

from modmax._types import Align, Array, Kind
from modmax.errors import InputError
from modmax.network.columns import (
    Choice,
    are_links,
    choose_columns,
    describe_columns,
    fitting_ends,
    known_ends,
)
from modmax.network.edges import Edges, from_edges, numbered, numbered_by_id
from modmax.network.margins import is_margin
from modmax.network.naming import check_names
from modmax.network.sources import Source
from modmax.network.spelling import refuse_two_spellings
from modmax.readers.cells import BLANK, HEAD, NUMBER, WORD, Cells, as_names

_COLUMN_TITLE = re.compile(
    r"(.*[\W_])?(species|taxon|node|name|id|gene|protein|region|plant|host|actor|partner)s?"
    r"[\W_]?[12ab]?",
    re.IGNORECASE,
)
_TYPED_BY_HAND = 10_000  # in longer lists of names, case is meant
_WHOLE_ID = re.compile(r"-?(0|[1-9]\d{0,14})(\.0*)?|\d(\.\d+)?e\+0\d", re.ASCII)


def is_edge_list(cells: Cells, kind: Kind | None) -> bool:
    n_rows, width = cells.shape
    if width < 2 or (n_rows == 1 and width > 3):
        return False
    header, names = cells.row(0), cells.name_columns
    labels = cells.texts(slice(1, HEAD), names[0] if names else 0)
    if names and len(set(header[1:]) & set(labels)) > max(2, width / 2):
        return False
    if width < 200 and (ends := fitting_ends(header, names)):
        numeric = cells.values[1:HEAD, ends[:2]][cells.kinds[1:, ends[:2]] == NUMBER]
        if not np.modf(numeric)[0].any():
            return True
    if {name.lower() for name in header} & {*"wxyz"} == {*"xyz"} and n_rows > width + 1:
        raise InputError("This table holds coordinates, not a network. Give it as coords.")
    if len(names) >= 2:
        others = np.nan_to_num(np.delete(cells.values[1:HEAD], names, axis=1))
        enough = 3 if len(set(labels)) == len(labels) and names[1] > 1 else 4
        counts = others.size > 0 and others.shape[1] >= enough and np.mean(others == 0) > 0.2
        return not (counts or others.shape[1] > 20)
    top = int((cells.kinds[0] == WORD).any())
    if names:
        repeated = len(set(labels)) < 0.8 * len(labels) and header[0] != ""
        return width <= 3 and names[0] < 2 and (repeated or names[0] == 1)
    if width > 5 or n_rows == top or header[0] == "":
        return False
    if header[-1].lower() == "weight":
        return True
    verdict = are_links(cells.values[top:], kind)
    if verdict is None:
        raise InputError(
            f"These {width} columns of numbers may be a list of links or a matrix. For links, set "
            'kind to "undirected" or "directed", or set source to 1 and target to 2; for a matrix, '
            'set kind to "bipartite".'
        )
    return verdict


def links_in(cells: Cells, kind: Kind | None, align: Align | None, choice: Choice) -> Source:
    texts = cells.name_columns
    top = int(_has_column_titles(cells, texts, choice))
    header = cells.row(0) if top else [""] * cells.shape[1]
    body = cells.kinds[top:]
    numbers = [k for k in range(len(header)) if k not in texts and (body[:, k] == NUMBER).any()]
    if len(texts) > 2 and top:  # a column that never changes names the site or the study
        varying = [k for k in texts if len(set(cells.texts(slice(top, HEAD), k))) > 1]
        texts = varying if len(varying) >= 2 else texts
    columns = choose_columns(header, texts, numbers, choice)
    notes = [*cells.notes, describe_columns(header, columns)]
    ends = [columns.source, columns.target]
    for column in set(ends) - set(texts) if choice.source is None else ():
        if (np.modf(cells.values[top:HEAD, column])[0] > 0).any():
            raise InputError(
                f"Column {column + 1} holds fractions, which look like weights and not like nodes. "
                "A list of links needs two columns of nodes; set source and target to them."
            )
    if top:  # as when files are joined end to end
        suspects = np.flatnonzero(cells.worded[1:, ends[0]] == cells.codes[0, ends[0]]) + 1
        for row in suspects[cells.codes[suspects, ends[1]] == cells.codes[0, ends[1]]][:1]:
            raise InputError(f"Line {cells.line(row)} repeats the header. Remove it.")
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
    edges = _edges(cells, slice(top, end), ends, weights)
    if align is None and isinstance(edges.names[0], str) and len(edges.names) < _TYPED_BY_HAND:
        refuse_two_spellings(edges.names)
    return from_edges(edges, kind, columns.relation, notes)


def _has_column_titles(cells: Cells, texts: list[int], choice: Choice) -> bool:
    first, known = cells.row(0), known_ends(cells.row(0))
    chosen = any(isinstance(c, str) and c in first and not c.isdigit() for c in choice)
    if chosen or (known and known[2] == "arcs") or cells.shape[0] == 1:
        return chosen or known is not None
    over_numbers = (cells.kinds[0] == WORD) & (cells.kinds[1] == NUMBER)
    if np.delete(over_numbers, texts).any():
        return True
    names = cells.codes[1:, texts]
    if not texts or NUMBER in cells.kinds[0] or np.isin(cells.codes[0, texts], names).any():
        return known is not None and len(texts) > 2
    if known or any(_COLUMN_TITLE.fullmatch(first[k]) for k in texts):
        return True
    if choice.source is None and len(texts) == 2 and len(np.unique(names)) < names.size:
        source, target = (first[k] for k in texts)
        raise InputError(
            f"{source!r} and {target!r} occur on line {cells.line(0)} only, so it may be a header "
            "or a link. Set source and target to those names if it is a header, or to "
            f"{texts[0] + 1} and {texts[1] + 1} if it is a link."
        )
    return False


def _edges(cells: Cells, rows: slice, ends: list[int], weights: Array | None) -> Edges:
    codes = [cells.codes[rows, column] for column in ends]
    used = np.zeros(len(cells.words), bool)
    for column in ends:
        used[cells.worded[rows, column]] = True
    scanned, used[0] = used[0] or len(cells.worded) < rows.stop, False
    for code in np.flatnonzero(used & (cells.word_kinds == BLANK)).tolist():
        line = cells.line(rows.start + int(np.argmax((codes[0] == code) | (codes[1] == code))))
        raise InputError(f"Line {line} lacks an end of its link. Fill it in or remove it.")
    words = [cells.words[code] for code in np.flatnonzero(used).tolist()]
    if len(codes[0]) and all(map(_WHOLE_ID.fullmatch, words)):
        sources, targets = (cells.values[rows, column] for column in ends)
        if edges := numbered_by_id(sources, targets, weights):
            return edges
    if scanned:  # numbers among the names
        sources, targets = (np.array(cells.texts(rows, column), object) for column in ends)
        return numbered(sources, targets, weights)
    names = as_names(words)
    check_names(names, "node")
    return numbered(codes[0], codes[1], weights)._replace(names=names)
