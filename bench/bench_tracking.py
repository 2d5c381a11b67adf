"""What it costs to log a curve from Python, beside MLflow, and to import a large table."""

import logging
import sys
from pathlib import Path

from harness import compare, heading, query, require, scratch, sweep, timed
from mlflow import MlflowClient

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "python"))
import sweepdb


def with_sweepdb() -> float:
    """Return the microseconds a point, with the start and the end of the run."""
    points = 200_000

    def log() -> None:
        with sweepdb.run("bench", {"lr": 0.1}) as run:
            for step in range(points):
                run.log(step=step, loss=1 / (step + 1))

    with scratch():
        seconds = timed(log)
        require(query("SELECT max(step) AS step FROM curves")[0]["step"] == points - 1, "sweep lost the curve's end")
    return seconds * 1e6 / points


def with_mlflow() -> float:
    points = 500
    with scratch():
        client = MlflowClient(f"sqlite:///{Path.cwd()}/mlflow.db")
        run = client.create_run(client.create_experiment("bench")).info.run_id

        def log() -> None:
            for step in range(points):
                client.log_metric(run, "loss", 1 / (step + 1), step=step)

        seconds = timed(log)
        require(len(client.get_metric_history(run, "loss")) == points, "MLflow lost points")
    return seconds * 1e6 / points


def import_rows(rows: int) -> None:
    with scratch():
        with Path("runs.csv").open("w") as table:
            table.write("size,lr,seed,loss\n")
            table.writelines(f"{i % 1000},{0.001 * (i // 1000 % 100 + 1):g},{i // 100_000},{1 / (i + 1)}\n" for i in range(rows))
        usage = sweep("import", "runs.csv", "--metrics=loss")
        require(query("SELECT count(*) AS n FROM results")[0]["n"] == rows, "sweep lost rows")
    print(f"| {rows:,} | {usage.seconds:.1f} | {usage.megabytes:.0f} |")


if __name__ == "__main__":
    logging.disable(logging.INFO)
    heading("Logging a curve (µs a point)", "Case", "sweep", "Peer", "Ratio")
    compare("sweepdb: MLflow's log_metric on SQLite", with_sweepdb, with_mlflow, 3)
    heading("Importing a table", "Rows", "Seconds", "Peak MB")
    for count in (100_000, 1_000_000):
        import_rows(count)
