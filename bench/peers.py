"""One pass of SGD that returns the mean of the last half of its iterates, as each peer does it best."""

import numba
import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.linear_model import Ridge, SGDRegressor

Array = NDArray[np.float64]
R, NU, GAMMA = 0.5, 0.5, 0.02


def problem(d: int) -> tuple[Array, Array]:
    """Return the eigenvalues and the optimum."""
    index = np.arange(1.0, d + 1)
    sigma = index ** (-1 / NU)
    return sigma, sigma**R / np.sqrt(index)


def excess_risk(w: Array) -> float:
    sigma, optimum = problem(len(w))
    return float(sigma @ (w - optimum) ** 2 / 2)


def signs(n: int, d: int, seed: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    sigma, optimum = problem(d)
    x = np.asarray((2 * rng.integers(0, 2, (n, d), dtype=np.int8) - 1) * np.sqrt(sigma), dtype=np.float64)
    return x, x @ optimum + rng.standard_normal(n)


def scikit_learn(x: Array, y: Array, gamma: float = GAMMA, shuffle: bool = False) -> Array:
    model = SGDRegressor(
        penalty=None, fit_intercept=False, learning_rate="constant", eta0=gamma, max_iter=1, tol=None, shuffle=shuffle, average=len(y) // 2 + 1
    )
    with sklearn.config_context(assume_finite=True):
        return np.asarray(model.fit(x, y).coef_)


def ridge(x: Array, y: Array, penalty: float) -> Array:
    with sklearn.config_context(assume_finite=True):
        return np.asarray(Ridge(alpha=penalty * len(y), fit_intercept=False, copy_X=False, solver="cholesky").fit(x, y).coef_)


@numba.njit(fastmath=True)
def numba_loop(x: Array, y: Array, passes: int = 1) -> Array:
    n, d = x.shape
    w, total = np.zeros(d), np.zeros(d)
    for repeat in range(passes):
        for i in range(n):
            residual = -y[i]
            for j in range(d):
                residual += w[j] * x[i, j]
            step = GAMMA * residual
            if 2 * (repeat * n + i) < passes * n:
                for j in range(d):
                    w[j] -= step * x[i, j]
            else:
                for j in range(d):
                    w[j] -= step * x[i, j]
                    total[j] += w[j]
    total /= passes * n // 2
    return total


def numpy_batches(x: Array, y: Array, b: int) -> Array:
    w, total, steps = np.zeros(x.shape[1]), np.zeros(x.shape[1]), len(y) // b
    for t in range(steps):
        batch = x[t * b : (t + 1) * b]
        w -= GAMMA / b * ((batch @ w - y[t * b : (t + 1) * b]) @ batch)
        if t >= steps // 2:
            total += w
    return total / (steps // 2)


def numpy_gaussian(n: int, d: int, b: int, seed: int) -> Array:
    """Draw each batch into one buffer with NumPy's fastest generator, and scale vectors, not the batch."""
    rng = np.random.Generator(np.random.SFC64(seed))
    sigma, optimum = problem(d)
    root, z = np.sqrt(sigma), np.empty((b, d))
    w, total, steps = np.zeros(d), np.zeros(d), n // b
    for t in range(steps):
        rng.standard_normal(out=z)
        w -= GAMMA / b * root * ((z @ (root * (w - optimum)) - rng.standard_normal(b)) @ z)
        if t >= steps // 2:
            total += w
    return total / (steps // 2)
