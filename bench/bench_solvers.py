"""The solvers on one core, beside their peers. Our time includes making the data; a peer's does not, unless a row says so."""

import json
import statistics
import subprocess
from collections.abc import Callable
from functools import partial

import numpy as np
import peers
from harness import compare, heading, query, require, row, scratch, sweep, timed

PROBLEM = [f"r={peers.R}", f"nu={peers.NU}", f"gamma={peers.GAMMA}"]
PEER_CELLS = 1 << 25  # 256 MB of float64


def ours(d: int, b: int = 1, kernel: str = "", design: str = "rademacher", cells: int = 1 << 29) -> float:
    """Return the nanoseconds that a sample takes."""
    n = cells // d
    with scratch():
        sweep("run", *PROBLEM, f"d={d}", f"b={b}", f"n={n}", f"design={design}", "--workers=1", kernel=kernel)
        return float(query("SELECT seconds FROM results")[0]["seconds"]) * 1e9 / n


def per_sample(samples: int, fit: Callable[..., object], *args: object) -> Callable[[], float]:
    fit(*args)  # compiles, and warms the caches
    return lambda: timed(lambda: fit(*args)) * 1e9 / samples


def check_peers() -> None:
    """The peers must agree with each other to rounding, and in the mean with our exact and simulated risks."""
    n, d, seeds = 4096, 64, 200
    x, y = peers.signs(n, d, 0)
    for name, w in {"scikit-learn": peers.scikit_learn(x, y), "NumPy": peers.numpy_batches(x, y, 1)}.items():
        require(np.allclose(w, peers.numba_loop(x, y), rtol=1e-8, atol=1e-11), f"{name} and numba differ")
    cases: dict[tuple[int, str], Callable[[int], peers.Array]] = {
        (1, "rademacher"): lambda seed: peers.numba_loop(*peers.signs(n, d, seed)),
        (16, "rademacher"): lambda seed: peers.numpy_batches(*peers.signs(n, d, seed), 16),
        (16, "gaussian"): lambda seed: peers.numpy_gaussian(n, d, 16, seed),
    }
    for (b, design), fit in cases.items():
        risks = [peers.excess_risk(fit(seed)) for seed in range(seeds)]
        with scratch():
            sweep("run", *PROBLEM, f"d={d}", f"b={b}", f"n={n}", f"design={design}", "sampling=fresh", "--solver=sgd,exact", f"--replicates={seeds}")
            for mean in query("SELECT solver, avg(excess_risk) AS risk FROM results GROUP BY solver"):
                margin = 4 * statistics.stdev(risks) * (2 / seeds) ** 0.5
                require(abs(statistics.mean(risks) - mean["risk"]) < margin, f"a peer differs from {mean['solver']} at b = {b}, {design}")


