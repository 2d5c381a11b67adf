"""The fit of a scaling law with its bootstrap, beside SciPy's BFGS. Both use one core."""

import json
import os
import time
from pathlib import Path
from typing import Any

import numpy as np
from harness import heading, require, row, scratch, sweep
from scipy.optimize import minimize

DELTA, POINTS, RESAMPLES = 1e-3, 240, 1000
rng = np.random.default_rng(1)
log_n, log_d = rng.uniform(np.log(5e7), np.log(2e10), POINTS), rng.uniform(np.log(1e9), np.log(3e11), POINTS)
log_y = np.log(1.8 + 480 * np.exp(-0.35 * log_n) + 2100 * np.exp(-0.37 * log_d)) + 0.005 * rng.standard_t(4, POINTS)


def objective(theta: Any, weights: Any) -> tuple[float, Any]:  # noqa: ANN401
    """Return Huber's loss and its gradient, in log E, log A, α, log B and β."""
    logs = np.stack([np.full(POINTS, theta[0]), theta[1] - theta[2] * log_n, theta[3] - theta[4] * log_d])
    largest = logs.max(axis=0)
    terms = np.exp(logs - largest)
    total = terms.sum(axis=0)
    residual = largest + np.log(total) - log_y
    slope = np.clip(residual, -DELTA, DELTA)
    pull = terms * (weights * slope / total)
    return float(weights @ (slope * (residual - slope / 2))), np.array([pull[0].sum(), pull[1].sum(), -pull[1] @ log_n, pull[2].sum(), -pull[2] @ log_d])


def with_scipy() -> tuple[float, float]:
    start, ones = time.perf_counter(), np.ones(POINTS)
    starts = rng.uniform([-1, 0, 0, 0, 0], [1, 25, 2, 25, 2], (100, 5))
    best = min((minimize(objective, theta, args=(ones,), jac=True, method="BFGS") for theta in starts), key=lambda result: result.fun)
    for _ in range(RESAMPLES):
        minimize(objective, best.x, args=(rng.exponential(size=POINTS),), jac=True, method="BFGS")
    return time.perf_counter() - start, float(best.fun)


def ours() -> tuple[float, float]:
    """The whole process, which also refits for its diagnostics."""
    outcome = sweep("report", "law", "--x=N,D", "--format=json")
    terms = {entry["term"]: entry["estimate"] for entry in json.loads(outcome.stdout)}
    theta = [np.log(terms["floor"]), np.log(terms["scale:N"]), terms["exponent:N"], np.log(terms["scale:D"]), terms["exponent:D"]]
    return outcome.seconds, objective(theta, np.ones(POINTS))[0]


if __name__ == "__main__":
    os.environ["GOMAXPROCS"] = "1"
    with scratch():
        Path("runs.csv").write_text("N,D,loss\n" + "".join(f"{n!r},{d!r},{y!r}\n" for n, d, y in np.exp([log_n, log_d, log_y]).T.tolist()))
        sweep("import", "runs.csv", "--metrics=loss")
        heading(f"A law of two variables on {POINTS} points, with {RESAMPLES} resamples", "Round", "sweep (s)", "SciPy (s)", "Ratio", "Our objective over SciPy's")
        for number in range(1, 4):
            (our_seconds, our_loss), (their_seconds, their_loss) = ours(), with_scipy()
            require(our_loss <= their_loss * (1 + 1e-9), "our objective is worse")
            row(str(number), f"{our_seconds:.2f}", f"{their_seconds:.2f}", f"{their_seconds / our_seconds:.1f}×", f"{our_loss / their_loss:.9f}")
