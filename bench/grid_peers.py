"""Many step sizes in lockstep on shared data, as each peer does it best. Each returns the tail means, a row for each step size."""

import jax
import jax.numpy as jnp
import numba
import numpy as np
from peers import Array

jax.config.update("jax_enable_x64", True)


@numba.njit(fastmath=True)
def numba_lockstep(x: Array, y: Array, gammas: Array) -> Array:
    """Keep the runs in the inner loop, and let the pass that applies one sample measure the next."""
    n, d = x.shape
    runs = len(gammas)
    w, total, step, prediction = np.zeros((d, runs)), np.zeros((d, runs)), np.zeros(runs), np.zeros(runs)
    for i in range(n):
        later = min(i + 1, n - 1)
        for k in range(runs):
            step[k] = gammas[k] * (prediction[k] - y[i])
            prediction[k] = 0
        for j in range(d):
            this, following = x[i, j], x[later, j]
            if 2 * i < n:
                for k in range(runs):
                    moved = w[j, k] - step[k] * this
                    w[j, k] = moved
                    prediction[k] += moved * following
            else:
                for k in range(runs):
                    moved = w[j, k] - step[k] * this
                    w[j, k] = moved
                    prediction[k] += moved * following
                    total[j, k] += moved
    total /= n // 2
    return total.T


@numba.njit(fastmath=True)
def numba_blocks(x: Array, y: Array, gammas: Array, size: int) -> Array:
    """Take a block of samples as matrix products, and correct each residual by their Gram matrix, as we do."""
    n, d = x.shape
    runs = len(gammas)
    w, total = np.zeros((d, runs)), np.zeros((d, runs))
    steps, gram, move = np.zeros((size, runs)), np.zeros((size, size)), np.zeros((d, runs))
    for first in range(0, n, size):
        block = x[first : first + size]
        np.dot(block, w, steps)
        np.dot(block, block.T, gram)
        for s in range(size):
            for t in range(s):
                for k in range(runs):
                    steps[s, k] -= gram[s, t] * steps[t, k]
            for k in range(runs):
                steps[s, k] = gammas[k] * (steps[s, k] - y[first + s])
        np.dot(block.T, steps, move)
        w -= move
        if 2 * first >= n:
            for s in range(size):
                for k in range(runs):
                    steps[s, k] *= s
            np.dot(block.T, steps, move)
            for j in range(d):
                for k in range(runs):
                    total[j, k] += size * w[j, k] + move[j, k]
    total /= n // 2
    return total.T


@jax.jit
def _scan_each(x: jax.Array, y: jax.Array, gammas: jax.Array) -> jax.Array:
    half = len(y) // 2

    def one(gamma: jax.Array) -> jax.Array:
        def step(w: jax.Array, sample: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, None]:
            return w - gamma * (w @ sample[0] - sample[1]) * sample[0], None

        def step_and_add(state: tuple[jax.Array, jax.Array], sample: tuple[jax.Array, jax.Array]) -> tuple[tuple[jax.Array, jax.Array], None]:
            w, _ = step(state[0], sample)
            return (w, state[1] + w), None

        w, _ = jax.lax.scan(step, jnp.zeros(x.shape[1]), (x[:half], y[:half]))
        (_, total), _ = jax.lax.scan(step_and_add, (w, jnp.zeros_like(w)), (x[half:], y[half:]))
        return total / half

    return jax.vmap(one)(gammas)


def on_device(*arrays: Array) -> list[jax.Array]:
    return [jnp.asarray(array) for array in arrays]


def jax_lockstep(x: jax.Array, y: jax.Array, gammas: jax.Array) -> Array:
    return np.asarray(_scan_each(x, y, gammas))
