"""Refuse work that cannot fit in memory, before it is allocated."""

import contextlib
from pathlib import Path

from modmax.errors import InputError

_ALWAYS_FITS = 32 * 2**20  # asking the system costs more than work this small


def require(n_bytes: float, purpose: str, remedy: str = "") -> None:
    """Raise `InputError` unless `n_bytes` more can be allocated for `purpose`."""
    if n_bytes > _ALWAYS_FITS and n_bytes > (free := available()):
        raise InputError(
            f"{purpose} needs {_size(n_bytes)} of memory, and {_size(free)} is available. "
            + (remedy or "Use a smaller input or a machine with more memory.")
        )


def available() -> float:
    """Bytes left under the tightest of: free memory, `ulimit -v`, a container's or job's cap."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    if hasattr(psutil, "RLIMIT_AS"):
        cap = process.rlimit(psutil.RLIMIT_AS)[0]
        if cap != psutil.RLIM_INFINITY:
            room.append(cap - used.vms)
    room += [cap - used.rss for cap in _control_group_caps()]
    return float(max(0, min(room)))


def _control_group_caps() -> list[int]:
    """The caps that Docker or SLURM put on this process or on a group that holds it."""
    caps = []
    with contextlib.suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().strip().rpartition("::")[2])
        for folder in (group, *group.parents):
            with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
                caps.append(int(Path(f"/sys/fs/cgroup/{folder}/memory.max").read_text()))
    return caps


def _size(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e6:.0f} MB"
