"""Timing and reporting for every benchmark. A script yields `Row`s and ends with `main(rows)`."""

import os
import statistics
import sys
import time
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

DATA = Path(os.environ.get("MODMAX_DATA", "data"))


class Row(NamedTuple):
    work: str
    input: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    quality: str = ""  # ours, then the peer's: Q, an error, a share


def timed(work, seconds=1.0, most=200, warm=True):
    """The median time of `work(seed)` over about `seconds`, and the result of each run."""
    if warm:
        work(0)
    times, results = [], []
    while sum(times) < seconds and len(times) < most:
        start = time.perf_counter()
        results.append(work(len(times) + 1))
        times.append(time.perf_counter() - start)
    return statistics.median(times), results


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size or unit == "µs":
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def main(*parts):
    """Print the rows of each part as a Markdown table. Arguments choose parts by name."""
    print("| Work | Input | modmax | Peer | Its time | Ratio | Quality: modmax / peer |")
    print("|---|---|--:|---|--:|--:|---|")
    with threadpool_limits(1):
        for part in parts:
            for row in part() if part.__name__ in sys.argv[1:] or not sys.argv[1:] else ():
                peer = ["", ""]
                if row.peer_seconds is not None:
                    peer = [duration(row.peer_seconds), f"{row.peer_seconds / row.seconds:.1f}×"]
                cells = [row.work, row.input, duration(row.seconds), row.peer, *peer, row.quality]
                print(f"| {' | '.join(cells)} |", flush=True)
