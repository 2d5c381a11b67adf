"""The search beside Optuna's samplers, and what pruning saves. It takes about half an hour."""

import json
import math
import statistics
import sys
import time
import warnings
from datetime import datetime
from pathlib import Path
from typing import Any

import optuna
from harness import heading, query, require, row, scratch, sweep
from problems import PROBLEMS, Params, logs, observe

TRIALS, SEEDS = 60, range(1, 10)
RESOLUTION = 1e-6  # a smaller regret counts as this, for every method


def run_ours(function: str, grid: Params, search: Params) -> None:
    spec = {"function": f"{Path(__file__).resolve().with_name('problems.py')}:{function}", "python": sys.executable, "grid": grid, "search": search}
    Path("search.json").write_text(json.dumps(spec))
    sweep("run", "search.json", "--workers=1")


def latest_start(table: str) -> float:
    return datetime.fromisoformat(query(f"SELECT max(started_at) AS at FROM {table}")[0]["at"]).timestamp()


def ours(name: str, seed: int, cold_starts: list[float]) -> tuple[Params, float]:
    """Return the setting that looked best, and the seconds in which a worker reads the trials, and proposes, stores and claims the last.

    The same with the launch and the planning of its process is added to cold_starts.
    """
    with scratch():
        for trials in (TRIALS - 1, TRIALS):
            launched = time.time()
            run_ours("observe", {"problem": [name]}, {"over": PROBLEMS[name].over, "trials": trials, "seed": seed})
        claimed = latest_start("attempts")
        seconds = claimed - latest_start("workers")
        cold_starts.append(claimed - launched)
        rows = query("SELECT params FROM results WHERE state = 'done' ORDER BY metrics ->> 'value'")
        require(len(rows) == TRIALS, "sweep lost trials")
    params = json.loads(rows[0]["params"])
    del params["problem"]
    return params, seconds


def suggest(trial: Any, name: str, values: Any) -> Any:  # noqa: ANN401
    if isinstance(values, list):
        return trial.suggest_categorical(name, values)
    if "step" in values:
        return trial.suggest_int(name, values["from"], values["to"])
    return trial.suggest_float(name, values["from"], values["to"], log="scale" in values)


def theirs(name: str, sampler: optuna.samplers.BaseSampler) -> tuple[Params, float]:
    """Return the setting that looked best, and the seconds of the last proposal alone."""
    study = optuna.create_study(sampler=sampler)
    for _ in range(TRIALS):
        start = time.perf_counter()
        trial = study.ask()
        params = {key: suggest(trial, key, values) for key, values in PROBLEMS[name].over.items()}
        seconds = time.perf_counter() - start
        study.tell(trial, observe(name, **params))
    return study.best_params, seconds


def regrets() -> None:
    heading(f"Median regret after {TRIALS} trials, over {len(SEEDS)} seeds", "Problem, dimensions", "sweep", "TPESampler", "GPSampler")
    medians, costs = [], []
    cold_starts: list[float] = []
    for name, problem in PROBLEMS.items():
        outcomes = [
            [ours(name, s, cold_starts), theirs(name, optuna.samplers.TPESampler(seed=s)), theirs(name, optuna.samplers.GPSampler(seed=s))] for s in SEEDS
        ]
        losses = [[problem.loss(params) for params, _ in methods] for methods in outcomes]
        least = min(map(min, losses)) if problem.least is None else problem.least
        medians.append([max(RESOLUTION, statistics.median(method) - least) for method in zip(*losses, strict=True)])
        costs += [[seconds for _, seconds in methods] for methods in outcomes]
        row(name, *(f"{regret:.2g}" for regret in medians[-1]))
    row("Geometric mean", *(f"{statistics.geometric_mean(method):.2g}" for method in zip(*medians, strict=True)))
    row(f"Milliseconds to propose trial {TRIALS}", *(f"{1000 * statistics.median(method):.0f}" for method in zip(*costs, strict=True)))
    row("The same, with the start of a new process", f"{1000 * statistics.median(cold_starts):.0f}", "", "")


def pruning() -> None:
    heading("A network on digits, 40 trials of 27 epochs, on five splits", "Search", "Best accuracy", "Its standard error in one test set", "Epochs")
    over = {"lr": logs(1e-5, 1), "alpha": logs(1e-6, 10), "width": logs(8, 128) | {"step": 1}}
    for prune in (False, True):
        best, epochs = [], []
        for split in range(5, 10):
            with scratch():
                run_ours("network", {"split": split}, {"over": over, "trials": 40, "seed": split, "maximize": "accuracy", "prune": prune})
                best.append(query("SELECT max(metrics ->> 'accuracy') AS a FROM results WHERE state = 'done'")[0]["a"])
                epochs.append(query("SELECT count(*) AS n FROM curves")[0]["n"])
        mean = statistics.mean(best)
        row("pruned" if prune else "whole", f"{mean:.4f}", f"{math.sqrt(mean * (1 - mean) / 899):.4f}", f"{statistics.mean(epochs):.0f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    pruning()
    regrets()
