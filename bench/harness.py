"""Running sweep, timing things in turn, and printing Markdown tables."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from typing import Any

ROOT = os.path.abspath(os.path.join(os.path.dirname(__file__), ".."))


@dataclass
class Outcome:
    seconds: float
    megabytes: float
    stdout: str


def sweep(*args: str, kernel: str = "") -> Outcome:
    """Run sweep to its end, under a small parent so that the peak memory is its own."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-S", "-c", _MEASURE, usage.name, "sweep", *args],
            env=os.environ | {"SWEEP_KERNEL": kernel},
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        require(done.returncode == 0, f"sweep {' '.join(args)}: {done.stderr}")
        return Outcome(seconds, int(usage.read()) / 1024, done.stdout)


_MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(str(usage.ru_maxrss))
sys.exit(status != 0)
"""


def query(sql: str, db: str = "sweep.db") -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(sweep("query", sql, "--db", db, "--format", "json").stdout)
    return rows


@contextmanager
def scratch() -> Iterator[None]:
    """Work in an empty folder on the disk that holds the checkout."""
    with tempfile.TemporaryDirectory(dir=os.path.join(ROOT, "bin")) as folder, chdir(folder):
        yield


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"the benchmark is void: {what}")


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def _digits(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio < 2 else f"{ratio:.1f}"


def compare(case: str, ours: Callable[[], float], theirs: Callable[[], float], rounds: int = 7) -> float:
    """Take two costs in turn, so that a slow spell hits both. Print medians, and the range of their ratios. Return our median."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    ratios = [b / a for a, b in pairs]
    row(
        case,
        f"{statistics.median(a for a, _ in pairs):,.0f}",
        f"{statistics.median(b for _, b in pairs):,.0f}",
        f"{_digits(statistics.median(ratios))}× ({_digits(min(ratios))} to {_digits(max(ratios))})",
    )
    return statistics.median(a for a, _ in pairs)
