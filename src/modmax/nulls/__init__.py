"""Null models. Pass one as `null=` for its expectation, or as `against=` for its random draws.

Every file here is imported, so a class with a `name` in a new file is all that a new null needs.
"""

import importlib
import pkgutil
from typing import Any

from modmax.nulls.base import BY_NAME, Null, named
from modmax.nulls.choice import as_null, default_null

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

_CLASSES = {null.__name__: null for null in BY_NAME.values()}

__all__ = ["BY_NAME", "Null", "as_null", "default_null", "named"]


def __getattr__(name: str) -> Any:
    if name not in _CLASSES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _CLASSES[name]


def __dir__() -> list[str]:
    return [*__all__, *_CLASSES]
