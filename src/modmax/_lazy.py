"""Attributes that are computed on first use."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")


def cached_property(compute: Callable[[Any], Value]) -> "functools.cached_property[Value]":
    """Without Python 3.11's lock, which makes threads on different objects wait for each other."""
    attribute = functools.cached_property(compute)
    vars(attribute)["lock"] = contextlib.nullcontext()
    return attribute
