"""Grids of mini-batches, of momentum and of Gaussian samples, a sketch, and the cost of the equivalent. All on one core."""

import os
from collections.abc import Callable
from functools import partial

import batch_peers
import numba
import numpy as np
import peers
from harness import compare, heading, query, require, scratch, sweep, timed
from peers import Array

GAMMAS = np.geomspace(0.001, 0.03, 32)
PROBLEM = [f"r={peers.R}", f"nu={peers.NU}"]
D, FEATURES = 384, 128


def ours(samples: int, runs: int, *words: str) -> float:
    with scratch():
        return sweep("run", *PROBLEM, f"n={samples}", *words, "--workers=1").seconds * 1e9 / samples / runs


def grid_words(d: int, b: int, momentum: float, design: str) -> list[str]:
    gammas = ",".join(f"{gamma:.12g}" for gamma in GAMMAS)
    return [f"gamma={gammas}", f"d={d}", f"b={b}", f"momentum={momentum}", f"design={design}"]


def peer_for(n: int, d: int, b: int, momentum: float, design: str, seed: int) -> Callable[[], Array]:
    """Return the peer's work. Signs are made beforehand, and Gaussian samples are drawn on the way."""
    if design == "gaussian" and b == 1:
        sigma, optimum = peers.problem(d)
        return lambda: batch_peers.numba_gaussian(n, np.sqrt(sigma), optimum, GAMMAS, np.random.Generator(np.random.SFC64(seed)))
    if design == "gaussian":
        return lambda: batch_peers.numpy_grid(batch_peers.drawn_batches(n, d, b, seed), n // b, d, GAMMAS, momentum)
    x, y = peers.signs(n, d, seed)
    if b == 1:
        return lambda: batch_peers.numba_momentum(x, y, GAMMAS, momentum)
    return lambda: batch_peers.numpy_grid(batch_peers.stored_batches(x, y, b), n // b, d, GAMMAS, momentum)


def check_peer(b: int, momentum: float, design: str) -> None:
    """The peer must agree in the mean with `exact`, at every step size."""
    n, d, seeds = 2048, 16, 200
    risks = np.array([[peers.excess_risk(w) for w in peer_for(n, d, b, momentum, design, seed)()] for seed in range(seeds)])
    with scratch():
        sweep("run", "--solver=exact", *PROBLEM, f"n={n}", *grid_words(d, b, momentum, design))
        means = [found["excess_risk"] for found in query("SELECT excess_risk FROM results ORDER BY gamma")]
    margins = 5 * risks.std(0) / seeds**0.5
    require(bool(np.all(np.abs(risks.mean(0) - means) < margins)), f"a peer differs from exact at b = {b}, momentum {momentum}, {design}")


def against_peer(d: int, b: int, momentum: float, design: str) -> None:
    check_peer(b, momentum, design)
    n = 1 << 16
    work = peer_for(n, d, b, momentum, design, 0)
    own = partial(ours, 32 * n, len(GAMMAS), *grid_words(d, b, momentum, design))
    case = f"d = {d}, b = {b}, momentum {momentum}, {design}: {'numba' if b == 1 else 'NumPy'}"
    compare(case, own, lambda: timed(work) * 1e9 / n / len(GAMMAS), 5)


def batches() -> None:
    heading("32 step sizes (ns for a sample of a run)", "Case", "sweep", "Peer", "Ratio")
    for b, momentum in [(32, 0), (512, 0), (64, 0.9), (1, 0.9)]:
        against_peer(D, b, momentum, "rademacher")
    for d, b in [(D, 64), (96, 1), (D, 1)]:
        against_peer(d, b, 0, "gaussian")


@numba.njit(fastmath=True)
def numba_sketch(roots: Array, optimum: Array, noise: float, n: int, rng: np.random.Generator) -> Array:
    """Step in the eigenbasis of the sketch, as we do, and draw the samples on the way."""
    gap, total, x = -optimum, np.zeros(len(roots)), np.zeros(len(roots))
    for i in range(n):
        residual = -noise * rng.standard_normal()
        for j in range(len(roots)):
            x[j] = roots[j] * rng.standard_normal()
            residual += gap[j] * x[j]
        for j in range(len(roots)):
            gap[j] -= peers.GAMMA * residual * x[j]
            total[j] += gap[j] * (2 * i >= n)
    return total / (n // 2)


def sketch() -> None:
    heading(f"SGD on {FEATURES} random features of d = 1024 (ns a sample)", "Case", "sweep", "numba", "Ratio")
    n, rng = 1 << 20, np.random.default_rng(0)
    sigma, optimum = peers.problem(1024)

    def peer() -> None:
        _, roots, directions = np.linalg.svd(rng.standard_normal((FEATURES, 1024)) * np.sqrt(sigma / FEATURES), full_matrices=False)
        along = directions @ (np.sqrt(sigma) * optimum)
        numba_sketch(roots, along / roots, np.sqrt(1 + sigma @ optimum**2 - along @ along), n, rng)

    peer()
    compare("b = 1", partial(ours, 4 * n, 1, f"sketch={FEATURES}", f"gamma={peers.GAMMA}"), lambda: timed(peer) * 1e9 / n, 3)


def point(solver: str, n: str) -> float:
    with scratch():
        sweep("run", f"--solver={solver}", "r=0,0.1,0.2,0.3,0.4", "nu=0.5", "d=1e18", f"n={n}", "schedule=single", "--workers=1")
        return float(query("SELECT avg(seconds) * 1e6 AS cost FROM results")[0]["cost"])


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    batches()
    sketch()
    heading("A point (µs), and one of equivalent at n = 1e15", "Case", "The first", "The second", "Ratio")
    compare("exact at T = 1e18", partial(point, "exact", "1e18"), partial(point, "equivalent", "1e15"), 3)
    compare("equivalent at n = 1e6", partial(point, "equivalent", "1e6"), partial(point, "equivalent", "1e15"), 3)