def against_peers(kernels: list[str]) -> None:
    heading("Beside the peers (ns a sample)", "Case", "sweep", "Peer", "Ratio")
    x, y = peers.signs(PEER_CELLS // 1024, 1024, 0)
    scikit_learn = per_sample(len(y), peers.scikit_learn, x, y)
    for kernel in kernels:
        cells = 1 << (27 if kernel == "portable" else 29)
        compare(f"d = 1024, b = 1, {kernel}: scikit-learn", partial(ours, 1024, kernel=kernel, cells=cells), scikit_learn)
    compare("d = 1024, b = 1: numba", partial(ours, 1024), per_sample(len(y), peers.numba_loop, x, y))
    compare("d = 1024, b = 1: numba, re-reading 64 rows in cache", partial(ours, 1024), per_sample(64 * 2000, peers.numba_loop, x[:64], y[:64], 2000))
    compare("d = 1024, b = 256: NumPy", partial(ours, 1024, 256), per_sample(len(y), peers.numpy_batches, x, y, 256))
    x, y = peers.signs(PEER_CELLS // 64, 64, 0)
    compare("d = 64, b = 1: numba", partial(ours, 64), per_sample(len(y), peers.numba_loop, x, y))
    gaussian = per_sample(8192, peers.numpy_gaussian, 8192, 1024, 32, 0)
    compare("Gaussian, d = 1024, b = 32: NumPy with its generation", partial(ours, 1024, 32, design="gaussian", cells=1 << 27), gaussian)


def ridge_regression() -> None:
    n, d, penalty = 100_000, 512, 0.01
    heading("Ridge regression at n = 1e5 and d = 512 (ms)", "Case", "sweep", "Peer", "Ratio")
    x, y = peers.signs(n, d, 0)

    def solve(design: str) -> float:
        with scratch():
            sweep("run", "--solver=ridge", f"r={peers.R}", f"nu={peers.NU}", f"n={n}", f"d={d}", f"lambda={penalty}", f"design={design}", "--workers=1")
            return 1e3 * float(query("SELECT seconds FROM results")[0]["seconds"])

    for design in ("rademacher", "gaussian"):
        compare(f"{design}: scikit-learn", partial(solve, design), lambda: 1e3 * timed(lambda: peers.ridge(x, y, penalty)), 3)


def across_shapes(peak: dict[str, float]) -> None:
    """A sample needs 2.5·d multiply-adds: the product, the update, and half the time the mean."""
    heading("By shape (ns a sample, and the share of the limit)", "d", "limit at b = 1", "b = 1", "b = 16", "b = 256")
    for d in (64, 256, 1024, 16384):
        limit = max(2.5 * d / peak["multiply_adds"], 2 * d / peak["loads"], d / peak["stores"])
        times = [statistics.median(ours(d, b) for _ in range(3)) for b in (1, 16, 256)]
        row(str(d), f"{limit:,.0f}", f"{times[0]:,.0f} ({limit / times[0]:.0%})", *(f"{t:,.0f}" for t in times[1:]))
    print("\nThis core does, in float64 a nanosecond:", ", ".join(f"{rate:.1f} {name}" for name, rate in peak.items()))


def scaling() -> None:
    heading("Scaling (ms)", "Case", "First", "Second", "Ratio")

    def work(workers: int, processes: int) -> float:
        words = ["sweep", "run", *PROBLEM, "n=1e6", f"--replicates={8 // processes}", f"--workers={workers}"]
        with scratch():
            start = partial(subprocess.Popen, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            return 1e3 * timed(lambda: [p.wait() for p in [start([*words, f"--db={i}.db"]) for i in range(processes)]])

    def total(n: int, d: int) -> float:
        return ours(d, cells=n * d) * n / 1e6

    compare("Two workers, then one", partial(work, 2, 1), partial(work, 1, 1), 5)
    compare("Two independent processes, then one", partial(work, 1, 2), partial(work, 1, 1), 5)
    compare("n = 1e6, then 1e7", partial(total, 10**6, 256), partial(total, 10**7, 256), 5)
    compare("d = 128, then 1280", partial(total, 2 * 10**6, 128), partial(total, 2 * 10**6, 1280), 5)
    with scratch():
        peaks = [sweep("run", *PROBLEM, f"n={n}", "d=64").megabytes for n in ("1e4", "1e8")]
    print(f"\nPeak memory: {peaks[0]:.0f} MB at n = 1e4, and {peaks[1]:.0f} MB at n = 1e8.")


def dense_rows() -> None:
    rows, gamma = 10**6, 0.002
    heading("A file of a million rows by 20 columns (ns a sample)", "Case", "sweep", "Peer", "Ratio")
    matrix = np.random.default_rng(0).standard_normal((rows, 20)).round(5)
    x, y = np.ascontiguousarray(matrix[:, 1:]), matrix[:, 0].copy()
    with scratch():
        np.savetxt("data.csv", matrix, fmt="%.5f", delimiter=",", header=",".join(f"c{j}" for j in range(20)), comments="")
        ready = sweep("data", "data.csv", "--target=c0")
        # The first run also decomposes the data, which each process does once.
        sweep("run", "data=data.csv", "target=c0", "standardize=false", f"gamma={gamma}", "--replicates=15", "--workers=1")
        times = iter(run["seconds"] * 1e9 / rows for run in query("SELECT seconds FROM results ORDER BY finished_at LIMIT -1 OFFSET 1"))
    for name, shuffle in {"shuffled": True, "in file order": False}.items():
        compare(f"Random rows: scikit-learn, {name}", partial(next, times), per_sample(rows, peers.scikit_learn, x, y, gamma, shuffle))
    print(f"\nThe file is ready in {ready.seconds:.1f} s and {ready.megabytes:.0f} MB, {ready.megabytes * 2**20 / matrix.nbytes:.1f} times its numbers.")


if __name__ == "__main__":
    core = json.loads(subprocess.run(["peak"], capture_output=True, check=True).stdout)
    check_peers()
    against_peers(core["kernels"])
    ridge_regression()
    if core["rates"]:
        across_shapes(core["rates"])
    scaling()
    dense_rows()
