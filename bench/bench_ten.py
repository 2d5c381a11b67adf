"""The benchmark of a million runs, and then ten million. It takes most of an hour and 30 GB of disk."""

import bench_scale
from harness import heading, row, scratch

if __name__ == "__main__":
    with scratch():
        million = bench_scale.slow_stages()
    with scratch():
        stages = bench_scale.Stages(10 * bench_scale.MILLION)
        heading("Ten million runs", "Step", "Seconds", "MB", "Cost of a run, against one among a million")
        for name in (bench_scale.PLAN, bench_scale.MERGE, bench_scale.EXPORT):
            outcome = stages.take(name)
            row(name, f"{outcome.seconds:.0f}", f"{outcome.megabytes:.0f}", f"{outcome.seconds / 10 / million[name]:.2f}×")
