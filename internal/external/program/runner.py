"""Calls a user's function once for each request, until the requests end.

A request is a line on stdin: a JSON list of the run's id, its folder and its parameters.
An answer is a line on stdout, among whatever else is printed there: the mark, a letter and a text.
"m" carries metrics. "d" ends a run that is done, and "e" one that failed, with its error.
An empty line between requests asks a generator to end at its next yield.
A capital letter says that the run left processes behind, so that this interpreter must go.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import select
import sys
import traceback
import types
from collections.abc import Callable, Iterator, Mapping

target, mark = sys.argv[1], b"\0" + sys.argv[2].encode()
requests, answers = os.fdopen(os.dup(0), "rb"), os.dup(1)
own_pid, own_folder = os.getpid(), os.getcwd()


def plain(thing: object) -> object:
    """Turn the scalars and arrays of NumPy, PyTorch and the like into what JSON can hold."""
    if isinstance(thing, Mapping):
        return dict(thing)
    if hasattr(thing, "tolist"):
        return thing.tolist()
    if hasattr(thing, "__float__"):
        return float(thing)
    raise TypeError(f"a metric is of type {type(thing).__name__}, but must be a number, a text or a list")


encode = json.JSONEncoder(default=plain).encode


def metrics_line(reported: object) -> bytes:
    if reported is None:
        return b""
    if not isinstance(reported, Mapping):
        number = reported if isinstance(reported, (int, float, str, list, tuple)) else plain(reported)
        if not isinstance(number, (int, float)):
            raise TypeError(f"the function gave a {type(number).__name__}, but must give a number or a mapping of metrics")
        reported = {"value": number + 0}
    return mark + b"m" + encode(reported).encode() + b"\n"


def send(lines: bytes) -> None:
    if os.getpid() != own_pid:  # a fork of the function has returned
        os._exit(0)
    while lines:
        lines = lines[os.write(answers, lines) :]


def load() -> Callable[..., object]:
    where, _, name = target.rpartition(":")
    sys.argv[:] = [where]
    found: object
    if where.lower().endswith(".py"):
        path = os.path.abspath(where)
        sys.path.insert(0, os.path.dirname(path))
        spec = importlib.util.spec_from_file_location(os.path.basename(path)[:-3], path)
        if spec is None or spec.loader is None:
            raise ImportError(f"cannot load {where}")
        found = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(found)
    else:
        found = importlib.import_module(where)
    for part in name.split("."):
        found = getattr(found, part)
    if not callable(found):
        raise TypeError(f"{target} is no function")
    return found


def arguments(function: Callable[..., object], params: dict[str, object]) -> dict[str, object]:
    """A later stage's function gets what it names of the earlier axes, and `after`, if it names that."""
    inherited = params.pop("after.axes", None)
    if not isinstance(inherited, list):
        return params
    after = {name.removeprefix("after."): params.pop(name) for name in list(params) if name.startswith("after.")}
    os.environ["SWEEP_AFTER_RUN_DIR"] = str(after["run_dir"])
    named = importlib.import_module("inspect").signature(function).parameters
    takes_all = any(p.kind == p.VAR_KEYWORD for p in named.values())
    return {name: v for name, v in {**params, "after": after}.items() if name in named or takes_all or name not in [*inherited, "after"]}


def call(function: Callable[..., object], params: dict[str, object]) -> bytes:
    returned = function(**arguments(function, params))
    if isinstance(returned, types.CoroutineType):
        returned = importlib.import_module("asyncio").run(returned)
    while isinstance(returned, Iterator):
        try:
            send(metrics_line(next(returned)))
            if sys.platform != "win32" and select.select([requests], [], [], 0)[0]:
                getattr(returned, "close", lambda: None)()
                return b""
        except StopIteration as end:
            returned = end.value
    return metrics_line(returned)


def adopt_orphans() -> None:
    """On Linux, become the parent of each descendant whose own has ended, so that has_children sees it."""
    if sys.platform == "linux" and importlib.util.find_spec("_ctypes"):
        set_child_subreaper = 36
        importlib.import_module("ctypes").CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)


def has_children() -> bool:
    if sys.platform == "win32":
        return False
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def serve() -> None:
    sys.dont_write_bytecode = True  # cached code misses an edit of the same size within the same second
    sys.path[0] = own_folder
    os.environ["SWEEP_MARK"] = mark[1:].decode()  # for sweepdb, which then reports as we do
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    adopt_orphans()
    function = None
    for line in requests:
        if line == b"\n":
            continue
        os.environ["SWEEP_RUN_ID"], os.environ["SWEEP_RUN_DIR"], params = json.loads(line)
        metrics, ending, reason = b"", b"d", ""
        try:
            function = function or load()
            metrics = call(function, params)
        except BaseException as error:  # noqa: BLE001 - sys.exit too must fail only this run
            traceback.print_exception(type(error), error, users_frames(error.__traceback__))
            ending, reason = b"e", shortened(f"{type(error).__name__}: {error}").removesuffix(":")
        for stream in (sys.stdout, sys.stderr):
            if not getattr(stream, "closed", True):
                stream.flush()
        os.chdir(own_folder)
        send(metrics + mark + (ending.upper() if has_children() else ending) + reason.encode(errors="replace") + b"\n")


def shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 200 else line[:200].rsplit(" ", 1)[0] + " …"


def users_frames(frames: types.TracebackType | None) -> types.TracebackType | None:
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    return frames


serve()
