"""What a recorded run's result rests on: the files that this process has read."""

from __future__ import annotations

import contextlib
import hashlib
import os
import stat
import sys

from . import _unseen

_LARGE_FILE = 8 << 20  # from here on a file goes by its size and time, as in the sweep program
_INSTALLED = (os.sep + "site-packages" + os.sep, os.sep + "dist-packages" + os.sep, os.path.dirname(os.__file__) + os.sep)

_read: dict[str, str] = {}  # digests by path, as of when each file was last opened
_stamps: dict[str, tuple[int, int]] = {}
_written: set[str] = set()
_hashing: set[str] = set()
_listed: set[str] = set()


def _note(path: str) -> None:
    if path in _written or path in _hashing or any(part in path for part in _INSTALLED):
        return
    _hashing.add(path)
    try:
        info = os.stat(path)
        if stat.S_ISREG(info.st_mode) and _stamps.get(path) != (info.st_size, info.st_ctime_ns):
            _stamps[path] = (info.st_size, info.st_ctime_ns)
            _read[path] = _digest(path, info)
    except (OSError, ValueError):
        pass  # the program's own open will say why
    finally:
        _hashing.discard(path)


def _digest(path: str, info: os.stat_result) -> str:
    if info.st_size > _LARGE_FILE:
        return f"{info.st_size} bytes at {info.st_mtime_ns // 10**9}.{info.st_mtime_ns % 10**9:09}"
    with open(path, "rb") as file:
        return hashlib.sha256(file.read()).hexdigest()


def _is_importing() -> bool:
    """Report whether the event that is being heard comes from Python's search for a module."""
    caller = sys._getframe(1).f_back
    return caller is not None and "importlib" in caller.f_code.co_filename


def _on_event(event: str, args: tuple[object, ...]) -> None:
    if event in ("os.listdir", "os.scandir") and isinstance(args[0], (str, os.PathLike)) and not _is_importing():
        with contextlib.suppress(OSError):
            _listed.add(os.path.abspath(args[0]))
    if event != "open" or not isinstance(args[0], (str, bytes)) or not isinstance(args[2], int):
        return
    try:
        path = os.path.abspath(os.fsdecode(args[0]))
    except OSError:
        return
    folder, name = os.path.split(path)
    if args[2] & (os.O_WRONLY | os.O_RDWR):
        _written.add(path)
        _read.pop(path, None)
        _unseen.note_output(path)
    elif os.path.basename(folder) == "__pycache__":
        _note(os.path.join(os.path.dirname(folder), name.partition(".")[0] + ".py"))
    else:
        _note(path)


def watch() -> None:
    """Note the modules that are loaded already, what they may have read, and each file that is opened from now on."""
    modules = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    own = [os.path.abspath(path) for path in modules if isinstance(path, str) and not any(part in path for part in _INSTALLED)]
    for path in own + _unseen.settings_read_before(own):
        _note(path)
    sys.addaudithook(_on_event)


def files() -> dict[str, str]:
    return {**_read, **_listings()}


def _listings() -> dict[str, str]:
    """Return a digest of the names in each folder that was listed to find data: of the kinds that were then read, and none written."""
    kinds: dict[str, set[str]] = {}
    for path in list(_read):
        if os.path.dirname(path) in _listed and not path.endswith(".py"):
            kinds.setdefault(os.path.dirname(path), set()).add(os.path.splitext(path)[1])
    for path in list(_written):
        kinds.get(os.path.dirname(path), set()).discard(os.path.splitext(path)[1])
    digests = {}
    for folder, endings in kinds.items():
        with contextlib.suppress(OSError):
            names = sorted(name for name in os.listdir(folder) if os.path.splitext(name)[1] in endings)
            digests[os.path.join(folder, "*")] = "names " + hashlib.sha256(repr(names).encode()).hexdigest()[:24]
    return digests
