"""What whole curves cost to store and to read, beside TensorBoard's own writer and reader."""

import os
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import compare, heading, row, scratch, sweep, timed

RUNS, STEPS, METRICS = 200, 1000, 10


def curves(k: int) -> Iterator[dict[str, float]]:
    draw = random.Random(k).random
    for step in range(STEPS):
        yield {"step": step} | {f"m{i}": draw() for i in range(METRICS)}


def store() -> float:
    spec = f"{{function: '{Path(__file__).resolve()}:curves', python: '{sys.executable}', grid: {{k: {{from: 1, to: {RUNS}, step: 1}}}}}}"
    Path("curves.yaml").write_text(spec)
    return 1e9 * sweep("run", "curves.yaml", "--workers=1", "--rerun").seconds / (RUNS * STEPS * METRICS)


def write_events() -> None:
    from tensorboard.compat.proto.event_pb2 import Event  # not at the top, since the swept function is loaded from this file
    from tensorboard.summary.writer.event_file_writer import EventFileWriter

    writer = EventFileWriter("events")
    for k in range(RUNS // 10):
        for report in curves(k):
            event = Event(step=int(report.pop("step")))
            for name, value in report.items():
                event.summary.value.add(tag=f"{k}/{name}", simple_value=value)
            writer.add_event(event)
    writer.close()


def read_events() -> None:
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    EventAccumulator("events", size_guidance={"scalars": 0}).Reload()


if __name__ == "__main__":
    points = RUNS * STEPS * METRICS
    heading(f"{RUNS} runs of {STEPS} steps and {METRICS} metrics (ns a point)", "Case", "sweep", "TensorBoard", "Ratio")
    with scratch():
        compare("Storing", store, lambda: 1e10 * timed(write_events) / points, 1)
        compare("Reading", lambda: 1e9 * sweep("query", "SELECT avg(value) FROM curves").seconds / points, lambda: 1e10 * timed(read_events) / points, 3)
        row("Bytes a point", f"{os.path.getsize('sweep.db') / points:.1f}", "", "")
        row("Peak MB of a plot", f"{sweep('report', 'curves', '--metric=m0', '--plot=curves.svg').megabytes:.0f}", "", "")
