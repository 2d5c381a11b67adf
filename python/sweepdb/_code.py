"""What a recorded run's result rests on: the files that this process has read, and the code that lies in no file."""

from __future__ import annotations

import dis
import hashlib
import os
import stat
import sys
import types
from collections.abc import Collection, Iterator

from . import _unseen

_LARGE_FILE = 8 << 20  # from here on a file goes by its size and time, as in the sweep program
_INSTALLED = (os.sep + "site-packages" + os.sep, os.sep + "dist-packages" + os.sep, os.path.dirname(os.__file__) + os.sep)

_read: dict[str, str] = {}  # digests by path, as of when each file was last opened
_stamps: dict[str, tuple[int, int]] = {}
_written: set[str] = set()
_hashing: set[str] = set()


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


def _on_event(event: str, args: tuple[object, ...]) -> None:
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
    return dict(_read)


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _nested(constant)


def _fingerprint(*parts: object) -> str:
    """Hash code without its place, so that running a cell again changes nothing."""
    plain: list[object] = []
    for part in parts:
        if isinstance(part, types.CodeType):
            for code in _nested(part):
                constants = [sorted(map(repr, c)) if isinstance(c, frozenset) else c for c in code.co_consts]
                plain.append((code.co_code, code.co_names, [c for c in constants if not isinstance(c, types.CodeType)]))
        else:
            plain.append(part)
    return hashlib.sha256(repr(plain).encode()).hexdigest()[:24]


def _is_plain(thing: object) -> bool:
    if isinstance(thing, dict):
        return all(map(_is_plain, thing.values()))
    if isinstance(thing, tuple):
        return all(map(_is_plain, thing))
    return thing is None or isinstance(thing, (bool, int, float, str))


def _functions_of(thing: object) -> list[types.FunctionType]:
    owner = thing if isinstance(thing, (type, types.FunctionType)) else type(thing)
    if getattr(owner, "__module__", None) != "__main__":
        return []
    candidates = vars(owner).values() if isinstance(owner, type) else [owner]
    return [f for f in candidates if isinstance(f, types.FunctionType)]


def cells(params: Collection[str]) -> dict[str, str]:
    """Return digests of the notebook's code that is calling: its cell, and the functions and constants that it names."""
    frame: types.FrameType | None = sys._getframe()
    calling: list[types.CodeType] = []
    scope: dict[str, object] = {}
    while frame:
        if frame.f_globals.get("__name__") == "__main__" and frame.f_code.co_filename != frame.f_globals.get("__file__"):
            calling.append(frame.f_code)
            scope = frame.f_globals
        frame = frame.f_back
    if not calling:
        return {}

    found = {"(the cell)": _fingerprint(*calling)}
    named: set[str] = set()
    assigned = set(params)
    while calling:
        for code in _nested(calling.pop()):
            assigned |= {i.argval for i in dis.get_instructions(code) if i.opname in ("STORE_NAME", "STORE_GLOBAL")}
            for name in set(code.co_names) & scope.keys() - named:
                named.add(name)
                functions = _functions_of(scope[name])
                calling += [f.__code__ for f in functions]
                if functions:
                    defaults = [d for f in functions for d in f.__defaults__ or () if _is_plain(d)]
                    found[f"(the definition of {name})"] = _fingerprint(*(f.__code__ for f in functions), defaults)

    for name in named - assigned:
        setting = scope[name]
        if isinstance(setting, dict):
            setting = {key: v for key, v in setting.items() if key not in params}
        if _is_plain(setting):
            found[f"(the value of {name})"] = _fingerprint(setting)
    return found
