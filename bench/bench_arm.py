"""The instructions that a sample takes on arm64, counted under qemu-aarch64. They say nothing sure about time."""

import os
import subprocess

from harness import ROOT, heading, require, row, scratch


def instructions(kernel: str, *flags: str) -> int:
    """The emulator logs a line for each instruction."""
    usage = subprocess.run(["qemu-aarch64", "-h"], capture_output=True, text=True, check=False).stdout
    one_by_one = "-one-insn-per-tb" if "-one-insn-per-tb" in usage else "-singlestep"
    quiet = {"SWEEP_KERNEL": kernel, "GOMAXPROCS": "1", "GOGC": "off", "GODEBUG": "asyncpreemptoff=1"}
    emulator = subprocess.Popen(["qemu-aarch64", one_by_one, "-d", "exec,nochain", "./steps", *flags], env=os.environ | quiet, stderr=subprocess.PIPE)
    lines = subprocess.run(["wc", "-l"], stdin=emulator.stderr, capture_output=True, check=True).stdout
    require(emulator.wait() == 0, "the emulated run failed")
    return int(lines)


def per_sample(kernel: str, d: int, b: int, runs: int, design: str, samples: int) -> float:
    """Take the difference of two lengths, which leaves out the start."""
    short, long = (instructions(kernel, f"-d={d}", f"-b={b}", f"-runs={runs}", f"-design={design}", f"-T={n // b}") for n in (samples, 2 * samples))
    return (long - short) / samples / runs


def main() -> None:
    subprocess.run(["go", "build", "-C", ROOT, "-o", os.path.abspath("steps"), "./bench/steps"], env=os.environ | {"GOARCH": "arm64"}, check=True)
    heading("Instructions on arm64 for a sample of a run, at d = 256", "Case", "NEON", "Portable", "Ratio")
    for case, (b, runs, design, samples) in {
        "b = 1": (1, 1, "rademacher", 1024),
        "b = 16": (16, 1, "rademacher", 1024),
        "b = 1, 16 step sizes in lockstep": (1, 16, "rademacher", 512),
        "Gaussian, b = 1": (1, 1, "gaussian", 128),
    }.items():
        neon, portable = (per_sample(kernel, 256, b, runs, design, samples) for kernel in ("neon", "portable"))
        row(case, f"{neon:,.0f}", f"{portable:,.0f}", f"{portable / neon:.1f}×")


if __name__ == "__main__":
    with scratch():
        main()
