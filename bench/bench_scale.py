"""Time and peak memory with a million runs. It takes a quarter of an hour and 6 GB of disk."""

import os
import shutil
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Outcome, heading, query, require, row, scratch, sweep

GRID = ["r={from: 0, to: 0.9, count: 10}", "nu={from: 0.1, to: 1, count: 10}", "n={from: 1, to: 10, count: 10}", "d=1", "--name=big"]
MILLION = 10**6
PLAN, MERGE, MERGE_ANEW, EXPORT = "Plan", "Merge 100 shards into the database they came from", "Merge them into a new database", "Export to Parquet"


class Stages:
    """The slow stages of a sweep, in a folder of its own. Each can be taken again, but first after those before it."""

    def __init__(self, runs: int) -> None:
        self.runs = runs
        self.folder = Path(str(runs))
        self.folder.mkdir()
        self.shards: list[str] = []

    def sweep(self, *args: str, db: str) -> Outcome:
        return sweep(*args, f"--db={self.folder / db}")

    def take(self, name: str) -> Outcome:
        if name == PLAN:
            (self.folder / "planned.db").unlink(missing_ok=True)
            return self.sweep("plan", *GRID, f"--replicates={self.runs // 1000}", db="planned.db")
        if name == EXPORT:
            return self.sweep("export", f"--output={self.folder / 'big.parquet'}", db="merged.db")
        self.work_off_shards()
        (self.folder / "merged.db").unlink(missing_ok=True)
        if name == MERGE:
            shutil.copy(self.folder / "planned.db", self.folder / "merged.db")
        os.sync()
        outcome = self.sweep("merge", *self.shards, db="merged.db")
        done = query("SELECT count(*) AS n FROM outcomes WHERE state = 'done'", str(self.folder / "merged.db"))[0]["n"]
        require(done == self.runs, "the merge lost runs")
        return outcome

    def work_off_shards(self) -> None:
        if not self.shards:
            self.sweep("shard", "big", "--count=100", f"--dir={self.folder / 'shards'}", db="planned.db")
            self.shards = sorted(map(str, (self.folder / "shards").glob("*.db")))
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(lambda shard: sweep("resume", f"--db={shard}"), self.shards))


def slow_stages() -> dict[str, float]:
    """Return the seconds of each."""
    heading("The slow stages of a million runs", "Step", "Seconds", "MB")
    stages = Stages(MILLION)
    seconds = {}
    for name, rounds in {PLAN: 3, MERGE: 2, MERGE_ANEW: 1, EXPORT: 2}.items():
        outcomes = [stages.take(name) for _ in range(rounds)]
        seconds[name] = statistics.median(outcome.seconds for outcome in outcomes)
        row(name, f"{seconds[name]:.0f}", f"{max(outcome.megabytes for outcome in outcomes):.0f}")
    return seconds


def step(name: str, *args: str) -> Outcome:
    outcome = sweep(*args)
    row(name, f"{outcome.seconds:.2f}", f"{outcome.megabytes:.0f}")
    return outcome


def main() -> None:
    heading("A million runs", "Step", "Seconds", "MB")
    sweep("plan", *GRID, "--replicates=100", "--db=small.db")
    small = sweep("resume", "--db=small.db").seconds
    sweep("plan", *GRID, "--replicates=1000")
    step("Status, all pending", "status")
    large = step("Work off", "resume").seconds
    step("Report rates", "report", "rates")
    print(f"\nA run costs {large / 10 / small:.2f} times as much among a million as among 100,000.")


if __name__ == "__main__":
    for part in (slow_stages, main):
        with scratch():
            part()
