"""What a run costs in bookkeeping, beside the tools that people use for it."""

import logging
import subprocess
import sys
from pathlib import Path

import numpy as np
import optuna
from harness import compare, heading, query, require, scratch, sweep, timed
from mlflow import MlflowClient
from mlflow.entities import Metric, Param

PEER_RUNS = 150


def ours(runs: int, *args: str) -> float:
    """Return the microseconds a run, for the whole process: start, plan, work and report."""
    with scratch():
        Path("nothing.yaml").write_text("command: ['true']\ngrid: {}")
        Path("function.yaml").write_text(f"function: f.py:f\npython: {sys.executable}\ngrid: {{}}")
        Path("f.py").write_text("import numpy as np\n\ndef f(seed):\n    return np.sqrt(seed)\n")
        seconds = sweep("run", *args, f"--replicates={runs}", "--workers=2").seconds
        require(query("SELECT count(*) AS n FROM results WHERE state = 'done'")[0]["n"] == runs, "sweep lost runs")
    return seconds * 1e6 / runs


def trivial() -> float:
    return ours(50_000, "r=0", "nu=1", "n=1", "d=1")


def function() -> float:
    return ours(50_000, "function.yaml")


def with_optuna(storage: str | None = "sqlite:///optuna.db", trials: int = PEER_RUNS) -> float:
    """The same function under its cheapest sampler, on a small study, without the time to start."""
    with scratch():
        study = optuna.create_study(storage=storage, sampler=optuna.samplers.RandomSampler(0))
        seconds = timed(lambda: study.optimize(lambda trial: np.sqrt(trial.suggest_int("seed", 1, 10**9)), n_trials=trials))
        require(sum(t.value is not None for t in study.trials) == trials, "Optuna lost trials")
    return seconds * 1e6 / trials


def with_mlflow() -> float:
    """Its client with one batch a run, without the time to start."""
    with scratch():
        client = MlflowClient(f"sqlite:///{Path.cwd()}/mlflow.db")
        experiment = client.create_experiment("bench")

        def log(seed: int) -> None:
            run = client.create_run(experiment).info.run_id
            client.log_batch(run, metrics=[Metric("excess_risk", 0.5, 0, 0)], params=[Param("seed", str(seed))])
            client.set_terminated(run)

        def log_all() -> None:
            for seed in range(PEER_RUNS):
                log(seed)

        seconds = timed(log_all)
        require(len(client.search_runs([experiment], "status = 'FINISHED'")) == PEER_RUNS, "MLflow lost runs")
    return seconds * 1e6 / PEER_RUNS


def with_parallel() -> float:
    jobs = 1000
    with scratch():
        command = ["parallel", "-j2", "--joblog", "log", "true", ":::", *map(str, range(jobs))]
        seconds = timed(lambda: subprocess.run(command, check=True, capture_output=True))
        require(len(Path("log").read_text().splitlines()) == jobs + 1, "GNU parallel lost jobs")
    return seconds * 1e6 / jobs


if __name__ == "__main__":
    logging.disable(logging.INFO)
    heading("The queue (µs a run)", "Case", "sweep", "Peer", "Ratio")
    compare("Trivial runs: Optuna on SQLite", trivial, with_optuna, 3)
    compare("A Python function: Optuna on SQLite", function, with_optuna, 3)
    compare("A Python function: Optuna in memory, which stores nothing", function, lambda: with_optuna(None, 2000), 3)
    compare("Trivial runs: MLflow on SQLite", trivial, with_mlflow, 3)
    compare("A program that does nothing: GNU parallel", lambda: ours(3000, "nothing.yaml"), with_parallel, 3)
