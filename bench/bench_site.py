"""What the live pages cost among a million runs."""

import re
import statistics
import subprocess
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlencode

from bench_scale import GRID
from harness import heading, query, require, row, scratch, sweep, timed

opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
fetch = opener.open


@contextmanager
def serving(db: str) -> Iterator[str]:
    """Work off a million runs with a point of a curve each, and yield the address of their site."""
    sweep("plan", *GRID, "checkpoints=1", "--replicates=1000", f"--db={db}")
    sweep("resume", f"--db={db}")
    server = subprocess.Popen(["sweep", "serve", f"--db={db}", "--addr=127.0.0.1:0"], stderr=subprocess.PIPE, text=True)
    try:
        site, token = re.findall(r"(http://\S+)\?token=(\S+)", server.stderr.readline() if server.stderr else "")[0]
        opener.addheaders = [("Authorization", f"Bearer {token}")]
        yield site
    finally:
        server.terminate()
        server.wait()


def load(url: str) -> None:
    require(len(fetch(url).read()) > 0, f"{url} is empty")


def main() -> None:
    with serving("sweep.db") as site:
        chosen = [("run", found["run_id"]) for found in query("SELECT run_id FROM runs WHERE id % 20000 = 0")]
        # Each round asks for another page, so that none comes from a cache.
        pages = {
            "Filtered and sorted runs": [site + "runs?" + urlencode({"where": f"n > {k}", "sort": "-excess_risk"}) for k in range(5)],
            "An overlay of 50 curves: the page": [site + "compare?" + urlencode(chosen[k:] + chosen[:k]) for k in range(5)],
            "The same: its curves": [site + "curves.json?" + urlencode([*chosen[k:], *chosen[:k], ("metric", "excess_risk")]) for k in range(5)],
        }
        rounds = [[timed(partial(load, urls[k])) for urls in pages.values()] for k in range(5)]
    heading("Pages among a million runs", "Page", "Seconds", "Slowest")
    for name, seconds in zip(pages, zip(*rounds, strict=True), strict=True):
        row(name, f"{statistics.median(seconds):.2f}", f"{max(seconds):.2f}")


if __name__ == "__main__":
    with scratch():
        main()
