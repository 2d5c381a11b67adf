"""The code of a notebook, which lies in no file: the cell that is calling, and the definitions and settings that it names."""

from __future__ import annotations

import argparse
import dis
import functools
import hashlib
import itertools
import os
import sys
import types
from collections.abc import Collection, Iterator, Mapping
from typing import ClassVar

_GROWING = ("append", "extend", "insert", "add")
_DEEPEST = 8
_MOST_SETTINGS = 200  # under one name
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


def _attributes(thing: object) -> Mapping[str, object]:
    """Return them without running any of the thing's own code."""
    if isinstance(thing, type):
        return vars(thing)
    try:
        return dict(object.__getattribute__(thing, "__dict__"))
    except AttributeError:
        return {}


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
    return {name: part for name, part in _attributes(thing).items() if not str(name).startswith("_")} if holds else {}


def _settings(name: str, thing: object, left_out: Collection[str], depth: int = 0) -> Iterator[tuple[str, object]]:
    """Yield each plain value under a name of its own, so that a dict may gain the results of runs and stay the same version."""
    parts = _parts(thing)
    if depth < _DEEPEST and len(parts) <= _LONGEST:
        for key, part in parts.items():
            if key not in left_out:
                yield from _settings(f"{name}.{key}", part, left_out, depth + 1)
    if not isinstance(thing, dict) and _is_plain(thing):
        yield name, thing


def _unwrapped(thing: object) -> object:
    for _ in range(_DEEPEST):
        if isinstance(thing, functools.partial):
            thing = thing.func
        elif isinstance(thing, (staticmethod, classmethod)):
            thing = thing.__func__
        else:
            thing = _attributes(thing).get("__wrapped__", thing)
    return thing


def _functions_of(thing: object) -> list[types.FunctionType]:
    thing = _unwrapped(thing)
    owner = thing if isinstance(thing, (type, types.FunctionType)) else type(thing)
    classes = filter(_is_own, owner.__mro__) if isinstance(owner, type) else ()
    candidates = [owner] + [_unwrapped(member) for kind in classes for member in vars(kind).values()]
    return [f for f in candidates if isinstance(f, types.FunctionType) and _is_own(f)]


def _lines(code: types.CodeType) -> Iterator[list[dis.Instruction]]:
    line: list[dis.Instruction] = []
    for instruction in dis.get_instructions(code):
        if instruction.starts_line and line:
            yield line
            line = []
        line.append(instruction)
    yield line


def _changed_by(code: types.CodeType) -> Iterator[str]:
    """Yield the names and attributes that code assigns, and the names that it adds to, as losses.append does."""
    for line in _lines(code):
        loaded = []
        for instruction in line:
            if instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
                loaded.append(instruction.argval)
            elif instruction.opname in ("STORE_NAME", "STORE_GLOBAL", "STORE_ATTR"):
                yield instruction.argval
            elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and instruction.argval in _GROWING:
                yield from loaded


def _grids(cell: types.CodeType, scope: dict[str, object], params: Mapping[str, object]) -> Iterator[str]:
    """Yield the names of the lists that the cell loops over, and that hold one of the run's parameters."""
    for line in _lines(cell):
        if any(instruction.opname == "GET_ITER" for instruction in line):
            for name in (instruction.argval for instruction in line if instruction.opname == "LOAD_NAME"):
                values = scope.get(name)
                if isinstance(values, (list, tuple, range)) and _is_plain(values) and any(v in values for v in params.values()):
                    yield name


class Cell:
    """The code of a notebook that is starting a run. Outside a notebook there is none."""

    _last: Cell | None = None
    _states: ClassVar[set[str]] = set()  # the settings that have changed while a cell ran, and so are none

    def __init__(self, params: Mapping[str, object]) -> None:
        frames = list(_calling_frames())
        self._frame = frames[-1] if frames else None  # an inner one would keep its variables alive
        self._scope = frames[-1].f_globals if frames else {}
        self._definitions: dict[str, str] = {}
        self._named: set[str] = set()
        self._changed = set(params)
        if frames:
            self._read_code([frame.f_code for frame in frames], params)
        self._values = self._read_values()
        if Cell._last and Cell._last._frame is self._frame:
            Cell._last.note_changes()
        Cell._last = self

    def _read_code(self, calling: list[types.CodeType], params: Mapping[str, object]) -> None:
        scope = self._scope
        self._definitions["(the cell)"] = _fingerprint(*calling)
        self._changed.update(_grids(calling[-1], scope, params))
        while calling:
            for code in _nested(calling.pop()):
                self._changed.update(_changed_by(code))
                for name in set(code.co_names) & scope.keys() - self._named:
                    self._named.add(name)
                    functions = _functions_of(scope[name])
                    calling += [f.__code__ for f in functions]
                    if functions:
                        defaults = [d for f in functions for d in f.__defaults__ or () if _is_plain(d)]
                        self._definitions[f"(the definition of {name})"] = _fingerprint(*(f.__code__ for f in functions), defaults)

    def _read_values(self) -> dict[str, str]:
        values = {}
        for name in self._named - self._changed:
            thing = self._scope.get(name)
            settings = list(itertools.islice(_settings(name, thing, self._changed), _MOST_SETTINGS + 1))
            if len(settings) > _MOST_SETTINGS:
                settings = [(name, thing)] if _is_plain(thing) else []
            values.update({f"(the value of {setting})": _fingerprint(value) for setting, value in settings})
        return values

    def note_changes(self) -> None:
        """Take what has changed since the run began for a state, such as a list that training fills."""
        now = self._read_values()
        Cell._states.update(name for name, digest in self._values.items() if now.get(name) != digest)

    def digests(self) -> dict[str, str]:
        return {**self._definitions, **{name: digest for name, digest in self._values.items() if name not in Cell._states}}


def _calling_frames() -> Iterator[types.FrameType]:
    frame: types.FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals.get("__name__") == "__main__" and frame.f_code.co_filename != frame.f_globals.get("__file__"):
            yield frame
        frame = frame.f_back
