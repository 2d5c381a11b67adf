"""Grids of mini-batches, of momentum and of Gaussian samples, as each peer does them best. Each returns a tail mean for each step size."""

from collections.abc import Iterable, Iterator

import numba
import numpy as np
import peers
from peers import Array

Batch = tuple[Array, Array]


def stored_batches(x: Array, y: Array, b: int) -> Iterator[Batch]:
    for first in range(0, len(y), b):
        yield x[first : first + b], y[first : first + b]


def drawn_batches(n: int, d: int, b: int, seed: int) -> Iterator[Batch]:
    """Draw each batch into one buffer, with NumPy's fastest generator."""
    rng = np.random.Generator(np.random.SFC64(seed))
    sigma, optimum = peers.problem(d)
    root = np.sqrt(sigma)
    x = np.empty((b, d))
    for _ in range(n // b):
        rng.standard_normal(out=x)
        x *= root
        yield x, x @ optimum + rng.standard_normal(b)


def numpy_grid(batches: Iterable[Batch], steps: int, d: int, gammas: Array, momentum: float) -> Array:
    """Take each batch of all the step sizes as two matrix products."""
    w, velocity, gradient, total = np.zeros((4, d, len(gammas)))
    for step, (x, y) in enumerate(batches):
        residuals = x @ w
        residuals -= y[:, None]
        residuals *= gammas / len(y)
        np.matmul(x.T, residuals, out=gradient)
        if momentum:
            velocity *= momentum
            velocity += gradient
        w -= velocity if momentum else gradient
        if 2 * step >= steps:
            total += w
    return np.asarray(total.T / (steps // 2))


@numba.njit(fastmath=True)
def numba_momentum(x: Array, y: Array, gammas: Array, momentum: float) -> Array:
    """Keep the runs in the inner loop, and let the pass that applies one sample measure the next."""
    n, d = x.shape
    runs = len(gammas)
    w, velocity, total = np.zeros((d, runs)), np.zeros((d, runs)), np.zeros((d, runs))
    step, prediction = np.zeros(runs), np.zeros(runs)
    for i in range(n):
        later = min(i + 1, n - 1)
        for k in range(runs):
            step[k] = gammas[k] * (prediction[k] - y[i])
            prediction[k] = 0
        for j in range(d):
            this, following = x[i, j], x[later, j]
            for k in range(runs):
                move = momentum * velocity[j, k] + step[k] * this
                velocity[j, k] = move
                moved = w[j, k] - move
                w[j, k] = moved
                prediction[k] += moved * following
        if 2 * i >= n:
            total += w
    total /= n // 2
    return total.T


@numba.njit(fastmath=True)
def numba_gaussian(n: int, root: Array, optimum: Array, gammas: Array, rng: np.random.Generator) -> Array:
    """Draw each sample once for all runs, during the pass that applies the one before."""
    d, runs = len(root), len(gammas)
    w, total = np.zeros((d, runs)), np.zeros((d, runs))
    step, prediction, x = np.zeros(runs), np.zeros(runs), np.zeros(d)
    for i in range(-1, n):
        label = rng.standard_normal()
        prediction[:] = 0
        for j in range(d):
            this, following = x[j], root[j] * rng.standard_normal()
            x[j] = following
            label += following * optimum[j]
            for k in range(runs):
                moved = w[j, k] - step[k] * this
                w[j, k] = moved
                prediction[k] += moved * following
        if 2 * i >= n:
            total += w
        for k in range(runs):
            step[k] = gammas[k] * (prediction[k] - label)
    total /= n // 2
    return total.T
