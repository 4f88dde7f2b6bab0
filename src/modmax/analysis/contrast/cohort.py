"""A cohort from a participants table and a folder of matrices or time series, matched by id."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from modmax import readers
from modmax.analysis.contrast.covariates import check_spelling, is_blank
from modmax.errors import InputError, check_choice, counted, listing
from modmax.network import Network, Stack
from modmax.network.series import correlate
from modmax.readers.files import PathLike, matching, naming
from modmax.readers.networks import located, side_data

_PATH = "\0path"  # a column that no user's table has


def read_cohort(
    participants: PathLike,
    folder: PathLike,
    *,
    columns: Sequence[str] = (),
    id_column: str | None = None,
    group: str | None = None,
    groups: Sequence[str] | None = None,
    drop_incomplete: bool = False,
    **options: Any,
) -> tuple[Stack, list[Path]]:
    """A network for each row of a participants table, with the rows as attributes; and the files.

    Parameters
    ----------
    participants, folder
        A table, and a folder or pattern of matrices or of time series, which are correlated.
    columns
        The columns that every subject must have a value in.
    id_column
        The column of ids or file names. By default, the one that names the most files.
    group, groups
        The column of groups or conditions, which also tells a subject's files apart, and the
        values of it to keep.
    drop_incomplete
        Leave out, with a note, the rows that lack a file or a value. By default they are an error.
    **options
        As for `read`.

    Examples
    --------
    >>> folder = getfixture("tmp_path")
    >>> _ = (folder / "participants.csv").write_text("id,age\\nsub-2,40\\nsub-1,30")
    >>> for name in ("sub-1_fc", "sub-2_fc"):
    ...     np.save(folder / name, 1 - np.eye(3))
    >>> read_cohort(folder / "participants.csv", folder)[0].attributes["age"].to_dict()
    {'sub-1_fc': 30, 'sub-2_fc': 40}
    """
    table = readers.read_table(participants)
    notes, used = list(table.attrs["notes"]), [*columns, *([group] if group else [])]
    for name in [*used, *([id_column] if id_column else [])]:
        check_choice("column", name, list(table.columns))
    files = [
        f for f in readers.network_files(folder) if f.resolve() != Path(participants).resolve()
    ]
    id_column = id_column or _id_column(table.drop(columns=group or []), files)
    notes.append(f"Subjects were matched to files by the column {id_column}.")
    table[_PATH] = _files_of(table, id_column, group, files)
    taken = set(table[_PATH])
    if spare := [file.name for file in files if file not in taken]:
        notes.append(f"No row names {counted(len(spare), 'file')}, not used: {listing(spare)}.")
    if group:
        table[group] = table[group].map(_as_text, na_action="ignore")
        check_spelling(table[group])
        table = _chosen(table, group, groups, notes) if groups else table
    table = _complete(table, id_column, used, drop_incomplete, notes)
    table = table.assign(**{name: _retyped(table[name]) for name in set(columns) - {group}})
    table = table.sort_values(_PATH, key=lambda paths: paths.map(str), ignore_index=True)
    paths = table.pop(_PATH).tolist()
    stems = [readers.stem_of(path) for path in paths]
    names = stems if len(set(stems)) == len(stems) else list(map(str, paths))
    stack = Stack(_networks(paths, options), layer_names=names, attributes=table)
    return stack.replace(notes=(*notes, *stack.notes)), paths


def split(
    cohort: Stack,
    group: str,
    groups: Sequence[str] | None = None,
    paired_by: str | None = None,
    drop_incomplete: bool = False,
) -> dict[str, Stack]:
    """The two groups of a cohort. With `paired_by`, layers are named after that column."""
    table = cohort.attributes
    levels = list(groups or sorted(table[group].unique()))
    if len(set(levels)) != 2:
        raise InputError(
            f"{group} has {counted(len(set(levels)), 'value')} ({listing(levels)}), and a contrast "
            "needs two. Choose them with --groups, or test a number with --variable."
        )
    if paired_by is None:
        return {level: cohort[(table[group] == level).to_numpy()] for level in levels}
    ids = table[paired_by].map(_as_text)
    if len(twice := ids[table.duplicated([paired_by, group])]):
        raise InputError(f"{listing(twice.unique())}: several rows for one {group}. Keep one.")
    alone, notes = ~ids.duplicated(keep=False), list(cohort.notes)
    if alone.all():
        raise InputError(f"No {paired_by} has a row for both {levels[0]} and {levels[1]}.")
    if alone.any():
        _leave_out(f"only one {group} for {listing(ids[alone], 10)}", drop_incomplete, notes)
    masks = {level: ((table[group] == level) & ~alone).to_numpy() for level in levels}
    return {
        level: cohort[mask].replace(layer_names=tuple(ids[mask]), notes=tuple(notes))
        for level, mask in masks.items()
    }


def _chosen(table: Any, group: str, groups: Sequence[str], notes: list[str]) -> Any:
    counts = table[group].value_counts().sort_index()
    for level in groups:
        check_choice(group, level, list(counts.index))
    others = counts[~counts.index.isin(groups)]
    if len(others):
        left = listing(f"{level} ({count})" for level, count in others.items())
        notes.append(f"Rows with another {group} were not used: {left}.")
    return table[~table[group].isin(others.index)]


def _retyped(column: Any) -> Any:
    """A column is text for the sake of one word, even if that row has been left out since."""
    values = pd.to_numeric(column, errors="coerce")
    codes = column.astype(str).str.match(r"0\d").any()
    return column if codes or values.isna().any() else values


def _as_text(value: Any) -> str:
    """A blank elsewhere in its column makes 1 into 1.0."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _id_column(table: Any, files: list[Path]) -> str:
    """Columns of numbers are left to the user to name: an age of 23 is not sub-23."""
    reach = {
        name: len({place for found in matching(list(map(str, column)), files) for place in found})
        * column.nunique()
        for name, column in table.items()
        if not pd.api.types.is_numeric_dtype(column)
    }
    if not any(reach.values()):
        raise InputError(
            f"No column of ids ({listing(table.columns)}) names the files "
            f"({listing((file.name for file in files), 3)}). Choose one with --id; subjects are "
            "never matched by their order."
        )
    return str(max(reach, key=lambda name: reach[name]))


