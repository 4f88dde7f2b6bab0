"""How kernels are compiled and cached.

`@kernel` is for functions that Python calls. `@inner` is for functions that only kernels call;
they cannot allocate, which spares them all reference counting.
"""

import contextlib
import functools
import hashlib
import pickle
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import caching, cgutils
from numba.extending import intrinsic, overload

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_INNER = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and cache on disk where a folder is writable."""
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    with contextlib.suppress(RuntimeError):  # no writable folder: compile in each process
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """Compile a function that kernels call and that allocates nothing."""
    return cast(Function, numba.njit(function, **_INNER))


def inline(function: Function) -> Function:
    """Like `inner`, for a function so short that the call would cost more than its work."""
    return cast(Function, numba.njit(function, forceinline=True, **_INNER))


def summing(function: Function) -> Function:
    """Like `inner`, but sums may be reordered so that they vectorise. Not for gains."""
    return cast(Function, numba.njit(function, fastmath={"reassoc"}, **_INNER))


def generic(function: Function) -> Function:
    """Declare an `inline` function whose body depends on the named tuple that it gets first."""
    bodies: dict[type, Callable[..., Any]] = {}

    @functools.wraps(function)
    def choose(form: Any, *_: Any) -> Callable[..., Any]:
        return bodies[form.instance_class]

    overload(function, jit_options=_INNER | {"forceinline": True}, strict=False)(choose)
    cast(Any, function).bodies = bodies
    return function


def implements(declared: Any, form: type) -> Callable[[Function], Function]:
    """Give the body of a `generic` function for one named tuple."""

    def register(body: Function) -> Function:
        declared.bodies[form] = body
        return body

    return register


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. It is harmless past the array's end."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.gep(data, [context.cast(builder, arguments[1], index, numba.intp)])
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, to keep, as data
        form = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(f.type for f in flags)])
        function = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), *flags])
        return context.get_dummy_value()

    return numba.void(array, index), emit


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache, made to notice a change in a callee and to stand concurrent writers."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        room = Path(function.__code__.co_filename).parent
        self._cache_file = _Entries(Path(self._cache_path), self._impl.filename_base, room)

    def save_overload(self, signature: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs the cache, not the result
            super().save_overload(signature, data)


class _Entries:
    """One file per compiled signature. Numba's shared index can mix them up between processes."""

    def __init__(self, folder: Path, name: str, room: Path) -> None:
        self.folder, self.name = folder, name
        self.stamp = _source_stamp(room)

    def _path(self, key: Any) -> Path:
        signature, machine, _ = key
        digest = hashlib.sha256(repr((signature, machine)).encode()).hexdigest()
        return self.folder / f"{self.name}.{digest[:16]}.nbc"

    def load(self, key: Any) -> Any:
        try:
            stamp, _, payload = self._path(key).read_bytes().partition(b"\n")
            return pickle.loads(payload) if stamp == self.stamp else None
        except (OSError, EOFError, pickle.UnpicklingError):  # absent, or cut short by a crash
            return None

    def save(self, key: Any, data: Any) -> None:
        draft = self.folder / f"{uuid.uuid4().hex}.tmp"
        try:
            draft.write_bytes(self.stamp + b"\n" + numba.core.serialize.dumps(data))
            draft.replace(self._path(key))
        finally:
            draft.unlink(missing_ok=True)


@functools.cache
def _source_stamp(room: Path) -> bytes:
    """A digest of all that a kernel may call: its own room's kernels and the random numbers."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in [_PACKAGE / "_jit.py", _PACKAGE / "_random.py", *sorted(room.glob("*.py"))]:
        source = path.read_bytes()
        if b"_jit" in source:
            digest.update(source)
    return digest.hexdigest().encode()
