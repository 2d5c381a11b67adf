"""What a script may have read before it imported this package, when nothing was watching yet."""

from __future__ import annotations

import contextlib
import dis
import hashlib
import itertools
import os
import sys
import types
from collections.abc import Iterator

_SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".gin")
_MOST_ENTRIES = 5000

_list_in_use: list[str] = []  # the list of the script's outputs, if its settings are counted unseen
_outputs: set[str] = set()


def _has_called(frame: types.FrameType | None, script: str) -> bool:
    """Report whether the script has done more than import."""
    while frame:
        if frame.f_code.co_filename == script:
            done = (i for i in dis.get_instructions(frame.f_code) if i.offset <= frame.f_lasti)
            if any(i.opname.startswith("CALL") for i in done):
                return True
        frame = frame.f_back
    return False


def _entries(folders: list[str]) -> Iterator[os.DirEntry[str]]:
    """Yield the nearest first. Hidden folders and environments are left out."""
    for folder in folders:
        if os.access(folder, os.R_OK) and not any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyvenv.cfg", "conda-meta")):
            for entry in list(os.scandir(folder)):
                if not entry.name.startswith("."):
                    yield entry
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)


def _list_of_outputs(script: str) -> str:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(cache, "sweep", "written-" + hashlib.sha256(os.fsencode(os.path.abspath(script))).hexdigest()[:16])


def note_output(path: str) -> None:
    """Remember for the script's later runs that it writes a file, which is then no input of theirs."""
    if _list_in_use and path.endswith(_SETTINGS) and path not in _outputs:
        _outputs.add(path)
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(_list_in_use[0]), exist_ok=True)
            with open(_list_in_use[0], "ab") as file:
                file.write(os.fsencode(path) + b"\n")


def _may_have_been_read(path: str) -> bool:
    """A file that nobody has opened since it was written, such as an earlier run's result, was not."""
    if not os.path.isfile(path):
        return False
    info = os.stat(path)
    tells = sys.platform == "linux" and not os.statvfs(path).f_flag & (os.ST_NOATIME | os.ST_RDONLY)
    return info.st_atime_ns > info.st_mtime_ns or not tells


def settings_read_before(modules: list[str]) -> list[str]:
    """Return the files of settings near a script, unless none of the project's code has run yet."""
    script = getattr(sys.modules["__main__"], "__file__", None)
    if not script:
        return []
    folders = list(dict.fromkeys([os.path.dirname(os.path.abspath(script)), os.getcwd()]))
    others = [path for path in modules if path != os.path.abspath(script) and os.path.dirname(path) != os.path.dirname(__file__)]
    if not any(path.startswith(tuple(folders)) for path in others) and not _has_called(sys._getframe(), script):
        return []
    _list_in_use.append(_list_of_outputs(script))
    with contextlib.suppress(OSError), open(_list_in_use[0], "rb") as file:
        _outputs.update(map(os.fsdecode, file.read().splitlines()))
    near = [entry.path for entry in itertools.islice(_entries(folders), _MOST_ENTRIES)]
    named = [os.path.abspath(word.rpartition("=")[2]) for word in sys.argv[1:]]
    return [path for path in near + named if path.endswith(_SETTINGS) and path not in _outputs and _may_have_been_read(path)]
