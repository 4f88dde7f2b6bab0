"""Whether two results hold exactly the same data."""

import dataclasses

import numpy as np
import pandas as pd
from scipy import sparse


def assert_alike(first, second, where="result"):
    first, second = (x.item() if isinstance(x, np.generic) else x for x in (first, second))
    assert type(first) is type(second), where
    if dataclasses.is_dataclass(first):
        for name in (field.name for field in dataclasses.fields(first)):
            assert_alike(getattr(first, name), getattr(second, name), f"{where}.{name}")
    elif isinstance(first, pd.DataFrame):
        pd.testing.assert_frame_equal(first, second, check_exact=True, check_freq=False, obj=where)
        assert_alike(first.attrs, second.attrs, f"{where}.attrs")
    elif isinstance(first, pd.Series):
        pd.testing.assert_series_equal(first, second, check_exact=True, obj=where)
    elif isinstance(first, pd.Index):
        pd.testing.assert_index_equal(first, second, obj=where)
    elif sparse.issparse(first):
        assert_alike(first.toarray(), second.toarray(), where)
    elif isinstance(first, np.ndarray):
        np.testing.assert_array_equal(first, second, err_msg=where, strict=True)
    elif isinstance(first, dict):
        assert_alike(list(first.items()), list(second.items()), where)
    elif isinstance(first, list | tuple):
        for k, pair in enumerate(zip(first, second, strict=True)):
            assert_alike(*pair, f"{where}[{k}]")
    else:
        assert first == second or (first != first and second != second), where
