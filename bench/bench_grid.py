"""A grid on one core, beside peers that step it in lockstep."""

import json
import os
import subprocess
import sys
from functools import partial

import grid_peers
import numpy as np
import peers
from bench_solvers import per_sample
from harness import ROOT, compare, heading, query, require, row, scratch, sweep

GAMMAS = np.geomspace(0.001, 0.1, 64)
SIZES = (64, 256, 1024)
ONLY_AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "", "OPENBLAS_CORETYPE": "Haswell"}
PROBLEM = [f"r={peers.R}", f"nu={peers.NU}"]
GRID = [*PROBLEM, "gamma=" + ",".join(f"{gamma:.12g}" for gamma in GAMMAS)]


def ours(d: int, kernel: str = "") -> float:
    """Return the nanoseconds for a sample of a run, by the clock of the whole process."""
    n = (1 << 29) // d
    with scratch():
        return sweep("run", *GRID, f"d={d}", f"n={n}", "--workers=1", kernel=kernel).seconds * 1e9 / n / len(GAMMAS)


def check_peers() -> None:
    """The peers must agree with each other to rounding, and in the mean with our grid at every step size."""
    n, d, seeds = 2048, 64, 200
    x, y = peers.signs(n, d, 0)
    for other in (grid_peers.jax_lockstep(*grid_peers.on_device(x, y, GAMMAS)), grid_peers.numba_blocks(x, y, GAMMAS, 32)):
        require(np.allclose(grid_peers.numba_lockstep(x, y, GAMMAS), other, rtol=1e-8, atol=1e-11), "the peers differ")
    risks = np.array([[peers.excess_risk(w) for w in grid_peers.numba_lockstep(*peers.signs(n, d, seed), GAMMAS)] for seed in range(seeds)])
    with scratch():
        sweep("run", *GRID, f"d={d}", f"n={n}", "sampling=fresh", f"--replicates={seeds}")
        means = [mean["risk"] for mean in query("SELECT avg(excess_risk) AS risk FROM results GROUP BY gamma ORDER BY gamma")]
    require(bool(np.all(np.abs(risks.mean(0) - means) < 4 * risks.std(0) * (2 / seeds) ** 0.5)), "the peers differ from the grid")


def against_numba(d: int, kernel: str) -> float:
    """Return our time. The blocks have the size at which they are fastest."""
    x, y = peers.signs((1 << 24) // d, d, 0)
    samples = len(y) * len(GAMMAS)
    own = partial(ours, d, kernel)
    blocks = min((per_sample(samples, grid_peers.numba_blocks, x, y, GAMMAS, size) for size in (16, 32, 64)), key=lambda cost: cost())
    compare(f"d = {d}, {kernel}: numba on blocks", own, blocks, 5)
    return compare(f"d = {d}, {kernel}: numba in lockstep", own, per_sample(samples, grid_peers.numba_lockstep, x, y, GAMMAS), 5)


def against_peers(kernels: list[str], multiply_adds: float) -> None:
    heading("64 step sizes on one core (ns for a sample of a run)", "Case", "sweep", "Peer", "Ratio")
    shares = []
    for d in SIZES:
        own = against_numba(d, kernels[0])
        x, y = peers.signs((1 << 24) // d, d, 0)
        jax = per_sample(len(y) * len(GAMMAS), grid_peers.jax_lockstep, *grid_peers.on_device(x, y, GAMMAS))
        compare(f"d = {d}, {kernels[0]}: JAX", partial(ours, d), jax, 3)
        shares.append(f"{2.5 * d / multiply_adds / own:.0%} at d = {d}")
    if kernels[0] == "avx512":
        subprocess.run([sys.executable, __file__, "avx2"], env=os.environ | ONLY_AVX2, check=True)
    print(f"\nThe textbook's 2.5·d multiply-adds, at this core's {multiply_adds:.1f} a nanosecond, would take of our time:", ", ".join(shares))


def tails() -> None:
    heading("One tail, then eight (ms)", "Case", "One", "Eight", "Ratio")

    def run(words: list[str], tail: str) -> float:
        with scratch():
            return 1e3 * sweep("run", *words, f"tail={tail}", "--workers=1").seconds

    for case, words in {
        "One step size, d = 1024": [*PROBLEM, "n=5e6"],
        "One step size, d = 64": [*PROBLEM, "n=3e7", "d=64"],
        "64 step sizes, d = 256": [*GRID, "n=1e6", "d=256"],
    }.items():
        compare(case, partial(run, words, "0.5"), partial(run, words, ",".join(str(k / 8) for k in range(1, 9))), 3)


def whole_commands() -> None:
    heading("Whole commands, on all cores", "Case", "Seconds")
    with scratch():
        seconds = sweep("run", os.path.join(ROOT, "examples", "grid.yaml")).seconds
        row("examples/grid.yaml, with its reports", f"{seconds:.1f}")
        matrix = np.random.default_rng(0).standard_normal((10_000, 9))
        np.savetxt("data.csv", matrix, fmt="%.5f", delimiter=",", header=",".join(f"c{j}" for j in range(9)), comments="")
        os.environ["SWEEP_CACHE"] = os.path.abspath("cache")
        for k, case in enumerate(["A run on 2,048 Fourier features of 10,000 rows", "The same in a later process"]):
            seconds = sweep("run", "data=data.csv", "target=c0", "features=2048", f"--db={k}.db").seconds
            row(case, f"{seconds:.1f}")


if __name__ == "__main__" and sys.argv[1:]:
    for size in SIZES:
        against_numba(size, sys.argv[1])
elif __name__ == "__main__":
    core = json.loads(subprocess.run(["peak"], capture_output=True, check=True).stdout)
    whole_commands()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # before JAX starts its threads
    check_peers()
    against_peers(core["kernels"], core["rates"].get("multiply_adds", float("nan")))
    tails()
