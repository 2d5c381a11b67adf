"""Problems for the search's benchmark. None of them was used in designing the method."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Params = dict[str, Any]


@dataclass
class Problem:
    over: dict[str, Any]  # as in a spec
    loss: Callable[[Params], float]
    least: float | None  # None where only the best that any method finds is known
    noise: float = 0


def box(dimensions: int, low: float, high: float) -> dict[str, Any]:
    return {f"x{i}": {"from": low, "to": high} for i in range(dimensions)}


def vector(p: Params) -> list[float]:
    return [p[name] for name in sorted(p) if name.startswith("x")]


def branin(p: Params) -> float:
    x, y = vector(p)
    return (y - 5.1 / (4 * math.pi**2) * x * x + 5 / math.pi * x - 6) ** 2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10


def hartmann(widths: list[list[float]], centres: list[list[int]]) -> Callable[[Params], float]:
    def loss(p: Params) -> float:
        distances = [sum(a * (x - c / 1e4) ** 2 for a, x, c in zip(row, vector(p), centre, strict=True)) for row, centre in zip(widths, centres, strict=True)]
        return -sum(depth * math.exp(-distance) for depth, distance in zip([1, 1.2, 3, 3.2], distances, strict=True))

    return loss


hartmann3 = hartmann([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]], [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]])
hartmann6 = hartmann(
    [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]],
    [[1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991], [2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381]],
)


def rosenbrock(p: Params) -> float:
    x = vector(p)
    return sum(100 * (x[i + 1] - x[i] ** 2) ** 2 + (1 - x[i]) ** 2 for i in range(len(x) - 1))


def ackley(p: Params) -> float:
    x = vector(p)
    return 20 + math.e - 20 * math.exp(-0.2 * math.sqrt(sum(v * v for v in x) / len(x))) - math.exp(sum(math.cos(2 * math.pi * v) for v in x) / len(x))


def levy(p: Params) -> float:
    w = [1 + (v - 1) / 4 for v in vector(p)]
    middle = sum((v - 1) ** 2 * (1 + 10 * math.sin(math.pi * v + 1) ** 2) for v in w[:-1])
    return math.sin(math.pi * w[0]) ** 2 + middle + (w[-1] - 1) ** 2 * (1 + math.sin(2 * math.pi * w[-1]) ** 2)


def mixed(p: Params) -> float:
    """Each rule has its own best rate."""
    best_rate, handicap = {"sgd": (-1.0, 0.3), "adam": (-3.0, 0.0), "rms": (-3.5, 0.1)}[p["rule"]]
    return float(handicap + 0.5 * (math.log10(p["lr"]) - best_rate) ** 2 + 0.05 * (p["layers"] - 5) ** 2 + 2 * (p["dropout"] - 0.2) ** 2)


def cliff(p: Params) -> float:
    """Gradient descent with momentum on a quadratic. The best rate is just below one that explodes."""
    loss = 0.0
    for curvature in (1, 0.1, 0.01, 0.001):
        w, velocity = 1.0, 0.0
        for _ in range(30):
            velocity = p["momentum"] * velocity - p["lr"] * curvature * w
            w += velocity
        loss += curvature * w * w
    return min(1000 * loss, 1e6)


def support_vectors(p: Params) -> float:
    from sklearn.datasets import load_diabetes
    from sklearn.model_selection import cross_val_score
    from sklearn.svm import SVR

    x, y = load_diabetes(return_X_y=True)
    return -float(cross_val_score(SVR(**p), x / x.std(axis=0), y / y.std(), cv=3, scoring="neg_mean_squared_error").mean())


def logs(low: float, high: float) -> dict[str, Any]:
    return {"from": low, "to": high, "scale": "log"}


PROBLEMS = {
    "Branin, 2": Problem({"x0": {"from": -5, "to": 10}, "x1": {"from": 0, "to": 15}}, branin, 0.397887357729738),
    "Hartmann, 3": Problem(box(3, 0, 1), hartmann3, -3.86277978733),
    "Rosenbrock, 4": Problem(box(4, -2, 2), rosenbrock, 0),
    "Ackley, 5": Problem(box(5, -15, 30), ackley, 0),
    "Hartmann, 6": Problem(box(6, 0, 1), hartmann6, -3.32236801141),
    "Levy, 8": Problem(box(8, -10, 10), levy, 0),
    "Mixed, 4": Problem({"lr": logs(1e-6, 1), "layers": {"from": 1, "to": 8, "step": 1}, "dropout": {"from": 0, "to": 0.8}, "rule": ["sgd", "adam", "rms"]}, mixed, 0),
    "Noisy Hartmann, 3": Problem(box(3, 0, 1), hartmann3, -3.86277978733, noise=0.1),
    "Cliff, 2": Problem({"lr": logs(1e-3, 100), "momentum": {"from": 0, "to": 0.99}}, cliff, None),
    "scikit-learn SVR, 3": Problem({"C": logs(1e-2, 100), "gamma": logs(1e-4, 10), "epsilon": logs(1e-3, 2)}, support_vectors, None),
}


def observe(problem: str, **params: object) -> float:
    """Return the loss with its noise, which is the same for every method."""
    chosen = PROBLEMS[problem]
    return chosen.loss(params) + random.Random(repr(sorted(params.items()))).gauss(0, chosen.noise)


def network(lr: float, alpha: float, width: int, split: int) -> Any:  # noqa: ANN401
    """Train a small network on handwritten digits, and yield its accuracy on held-out ones after each epoch."""
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split
    from sklearn.neural_network import MLPClassifier

    x, y = load_digits(return_X_y=True)
    x_train, x_test, y_train, y_test = train_test_split(x / 16, y, test_size=0.5, random_state=split)
    model = MLPClassifier([width], learning_rate_init=lr, alpha=alpha, random_state=0)
    for epoch in range(1, 28):
        model.partial_fit(x_train, y_train, classes=range(10))
        yield {"step": epoch, "accuracy": model.score(x_test, y_test)}
