"""A DataFrame or an array as a network: a matrix, or a list of links."""

import contextlib
from typing import Any

import numpy as np

from modmax._types import Array, Kind
from modmax.errors import InputError
from modmax.network.columns import Choice, are_links, choose_columns, describe_columns, fitting_ends
from modmax.network.edges import from_edges, numbered
from modmax.network.grid import Grid, from_grid, refuse_series
from modmax.network.sources import Source, is_instance


def from_array(data: Any, kind: Kind | None) -> Source:
    """A matrix, unless its shape and numbers show it to be links or a time series."""
    if kind == "bipartite":
        return Source(data, kind)
    array: Array = np.empty(0)
    with contextlib.suppress(TypeError, ValueError):  # `as_matrix` says what is wrong
        array = np.asarray(data) if isinstance(data, np.ndarray | list | tuple) else array
    oblong = array.ndim == 2 and 0 < len(array) != array.shape[1] > 0
    if oblong and array.dtype.kind in "iuf":
        if _lists_links(array, kind):
            import pandas as pd

            return from_frame(pd.DataFrame(array), kind)
        if kind is None and array.min() < 0:
            refuse_series(Grid(array))
    return Source(data, kind)


def from_frame(frame: Any, kind: Kind | None) -> Source:
    """Links if two columns name their ends; else a matrix, named by the index or a first column."""
    if frame.empty:
        raise InputError(f"The network is empty: its table has shape {frame.shape}.")
    if frame.columns[0] == "Unnamed: 0" and frame.shape[1] > 1:  # an index, read as a column
        frame = frame.iloc[:, 1:].set_axis(frame.iloc[:, 0].to_numpy())
    named_rows = frame.index.dtype.kind not in "iu"
    if frame.index.nlevels == 2 and frame.shape[1] == 1:  # as groupby and stack leave links
        frame, named_rows = frame.reset_index(allow_duplicates=True), False
    numbered_columns = frame.columns.dtype.kind in "iu"
    header = ["" if numbered_columns else str(name) for name in frame.columns]
    loose = [k for k, dtype in enumerate(frame.dtypes) if dtype.kind not in "biuf"]
    texts = [k for k in loose if _holds_names(frame.iloc[:, k])]
    if len(texts) >= 2 or (not named_rows and fitting_ends(header, texts)):
        return _from_links(frame, header, texts, kind)
    narrow = not (named_rows or texts) and 3 >= len(header) != len(frame)
    if narrow and (header[-1].lower() == "weight" or _lists_links(_numbers(frame), kind)):
        return _from_links(frame, header, texts, kind)
    if not named_rows and texts == [0]:
        frame = frame.iloc[:, 1:].set_axis(frame.iloc[:, 0])
    rows, columns = _names(frame.index), _names(frame.columns)
    if {type(name) for name in rows} != {type(name) for name in columns}:
        # pandas reads a header of numbers as text, and the same names in the index as numbers.
        same = {str(name): name for name in rows}
        columns = [same.get(str(name), name) for name in columns]
    heading = " ".join(str(axis.name or "") for axis in frame.axes)
    return from_grid(Grid(_numbers(frame), rows, columns, heading=heading), kind)


def _lists_links(values: Array, kind: Kind | None) -> bool:
    """Bare numbers are usually a matrix, so they are read as links only if `kind` says so."""
    links = values.shape[1] in (2, 3) and bool(are_links(values, kind))
    if links and kind is None:
        raise InputError(
            f"These {values.shape[1]} columns of numbers look like a list of links. If they are, "
            'set kind to "undirected" or "directed"; for a matrix, set kind to "bipartite".'
        )
    return links


def _from_links(frame: Any, header: list[str], texts: list[int], kind: Kind | None) -> Source:
    numbers = [k for k in range(len(header)) if k not in texts]
    try:
        columns = choose_columns(header, texts, numbers, Choice())
    except InputError as error:
        cause = str(error).partition(" Set ")[0]
        raise InputError(f'{cause} Name them "source", "target" and "weight".') from None
    ends = frame.iloc[:, [columns.source, columns.target]]
    if (unnamed := ends.isna().any(axis=1)).any():
        raise InputError(f"The link in row {unnamed.idxmax()!r} lacks an end. Fill it in.")
    weights = None if columns.weight is None else _numbers(frame.iloc[:, [columns.weight]])[:, 0]
    edges = numbered(_ends(ends.iloc[:, 0]), _ends(ends.iloc[:, 1]), weights)
    return from_edges(edges, kind, columns.relation, [describe_columns(header, columns)])


def _ends(column: Any) -> Array:
    ends: Array = column.to_numpy()
    return ends if ends.dtype.kind in "iuf" else np.fromiter(_names(column), object, len(ends))


def _holds_names(column: Any) -> bool:
    import pandas as pd

    cells = column.iloc[:100].astype(object)
    return bool((pd.to_numeric(cells, errors="coerce").isna() & cells.notna()).mean() > 0.5)


def _names(index: Any) -> list[Any]:
    if is_instance(index, "pandas", "MultiIndex"):
        return [" ".join(map(str, parts)) for parts in index]
    return [name.strip() if isinstance(name, str) else name for name in index.tolist()]


def _numbers(frame: Any) -> Array:
    import pandas as pd

    dtype = np.float32 if (frame.dtypes == np.float32).all() else np.float64
    try:
        return np.asarray(frame.to_numpy(dtype, na_value=np.nan))
    except (TypeError, ValueError):
        unread = frame.apply(pd.to_numeric, errors="coerce").isna() & frame.notna()
        row, column = np.unravel_index(unread.to_numpy().argmax(), frame.shape)
        raise InputError(
            f"The cell in row {frame.index[row]!r}, column {frame.columns[column]!r} holds "
            f"{frame.iat[row, column]!r}, which is not a number. Replace it with one."
        ) from None