def _files_of(table: Any, id_column: str, group: str | None, files: list[Path]) -> list[Any]:
    """Each row's file, or None."""
    ids = table[id_column].map(_as_text).tolist()
    found = [set(places) for places in matching(ids, files)]
    if group:  # sub-01 has both sub-01_rest and sub-01_task
        repeated, levels = table[id_column].duplicated(keep=False), table[group].map(_as_text)
        plain, sessions = (matching(list(start + levels), files) for start in ("", "ses-"))
        for row, places in enumerate(found):
            fitting = places & {*plain[row], *sessions[row]}
            found[row] = fitting if repeated.iloc[row] else fitting or places
    rows = [row for row, places in enumerate(found) if places]
    for row in rows:
        if len(found[row]) > 1:
            raise InputError(
                f"Several files fit {ids[row]}: {listing(files[k].name for k in found[row])}. "
                "Give a pattern such as 'folder/*_fc.csv', or a column of file names."
            )
    paths = pd.Series([files[min(places)] if places else None for places in found], dtype=object)
    if len(shared := paths[paths.notna() & paths.duplicated()]):
        raise InputError(f"Several rows fit {shared.iloc[0].name}. Give each file one row.")
    return list(paths)


def _complete(table: Any, id_column: str, used: list[str], drop: bool, notes: list[str]) -> Any:
    for column in (_PATH, *used):
        lacking = is_blank(table[column])
        if lacking.any():
            who = listing(table.loc[lacking, id_column], 10)
            problem = f"no {'file' if column == _PATH else column} for {who}"
            _leave_out(problem, drop and not lacking.all(), notes)
            table = table[~lacking]
    return table


def _leave_out(problem: str, allowed: bool, notes: list[str]) -> None:
    if not allowed:
        raise InputError(
            f"There is {problem}. Correct that, or leave them out with --drop-incomplete."
        )
    notes.append(f"Left out, since there is {problem}.")


def _networks(paths: list[Path], options: dict[str, Any]) -> list[Network]:
    sides = ("names", "coords", "distances")
    options = options | dict(zip(sides, side_data(*map(options.get, sides)), strict=True))
    return [_network(path, options) for path in paths]


def _network(path: Path, options: dict[str, Any]) -> Network:
    content = readers.read_matrix_or_series(path, **options)
    if isinstance(content, Network):
        return content
    with naming(path):
        # A thousand subjects' series would outweigh their matrices.
        net = correlate(content).replace(series=None)
        return located(net, options["coords"], options["distances"])
