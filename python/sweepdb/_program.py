"""Finding and calling the sweep program."""

from __future__ import annotations

import os
import shutil
import subprocess
import warnings


class Error(RuntimeError):
    """The sweep program is missing, or refused something."""


_home = os.getcwd()  # so that a later chdir does not start a second database


def command(db: str | os.PathLike[str] | None, *words: str) -> list[str]:
    program = shutil.which(os.environ.get("SWEEP_PROGRAM", "sweep"))
    if program is None:
        raise Error("the sweep program is not on the PATH; install it, or set SWEEP_PROGRAM to its path")
    path = os.path.join(_home, os.environ.get("SWEEP_DB") or "sweep.db") if db is None else os.fspath(db)
    return [os.path.abspath(program), f"--db={path}", *words]


def check(status: int, said: str) -> None:
    """Raise what the program said if it failed, and pass on its warnings if not."""
    if status != 0:
        raise Error(said.strip().removeprefix("sweep: ") or f"sweep ended with status {status}")
    for line in said.splitlines():
        if line.startswith("warning: "):
            warnings.warn(line.removeprefix("warning: "), stacklevel=4)


def call(db: str | os.PathLike[str] | None, *words: str, stdin: str = "") -> str:
    done = subprocess.run(command(db, *words), input=stdin, capture_output=True, encoding="utf-8", check=False)
    check(done.returncode, done.stderr)
    return done.stdout
