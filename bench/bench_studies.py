"""A search under requirements beside Optuna's GPSampler, what pruning and more trials cost, and how stages scale."""

import json
import math
import statistics
import sys
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import compare, heading, query, row, scratch, sweep

TRIALS, SEEDS = 60, range(1, 4)
# The least value, and the side of the square, of two problems of Gardner and others (2014) and one of Gramacy and others (2016).
PROBLEMS = {"Gardner 1": (-2.0, 6), "Gardner 2": (math.asin(0.95) - 1, 6), "Gramacy": (0.599788, 1)}


def constrained(problem: str, x: float, y: float) -> dict[str, float]:
    if problem == "Gardner 1":
        return {"loss": math.cos(2 * x) * math.cos(y) + math.sin(x), "first": math.cos(x + y) - 0.5, "second": -1}
    if problem == "Gardner 2":
        return {"loss": math.sin(x) + y, "first": math.sin(x) * math.sin(y) + 0.95, "second": -1}
    return {"loss": x + y, "first": 1.5 - x - 2 * y - math.sin(2 * math.pi * (x * x - 2 * y)) / 2, "second": x * x + y * y - 1.5}


def cheap(x: float, y: float) -> Iterator[dict[str, float]]:
    for step in range(1, 28):
        yield {"step": step, "loss": (x - 0.3) ** 2 + (y - 0.6) ** 2 + 1 / step}


def search(function: str, side: float, grid: dict[str, str], **options: object) -> float:
    over = {name: {"from": 0, "to": side} for name in "xy"}
    spec = {"function": f"{Path(__file__).resolve()}:{function}", "python": sys.executable, "grid": grid, "search": {"over": over, "minimize": "loss", **options}}
    Path("search.json").write_text(json.dumps(spec))
    return sweep("run", "search.json", "--workers=1").seconds


def ours(name: str, seed: int) -> float:
    with scratch():
        search("constrained", PROBLEMS[name][1], {"problem": name}, trials=TRIALS, seed=seed, require=["first <= 0", "second <= 0"])
        best = query("SELECT min(metrics ->> 'loss') AS loss FROM results WHERE max(metrics ->> 'first', metrics ->> 'second') <= 0")[0]["loss"]
    return math.inf if best is None else float(best)


def theirs(name: str, seed: int) -> float:
    import optuna  # not at the top, since the searched functions are loaded from this file

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.GPSampler(seed=seed, constraints_func=lambda trial: trial.user_attrs["excesses"]))
    best = math.inf
    for _ in range(TRIALS):
        trial = study.ask()
        loss, *excesses = constrained(name, *(trial.suggest_float(axis, 0, PROBLEMS[name][1]) for axis in "xy")).values()
        trial.set_user_attr("excesses", excesses)
        study.tell(trial, loss)
        best = min(best, loss if max(excesses) <= 0 else math.inf)
    return best


def cheap_search(**options: object) -> float:
    with scratch():
        return 1e3 * search("cheap", 1, {}, **options)


def stages(runs: int) -> float:
    with scratch():
        Path("a.yaml").write_text(f"{{command: ['true', '{{k}}'], grid: {{k: {{from: 1, to: {runs}, step: 1}}}}}}")
        Path("b.yaml").write_text("{after: a.yaml, command: ['true', '{after.run_dir}']}")
        return 1e3 * sweep("run", "b.yaml").seconds


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    heading("Two cases (ms)", "Case", "The first", "The second", "Ratio")
    compare("Two stages of 300 runs, and of 3,000", partial(stages, 300), partial(stages, 3000), 3)
    whole = partial(cheap_search, trials=300, method="random")
    compare("300 random trials, whole and pruned", whole, partial(whole, prune=True), 3)
    compare("A search of 100 cheap trials, and of 1,000", partial(cheap_search, trials=100), partial(cheap_search, trials=1000), 1)
    heading(f"Median regret after {TRIALS} trials, over {len(SEEDS)} seeds", "Problem", "sweep", "GPSampler")
    for problem, (least, _) in PROBLEMS.items():
        row(problem, *(f"{statistics.median(method(problem, seed) for seed in SEEDS) - least:.2g}" for method in (ours, theirs)))
