"""Every command, and the Go and Python interfaces, on a small and a large database. The yardstick is the sqlite3 shell's dump of `results`."""

import importlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import ROOT, compare, heading, query, require, row, scratch, sweep, timed

sys.path.insert(0, os.path.join(ROOT, "python"))
import sweepdb

Timings = Iterator[tuple[str, float]]


def write_grid(replicates: int) -> None:
    """It has 300 points."""
    grid = {"r": [0, 0.25, 0.5], "nu": [0.4, 0.8], "gamma": [0.01, 0.02, 0.05, 0.1, 0.15], "n": list(range(20, 220, 20)), "d": 24}
    Path("grid.json").write_text(json.dumps({"grid": grid, "replicates": replicates}))


def train(size: int, lr: float, method: str, seed: int) -> Iterator[dict[str, float]]:
    for step in range(1, 51):
        loss = 1 + 4 / size**0.4 + 2 / step**0.5 + (lr - 0.1) ** 2 + 0.01 * (method == "b") + 0.001 * (seed * 7 % 5)
        yield {"step": step, "loss": loss, "latency": size * 0.01}


def seconds(*words: str) -> float:
    start = time.perf_counter()
    done = subprocess.run(["sweep", *words], capture_output=True, text=True, check=False)
    require(done.returncode == 0, f"sweep {' '.join(words)}: {done.stderr}")
    return time.perf_counter() - start


def each(*commands: str) -> Timings:
    for command in commands:
        yield f"`{command}`", seconds(*command.split())


def dump() -> float:
    return timed(lambda: subprocess.run(["sqlite3", "sweep.db", "SELECT * FROM results"], stdout=subprocess.DEVNULL, check=True))


def on_a_grid(replicates: int) -> Timings:
    write_grid(replicates)
    yield from each("plan grid.json", "shard grid --count=4 --dir=shards", "resume")
    yield "The yardstick", dump()
    yield "`plan` again", seconds("plan", "grid.json")
    yield from each("status", "runs --sort=excess_risk", "report rates", "report means", "report best --over=gamma", "report bounds")
    yield from each("report grid --rows=r --cols=n", "report phase --rows=r --cols=nu --plot=phase.svg", "html --output=page.html")
    yield from each("export --output=runs.jsonl", "export --output=runs.csv", "import runs.csv --db=imported.db")
    yield "`query`, a mean for each n", seconds("query", "SELECT n, avg(excess_risk) FROM results GROUP BY n")
    yield from each("check", "backup copy.db", "merge copy.db --db=merged.db", "compact", "retry grid", "cancel grid")
    yield "Python: `frame`", timed(partial(sweepdb.frame, db=Path("sweep.db").resolve()))
    yield "Python: `query` of all rows", timed(partial(sweepdb.query, "SELECT * FROM results", db=Path("sweep.db").resolve()))
    yield from each("remove grid --yes")
    for name, took in json.loads(subprocess.run(["api", "grid.json", "api.db"], capture_output=True, check=True).stdout).items():
        yield f"Go: `{name}`", took


def on_a_function(replicates: int) -> Timings:
    """It has 60 points, with curves of 50 steps."""
    grid = {"size": [10, 30, 100, 300, 1000, 3000], "lr": [0.01, 0.03, 0.1, 0.3, 1], "method": ["a", "b"]}
    spec = {"function": f"{Path(__file__).resolve()}:train", "python": sys.executable, "grid": grid, "replicates": replicates}
    Path("train.json").write_text(json.dumps(spec))
    yield from each("run train.json")
    first, second = (found["run_id"] for found in query("SELECT run_id FROM results LIMIT 2"))
    for command in ("show", "logs", "files", "rerun"):
        yield f"`{command}`", seconds(command, first)
    yield "`compare`", seconds("compare", first, second)
    yield "`tag`", seconds("tag", first, "paper")
    yield "`note`", seconds("note", first, "smooth")
    yield from each(
        "report curves --metric=loss --plot=curves.svg",
        "report means --metric=min(loss)",
        "report versus --metric=loss --over=method --baseline=a --best-over=lr",
        "report pareto --minimize=loss,latency",
        "report importance --metric=loss",
        "report law --metric=loss --x=size --best-over=lr",
    )
    yield "`html` with curves", seconds("html", "--output=page.html")
    yield "Python: `curves`", timed(partial(sweepdb.curves, db=Path("sweep.db").resolve()))
    yield from each("record tries lr=0.1 -- true")


def survey(title: str, timings: Callable[[int], Timings], small: int, large: int) -> None:
    importlib.import_module("pandas")  # so that its start is not timed
    columns = []
    for replicates in (small, large):
        with scratch():
            columns.append(dict(timings(replicates)))
    heading(f"{title} (s)", "Command", "Small", "Large")
    for name in sorted(columns[1], key=lambda name: -columns[1][name]):
        row(name, *(f"{column[name]:.2f}" for column in columns))


def against_the_dump() -> None:
    heading("300,000 runs, against the dump (ms)", "Case", "The dump", "sweep", "Ratio")

    def plan(*words: str) -> float:
        Path("planned.db").unlink(missing_ok=True)
        return 1e3 * seconds("plan", "grid.json", *words, "--db=planned.db")

    def export(ending: str) -> float:
        return 1e3 * seconds("export", f"--output=runs.{ending}")

    with scratch():
        write_grid(1000)
        sweep("plan", "grid.json")
        sweep("resume")
        cases: dict[str, Callable[[], float]] = {
            "Plan, with 1,000 seeds": plan,
            "Plan, with one seed": partial(plan, "n={from: 1, to: 10000, step: 1}", "--replicates=1"),
            "Export as CSV": partial(export, "csv"),
            "Export as Parquet": partial(export, "parquet"),
        }
        for case, work in cases.items():
            compare(case, lambda: 1e3 * dump(), work, 3)
        print(f"\nA run takes {os.path.getsize('sweep.db') / 300_000:.0f} bytes.")


if __name__ == "__main__":
    print(f"\n`sweep --version` takes {statistics.median(seconds('--version') for _ in range(9)):.3f} s.")
    survey("600 and 120,000 runs of sgd", on_a_grid, 2, 400)
    survey("120 and 6,000 runs of a Python function", on_a_function, 2, 100)
    against_the_dump()
