"""This program beside the last release, which is built from the history: nothing that it did should have become slower."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import ROOT, compare, heading, scratch, timed

RELEASE = "7a9b101"
STEPS = "r=0.5 nu=0.5 gamma=" + ",".join(f"{k / 1000}" for k in range(1, 33)) + " --workers=1"
CASES = {
    "3,000 runs of `true`": "true.yaml --replicates=3000",
    "2,000 runs of a shell script": "shell.yaml --replicates=2000",
    "40,000 runs of a Python function": "function.yaml --replicates=40000",
    "50,000 trivial runs of `sgd`": "r=0 nu=1 n=1 d=1 --replicates=50000",
    "32 step sizes with momentum": f"{STEPS} n=2e5 d=384 momentum=0.9",
    "32 step sizes on Gaussian samples, d = 96": f"{STEPS} n=5e5 d=96 design=gaussian",
    "The same at d = 384": f"{STEPS} n=1e5 d=384 design=gaussian",
    "One run on Gaussian samples": "r=0.5 nu=0.5 n=1e6 d=1024 design=gaussian --replicates=1",
}


def write_project(files: int) -> None:
    Path("true.yaml").write_text("command: ['true']")
    Path("shell.yaml").write_text("command: [sh, p.sh]")
    Path("p.sh").write_text("""echo '{"loss": 1}'""")
    Path("function.yaml").write_text(f"{{function: 'f.py:f', python: '{sys.executable}'}}")
    Path("f.py").write_text("def f(seed):\n    return seed\n")
    for k in range(files):
        folder = Path(f"source/{k // 50}")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"m{k}.py").write_text(f"x = {k}\n")
    subprocess.run(["git", "init", "--quiet"], check=True)  # so that it is a project of its own


def milliseconds(program: str, words: str) -> float:
    with tempfile.TemporaryDirectory(dir=os.path.join(ROOT, "bin")) as folder:
        command = [program, "run", *words.split(), f"--db={folder}/sweep.db"]
        return 1e3 * timed(lambda: subprocess.run(command, capture_output=True, check=True))


def build_release(folder: str) -> str:
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    subprocess.run(["go", "build", "-C", folder, "-o", "release", "./cmd/sweep"], check=True)
    return os.path.join(folder, "release")


def main() -> None:
    heading("The release, and this program (ms)", "Case", "The release", "Now", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        release = build_release(folder)
        for files in (0, 5000):
            with scratch():
                write_project(files)
                for case, words in CASES.items():
                    if files == 0 or ".yaml" in words:
                        name = f"{case}, among 5,000 files" if files else case
                        compare(name, partial(milliseconds, release, words), partial(milliseconds, "sweep", words), 5)


if __name__ == "__main__":
    main()
