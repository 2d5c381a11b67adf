"""The instructions that a sample takes on arm64, counted under qemu-aarch64. They say nothing sure about time."""

import os
import subprocess

from harness import ROOT, heading, require, row, scratch


def instructions(kernel: str, *flags: str) -> int:
    """The emulator lists each block of instructions once, and then logs a line whenever it enters one.

    What comes before main is left out, and so is Go's runtime but for its copying, since both vary from run to run.
    """
    quiet = {"SWEEP_KERNEL": kernel, "GOMAXPROCS": "1", "GOGC": "off", "GODEBUG": "asyncpreemptoff=1"}
    subprocess.run(["qemu-aarch64", "-d", "in_asm,exec,nochain", "-D", "log", "./steps", *flags], env=os.environ | quiet, check=True)
    sizes: dict[int, int] = {}
    total, block, started = 0, None, False
    with open("log", "rb") as log:
        for line in log:
            if line.startswith(b"Trace"):
                started = started or b"] main.main" in line
                if started and (b"] runtime." not in line or b"] runtime.mem" in line):
                    total += sizes[int(line.split(b"/", 2)[1], 16)]
            elif line.startswith(b"IN:"):
                block = None
            elif line.startswith(b"0x"):
                if block is None:
                    block = int(line.split(b":", 1)[0], 16)
                    sizes[block] = 0
                sizes[block] += 1
    require(total > 0, "this qemu lists no instructions, or no names")
    return total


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
