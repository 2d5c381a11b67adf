"""Recording a run, through `sweep record --stdin`."""

from __future__ import annotations

import atexit
import contextlib
import functools
import json
import math
import os
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import TracebackType
from typing import Any

from . import _cells, _code, _exit, _relay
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
    """A run that is being recorded. It ends with this process at the latest, and is marked as lost only if that is killed.

    Children may log to it, whether they are forked or get it as an argument. Only the process that started it can end it.
    """

    def __init__(
        self, name: str, params: Mapping[str, object] | None = None, *, db: str | os.PathLike[str] | None = None, accept_changes: bool = False
    ) -> None:
        self._lock = threading.RLock()
        self._finished = False
        self._owner = 0
        self._relay: _relay.Relay | None = None
        self._write: Callable[[bytes], None] = _to_launcher
        self.id: str = os.environ.get("SWEEP_RUN_ID", "")
        self._dir = Path(os.environ.get("SWEEP_RUN_DIR", ""))
        self._part = ""  # of the launched run
        if self.id:  # sweep has launched this script, and tracks it already
            self._part = repr((name, _flat(params or {})))
        else:
            self._start(command(db, "record", "--stdin", f"--accept-changes={accept_changes}", "--", name), _flat(params or {}))

    def _start(self, words: list[str], params: dict[str, object]) -> None:
        # In a session of its own, it outlives a Ctrl-C and the death of this process, and can store the ending.
        self._recorder = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0, start_new_session=True)
        assert self._recorder.stdin and self._recorder.stdout
        self._owner = os.getpid()
        self._write = functools.partial(_write_all, self._recorder.stdin.fileno())
        self._send(json.dumps(params) + "\n")
        answer = self._recorder.stdout.readline()
        if not answer:
            self._wait()
        started = json.loads(answer)
        self.id = started["run_id"]
        self._dir = Path(started["run_dir"])
        self._is_script = hasattr(sys.modules["__main__"], "__file__")  # in a notebook, an error ends only its cell
        self._earlier_error = getattr(sys, "last_value", None)
        self._cell = _cells.Cell(params)
        self._send(_reads({**_code.files(), **self._cell.digests()}))
        _exit.call_at_end(self._at_exit)

    @property
    def dir(self) -> Path:
        """The run's own folder, for its files."""
        self._dir.mkdir(parents=True, exist_ok=True)
        return self._dir

    def log(self, metrics: Mapping[str, object] | None = None, /, **named: object) -> None:
        """Report metrics. The last value of each is final. With a step, or if they come again, they form curves."""
        _exit.carry_on()
        report = {**metrics, **named} if metrics else named
        if self._part:
            _claim(report, self._part)
        self._send(_encode(report) + "\n")

    def finish(self) -> None:
        """End the run as done, and wait until it is stored. Leaving a with block does this, and so does a normal exit."""
        self._end(None)

    def __enter__(self) -> Run:  # noqa: PYI034
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, frames: TracebackType | None) -> None:
        self._end(error)

    def __getstate__(self) -> dict[str, Any]:
        if self._owner == os.getpid():
            self._relay = self._relay or _relay.Relay(lambda data: self._send(data.decode()))
            self._ticket = self._relay.ticket()
        return {"id": self.id, "_dir": self._dir, "_ticket": getattr(self, "_ticket", None)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=threading.RLock(), _finished=False, _owner=0, _relay=None, _part="")
        self._write = _relay.sender(state["_ticket"]) if state["_ticket"] else _to_launcher

    def _send(self, text: str) -> None:
        if self._finished:
            raise Error("the run has ended")
        try:
            with self._lock:
                self._write(text.encode(errors="replace"))
        except (BrokenPipeError, EOFError):
            if self._owner == os.getpid():
                self._wait()
            raise Stopped("the run was stopped") from None

    def _at_exit(self) -> None:
        error = getattr(sys, "last_value", None)
        self._end(error if self._is_script and error is not self._earlier_error else _exit.requested())

    def _end(self, error: BaseException | None) -> None:
        if self._finished or self._owner != os.getpid():
            return
        self._cell.note_changes()
        log, ending = "", "done"
        if isinstance(error, KeyboardInterrupt):
            ending = "stopped"
        elif error is not None and not (isinstance(error, SystemExit) and not error.code):
            log = "".join(traceback.format_exception(type(error), error, error.__traceback__)).replace("\0", "")
            ending = "failed " + " ".join(f"{type(error).__name__}: {error}".split())[:200]
        with contextlib.suppress(Stopped):
            self._send(f"{_reads(_code.files())}{log}\0{ending}\n")
            self._wait()

    def _wait(self) -> None:
        self._finished = True
        atexit.unregister(self._at_exit)
        _, said = self._recorder.communicate()
        check(self._recorder.returncode, said.decode(errors="replace"))


_COUNTERS = ("step", "global_step", "iteration", "epoch")
_parts: dict[tuple[str, str], str] = {}  # the one that reports each metric, by the launched run and the name


def _claim(report: Mapping[str, object], part: str) -> None:
    """Refuse a metric that a block with other parameters has reported, since the launched run could keep only one of them."""
    launched = os.environ.get("SWEEP_RUN_ID", "")
    for name in report:
        if _parts.setdefault((launched, name), part) != part and name not in _COUNTERS:
            raise Error(
                f"sweep has launched this script as one run, but two of its sweepdb.run blocks with different parameters report {name}; "
                "make what differs an axis of the sweep, or give the metrics different names"
            )


def _write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def _to_launcher(data: bytes) -> None:
    """Report as a swept function or program does. The carriage return parts a line of metrics from one that is still open."""
    mark = os.environ.get("SWEEP_MARK")
    _write_all(1, (f"\0{mark}m".encode() if mark else b"\r") + data)


def _reads(digests: Mapping[str, str]) -> str:
    return "".join(f"\0read {json.dumps({name: digest})}\n" for name, digest in digests.items())


def run(name: str, params: Mapping[str, object] | None = None, *, db: str | os.PathLike[str] | None = None, accept_changes: bool = False) -> Run:
    """Start recording a run in the sweep of that name. Nested parameters get names such as optim.lr.

    Runs of different code are kept apart, unless accept_changes says that the edit since the last run was harmless.
    """
    return Run(name, params, db=db, accept_changes=accept_changes)
