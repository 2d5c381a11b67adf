# Tail-averaged SGD in plain Python, as a program for solver command.
import json
import random
import sys

DIMENSION = 24


def train(r: float, nu: float, n: int, seed: int) -> float:
    """Print a learning curve, and return the excess risk of the tail mean."""
    rng = random.Random(seed)
    scales: list[float] = [i ** (-0.5 / nu) for i in range(1, DIMENSION + 1)]
    optimum = [s ** (2 * r) / i**0.5 for i, s in enumerate(scales, 1)]
    step = 0.2 / sum(s * s for s in scales) * n ** (-(2 * r + nu) / (2 * r + 1 + nu))
    tail = (n + 1) // 2

    def risk(error: list[float]) -> float:
        return sum((s * e) ** 2 for s, e in zip(scales, error)) / 2

    error = [-w for w in optimum]  # the iterate less the optimum
    mean = [0.0] * DIMENSION
    for t in range(1, n + 1):
        x = [s if rng.random() < 0.5 else -s for s in scales]
        residual = sum(e * v for e, v in zip(error, x)) - rng.gauss(0, 1)
        error = [e - step * residual * v for e, v in zip(error, x)]
        if t > n - tail:
            mean = [m + e / tail for m, e in zip(mean, error)]
        if t & (t - 1) == 0:  # a line with a step is a point of a curve
            print(json.dumps({"step": t, "last_risk": risk(error)}))
    return risk(mean)


if __name__ == "__main__":
    params = json.load(sys.stdin)
    print("training on", params["n"], "samples")  # other output is the run's log
    result = train(params["r"], params["nu"], params["n"], params.get("seed", 1))
    print(json.dumps({"excess_risk": result}))
