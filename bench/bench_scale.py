"""Time and peak memory with a million runs. It takes some minutes and 3 GB of disk."""

import os
import re
import shutil
import subprocess
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Outcome, heading, query, require, row, scratch, sweep

GRID = ["r={from: 0, to: 0.9, count: 10}", "nu={from: 0.1, to: 1, count: 10}", "n={from: 1, to: 10, count: 10}", "d=1", "--name=big"]
MILLION = 10**6


def step(name: str, *args: str) -> Outcome:
    outcome = sweep(*args)
    row(name, f"{outcome.seconds:.2f}", f"{outcome.megabytes:.0f}")
    return outcome


def slowest_page() -> float:
    """Ask for the live pages again and again, while workers run on a copy of the planned database."""
    worker = subprocess.Popen(["sweep", "resume", "--db=live.db"], stderr=subprocess.DEVNULL)
    server = subprocess.Popen(["sweep", "serve", "--db=live.db", "--addr=127.0.0.1:0"], stderr=subprocess.PIPE, text=True)
    try:
        address = re.findall(r"http://\S+", server.stderr.readline() if server.stderr else "")[0]
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        slowest = 0.0
        for page in ["", "runs", "runs?sort=-excess_risk"] * 5:
            time.sleep(0.5)
            start = time.perf_counter()
            fetch(address + page).read()
            slowest = max(slowest, time.perf_counter() - start)
        require(worker.poll() is None, "the workers had stopped")
        return slowest
    finally:
        for process in (server, worker):
            process.terminate()
            process.wait()


def main() -> None:
    heading("A million runs", "Step", "Seconds", "MB")
    sweep("plan", *GRID, "--replicates=100", "--db=small.db")
    small = sweep("resume", "--db=small.db").seconds
    step("Plan", "plan", *GRID, "--replicates=1000")
    for copy in ("live.db", "merged.db"):
        shutil.copy("sweep.db", copy)
    step("Status, all pending", "status")
    step("Cut into 100 shards", "shard", "big", "--count=100")
    large = step("Work off", "resume").seconds
    step("Report rates", "report", "rates")
    step("Export to Parquet", "export", "--output=big.parquet")
    row("Slowest live page, while workers run", f"{slowest_page():.2f}", "")
    os.remove("live.db")
    shards = sorted(map(str, Path("shards").glob("*.db")))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda shard: sweep("resume", f"--db={shard}"), shards))
    for name, db in {"the database they came from": "merged.db", "a new database": "new.db"}.items():
        step(f"Merge the shards into {name}", "merge", *shards, f"--db={db}")
        require(query("SELECT count(*) AS n FROM results WHERE state = 'done'", db)[0]["n"] == MILLION, "the merge lost runs")
        os.remove(db)
    print(f"\nA run costs {large / 10 / small:.2f} times as much among a million as among 100,000.")


if __name__ == "__main__":
    with scratch():
        main()
