"""A DataFrame as a network: a matrix with names, or a list of links."""

from typing import Any

import numpy as np

from modmax._types import Array, Kind
from modmax.errors import InputError
from modmax.network.columns import Choice, choose_columns, describe_columns, fitting_ends
from modmax.network.edges import from_edges, numbered
from modmax.network.grid import Grid, from_grid
from modmax.network.sources import Source, is_instance


def from_frame(frame: Any, kind: Kind | None) -> Source:
    """Links if two columns name their ends; else a matrix, named by the index or a first column."""
    if frame.empty:
        raise InputError(f"The network is empty: its table has shape {frame.shape}.")
    header = ["" if isinstance(name, int) else str(name) for name in frame.columns]
    loose = [k for k, dtype in enumerate(frame.dtypes) if dtype.kind not in "biuf"]
    texts = [k for k in loose if _holds_names(frame.iloc[:, k])]
    named_rows = frame.index.dtype.kind not in "iu"
    if not named_rows and (fitting_ends(header, texts) or len(texts) >= 2):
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
    edges = numbered(ends.iloc[:, 0].to_numpy(), ends.iloc[:, 1].to_numpy(), weights)
    return from_edges(edges, kind, columns.relation, [describe_columns(header, columns)])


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
