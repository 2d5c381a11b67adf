"""The code of a notebook, which lies in no file: the cell that is calling, and the definitions and settings that it names."""

from __future__ import annotations

import argparse
import dis
import functools
import hashlib
import os
import sys
import types
from collections.abc import Collection, Iterator

_GROWING = ("append", "extend", "insert", "add")
_DEEPEST = 8
_LONGEST = 1000  # a longer list or dict is data, and no setting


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


def _is_plain(thing: object, depth: int = 0) -> bool:
    if isinstance(thing, (tuple, list, dict)):
        items = thing.values() if isinstance(thing, dict) else thing
        return depth < _DEEPEST and len(items) <= _LONGEST and all(_is_plain(item, depth + 1) for item in items)
    return thing is None or isinstance(thing, (bool, int, float, str, range, os.PathLike))


def _is_own(thing: object) -> bool:
    return getattr(thing, "__module__", None) == "__main__"


def _parts(thing: object) -> dict[object, object]:
    """Return those of a holder of settings. An object with methods of its own has a state instead, which runs change."""
    if isinstance(thing, dict):
        return thing
    if isinstance(thing, type):
        holds = _is_own(thing)
    else:
        kind = type(thing)
        is_record = _is_own(kind) and kind.__bases__ == (object,) and all(f.__name__.startswith("__") for f in _functions_of(kind))
        holds = is_record or isinstance(thing, (argparse.Namespace, types.SimpleNamespace))
    return {name: part for name, part in getattr(thing, "__dict__", {}).items() if not name.startswith("_")} if holds else {}


def _settings(name: str, thing: object, params: Collection[str], depth: int = 0) -> Iterator[tuple[str, object]]:
    """Yield each plain value under a name of its own, so that a dict may gain the results of runs and stay the same version."""
    parts = _parts(thing)
    if depth < _DEEPEST and len(parts) <= _LONGEST:
        for key, part in parts.items():
            if key not in params:
                yield from _settings(f"{name}.{key}", part, params, depth + 1)
    if not isinstance(thing, dict) and _is_plain(thing):
        yield name, thing


def _unwrapped(thing: object) -> object:
    for _ in range(_DEEPEST):
        if isinstance(thing, functools.partial):
            thing = thing.func
        elif isinstance(thing, (staticmethod, classmethod)):
            thing = thing.__func__
        else:
            thing = getattr(thing, "__dict__", {}).get("__wrapped__", thing)
    return thing


def _functions_of(thing: object) -> list[types.FunctionType]:
    thing = _unwrapped(thing)
    owner = thing if isinstance(thing, (type, types.FunctionType)) else type(thing)
    classes = filter(_is_own, owner.__mro__) if isinstance(owner, type) else ()
    candidates = [owner] + [_unwrapped(member) for kind in classes for member in vars(kind).values()]
    return [f for f in candidates if isinstance(f, types.FunctionType) and _is_own(f)]


def _changed_by(code: types.CodeType) -> Iterator[str]:
    """Yield the names that code assigns, and those that it adds to, as a line that starts with losses.append does."""
    first = None
    for instruction in dis.get_instructions(code):
        if instruction.starts_line:
            first = None
        if instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            first = first or instruction.argval
        elif instruction.opname in ("STORE_NAME", "STORE_GLOBAL"):
            yield instruction.argval
        elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and instruction.argval in _GROWING and first:
            yield first


def digests(params: Collection[str]) -> dict[str, str]:
    """Return those of the code that is calling, if it is a notebook's. The run's parameters are no part of it."""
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
    changed = set(params)
    while calling:
        for code in _nested(calling.pop()):
            changed.update(_changed_by(code))
            for name in set(code.co_names) & scope.keys() - named:
                named.add(name)
                functions = _functions_of(scope[name])
                calling += [f.__code__ for f in functions]
                if functions:
                    defaults = [d for f in functions for d in f.__defaults__ or () if _is_plain(d)]
                    found[f"(the definition of {name})"] = _fingerprint(*(f.__code__ for f in functions), defaults)

    for name in named - changed:
        for setting, value in _settings(name, scope[name], params):
            found[f"(the value of {setting})"] = _fingerprint(value)
    return found
