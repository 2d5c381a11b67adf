"""Grids of mini-batches beside NumPy's matrix products, a sketch beside NumPy and numba, and the cost of the equivalent. All on one core."""

import os
from functools import partial

import numba
import numpy as np
import peers
from harness import compare, heading, query, require, scratch, sweep, timed
from peers import Array

GAMMAS = np.geomspace(0.001, 0.1, 32)
PROBLEM = [f"r={peers.R}", f"nu={peers.NU}"]
D, FEATURES = 384, 128


def numpy_grid(x: Array, y: Array, b: int, momentum: float) -> Array:
    """Take each batch of all the step sizes as two matrix products, with no allocation in the loop."""
    w, velocity, gradient, total = np.zeros((4, x.shape[1], len(GAMMAS)))
    residuals, steps = np.zeros((b, len(GAMMAS))), len(y) // b
    for step in range(steps):
        batch = x[step * b : (step + 1) * b]
        np.matmul(batch, w, out=residuals)
        residuals -= y[step * b : (step + 1) * b, None]
        residuals *= GAMMAS / b
        np.matmul(batch.T, residuals, out=gradient)
        if momentum:
            velocity *= momentum
            velocity += gradient
        w -= velocity if momentum else gradient
        if 2 * step >= steps:
            total += w
    return np.asarray(total.T / (steps // 2))


def ours(samples: int, runs: int, *words: str) -> float:
    with scratch():
        return sweep("run", *PROBLEM, f"n={samples}", *words, "--workers=1").seconds * 1e9 / samples / runs


def batches() -> None:
    heading(f"32 step sizes at d = {D} (ns for a sample of a run)", "Case", "sweep", "NumPy", "Ratio")
    x, y = peers.signs(1 << 16, D, 0)
    require(np.allclose(numpy_grid(x, y, 32, 0)[-1], numpy_grid(x, y, 32, 1e-300)[-1]), "the peer's two forms differ")
    grid = ["gamma=" + ",".join(f"{gamma:.12g}" for gamma in GAMMAS), f"d={D}"]
    for b, momentum in [(32, 0), (512, 0), (64, 0.9)]:
        work = partial(numpy_grid, x, y, b, momentum)
        own = partial(ours, 1 << 21, len(GAMMAS), *grid, f"b={b}", f"momentum={momentum}")
        compare(f"b = {b}, momentum {momentum}", own, lambda work=work: timed(work) * 1e9 / len(y) / len(GAMMAS), 3)  # type: ignore[misc]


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
