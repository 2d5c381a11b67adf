"""Learning that this process ends, and why."""

from __future__ import annotations

import atexit
import sys
from collections.abc import Callable
from typing import NoReturn

_requests: list[SystemExit] = []
_system_exit = sys.exit


def _noting_exit(status: str | int | None = None, /) -> NoReturn:
    try:
        _system_exit(status)
    except SystemExit as request:
        _requests[:] = [request]
        raise


def call_at_end(action: Callable[[], None]) -> None:
    """Python tells its exit handlers no status, so sys.exit is made to note it. A forked child of multiprocessing runs none of them."""
    atexit.register(action)
    if sys.exit is _system_exit:
        sys.exit = _noting_exit
    util = sys.modules.get("multiprocessing.util")
    if util and sys.modules["multiprocessing"].parent_process():
        util.Finalize(None, action, exitpriority=0)


def carry_on() -> None:
    """Say that the program goes on, so that a call of sys.exit was caught."""
    if not sys.exc_info()[1]:
        _requests.clear()


def requested() -> BaseException | None:
    """Return what is ending this process, if that is an exception under way, or a call of sys.exit that no function caught."""
    if sys.exc_info()[1] or not _requests:
        return sys.exc_info()[1]
    frames = _requests[0].__traceback__
    was_caught = frames is not None and frames.tb_frame.f_code.co_name not in ("<module>", _noting_exit.__name__)
    return None if was_caught else _requests[0]
