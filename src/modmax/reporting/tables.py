"""A result's tables as text, cut to a length that a page can hold."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from modmax.errors import counted, listing
from modmax.measures.connectors import roles
from modmax.modules import Modules
from modmax.network import Network, Stack
from modmax.storage.views import has_row_names, tables_of

MOST_ROWS, MOST_COLUMNS = 400, 32
_OPEN_ROWS = 15

# Figures show these, or they are excerpts of other tables.
_LEFT_OUT = {"allegiance", "difference", "null_distribution", "overview", "top", "top_nbs"}


class Table(NamedTuple):
    name: str
    size: str
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]  # by column
    cut: bool
    open: bool


def shown_tables(result: Any) -> list[Table]:
    """The short ones first."""
    tables = {name: table for name, table in tables_of(result).items() if name not in _LEFT_OUT}
    if isinstance(result, Modules) and isinstance(result.network, Network):
        tables["labels"] = tables["labels"].assign(
            **{
                name: values.to_numpy()
                for name, values in roles(result)[["c", "z", "role"]].items()
            }
        )
    if isinstance(result, Stack):
        tables["layers"] = result.attributes.assign(n_links=[net.n_links for net in result])
    shown = [_as_text(name, table) for name, table in tables.items() if table.size]
    return sorted(shown, key=lambda table: not table.open)


def _as_text(name: str, table: Any) -> Table:
    part = table.iloc[:MOST_ROWS, :MOST_COLUMNS]
    size = f"{counted(len(table), 'row')}, {counted(table.shape[1], 'column')}"
    cut, short = part.shape != table.shape, len(table) <= _OPEN_ROWS and table.shape[1] <= 12
    if has_row_names(part):
        part = part.reset_index(allow_duplicates=True, names=[n or "" for n in part.index.names])
    rows = [list(map(_cell, row)) for row in part.itertuples(index=False, name=None)]
    numeric = [dtype.kind in "iuf" for dtype in part.dtypes]
    return Table(name, size, list(map(str, part.columns)), rows, numeric, cut, short)


def _cell(value: Any) -> str:
    if pd.isna(value) is True:
        return "–"
    if isinstance(value, float | np.floating):
        return f"{value:.0f}" if 1e4 <= abs(float(value)) < 1e12 else f"{value:.4g}"
    text = str(value)
    return text if len(text) <= 400 else listing(text.split("; "), 20)
