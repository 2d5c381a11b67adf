"""Running a spec."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._program import Error, command
from ._read import frame


def sweep(spec: Mapping[str, object] | str | os.PathLike[str], *flags: str, name: str | None = None, db: str | os.PathLike[str] | None = None) -> Any:  # noqa: ANN401
    """Run a spec, given as a dict or a path, show its progress, and return its frame. flags are those of `sweep run`."""
    if not isinstance(spec, Mapping):
        return _run(os.fspath(spec), [*flags, *([] if name is None else [f"--name={name}"])], db)
    # Relative paths in a spec start at its folder.
    path = Path(".sweepdb.json")
    path.write_text(json.dumps({"name": "notebook", **spec, **({} if name is None else {"name": name})}, default=_plain), encoding="utf-8")
    try:
        return _run(str(path), list(flags), db)
    finally:
        path.unlink()


def _plain(thing: Any) -> object:  # noqa: ANN401
    if isinstance(thing, os.PathLike):
        return os.fspath(thing)
    return thing.tolist() if hasattr(thing, "tolist") else list(thing)


def _run(path: str, flags: list[str], db: str | os.PathLike[str] | None) -> Any:  # noqa: ANN401
    said = []
    with subprocess.Popen(command(db, "run", path, *flags), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8") as worker:
        try:
            for line in worker.stderr or ():
                said.append(line)
                print(line, end="", file=sys.stderr, flush=True)
        except KeyboardInterrupt:
            worker.terminate()  # it stores what has finished
            raise
    if worker.returncode != 0:
        raise Error("".join(said).rpartition("sweep: ")[2].strip())
    return frame(said[0].rpartition(" point")[0].rpartition(": ")[0], db=db)
