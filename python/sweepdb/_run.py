"""Recording a run, through `sweep record --stdin`."""

from __future__ import annotations

import contextlib
import json
import math
import os
import subprocess
import threading
import traceback
from collections.abc import Mapping
from pathlib import Path
from types import TracebackType

from ._program import Error, check, command


class Stopped(Error):
    """Someone ended the run with `sweep stop`."""


def _plain_metric(thing: object) -> object:
    """Turn the scalars and arrays of NumPy, PyTorch and the like into what JSON can hold."""
    if isinstance(thing, Mapping):
        return dict(thing)
    if hasattr(thing, "tolist"):
        return thing.tolist()
    if hasattr(thing, "__float__"):
        return float(thing)
    raise TypeError(f"a metric is of type {type(thing).__name__}, but must be a number, a text or a list")


_encode = json.JSONEncoder(default=_plain_metric).encode


def _plain_param(thing: object) -> object:
    if hasattr(thing, "tolist"):
        thing = thing.tolist()
    if isinstance(thing, Mapping):
        return {str(name): _plain_param(v) for name, v in thing.items()}
    if isinstance(thing, (list, tuple)):
        return [_plain_param(item) for item in thing]
    # A whole number of more than 64 bits becomes text, which keeps its digits.
    if thing is None or isinstance(thing, str) or (isinstance(thing, int) and abs(thing) < 2**63) or (isinstance(thing, float) and math.isfinite(thing)):
        return thing
    return str(thing)


def _flat(params: Mapping[str, object], prefix: str = "") -> dict[str, object]:
    flat: dict[str, object] = {}
    for name, v in params.items():
        flat.update(_flat(v, f"{prefix}{name}.") if isinstance(v, Mapping) else {f"{prefix}{name}": _plain_param(v)})
    return flat


class Run:
    """A run that is being recorded. If this process dies before the run is finished, it is marked as lost."""

    def __init__(self, name: str, params: Mapping[str, object] | None = None, *, db: str | os.PathLike[str] | None = None) -> None:
        first_line = json.dumps(_flat(params or {})) + "\n"
        # In a session of its own, it outlives a Ctrl-C and the death of this process, and can store the ending.
        self._recorder = subprocess.Popen(
            command(db, "record", "--stdin", "--", name), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0, start_new_session=True
        )
        self._lock = threading.Lock()
        self._finished = False
        assert self._recorder.stdin and self._recorder.stdout
        self._pipe = self._recorder.stdin.fileno()
        self._send(first_line)
        answer = self._recorder.stdout.readline()
        if not answer:
            self._wait()
        started = json.loads(answer)
        self.id: str = started["run_id"]
        self._dir = Path(started["run_dir"])

    @property
    def dir(self) -> Path:
        """The run's own folder, for its files."""
        self._dir.mkdir(parents=True, exist_ok=True)
        return self._dir

    def log(self, metrics: Mapping[str, object] | None = None, /, **named: object) -> None:
        """Report metrics. With a step they are a point of a curve, and without one they are final."""
        self._send(_encode({**metrics, **named} if metrics else named) + "\n")

    def finish(self) -> None:
        """End the run as done, and wait until it is stored. Leaving a with block does this."""
        self._end("done")

    def __enter__(self) -> Run:  # noqa: PYI034
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, frames: TracebackType | None) -> None:
        if error is None or (isinstance(error, SystemExit) and not error.code):
            self._end("done")
        elif isinstance(error, KeyboardInterrupt):
            self._end("stopped")
        else:
            reason = " ".join(f"{type(error).__name__}: {error}".split())[:200]
            self._end(f"failed {reason}", "".join(traceback.format_exception(kind, error, frames)).replace("\0", ""))

    def _send(self, text: str) -> None:
        if self._finished:
            raise Error("the run has ended")
        data = text.encode(errors="replace")
        try:
            with self._lock:
                while data:
                    data = data[os.write(self._pipe, data) :]
        except BrokenPipeError:
            self._wait()
            raise Stopped("the run was stopped") from None

    def _end(self, ending: str, log: str = "") -> None:
        if not self._finished:
            with contextlib.suppress(Stopped):
                self._send(f"{log}\0{ending}\n")
                self._wait()

    def _wait(self) -> None:
        self._finished = True
        _, said = self._recorder.communicate()
        check(self._recorder.returncode, said.decode(errors="replace"))


def run(name: str, params: Mapping[str, object] | None = None, *, db: str | os.PathLike[str] | None = None) -> Run:
    """Start recording a run in the sweep of that name. Nested parameters get names such as optim.lr."""
    return Run(name, params, db=db)
