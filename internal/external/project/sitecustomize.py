"""Lets sweep see which modules a run looks for, and leads a frozen run's imports to its copy of the project.

Python looks a module up among the names of a folder, which it lists once, so the system never hears of one that is missing.
"""

import os
import sys

TYPE_CHECKING = False  # importing typing would slow each start
if TYPE_CHECKING:
    from collections.abc import Sequence

_STANDARD = os.path.dirname(os.__file__)
_getsize = os.path.getsize
_matched: "set[str]" = set()  # the folders whose next listing has been announced with a pattern


class _Witness:
    """Finds nothing, but asks the system for each file that could be the module."""

    @staticmethod
    def find_spec(name: str, path: "Sequence[str] | None" = None, target: object = None) -> None:
        last = name.rpartition(".")[2]
        for folder in sys.path if path is None else path:
            if isinstance(folder, str) and not folder.startswith(_STANDARD) and not folder.endswith(".zip") and "-packages" not in folder:
                module = os.path.join(folder, last)
                is_file = os.access(module + ".py", os.F_OK)
                is_package = os.access(module + "/__init__.py", os.F_OK)
                if is_file or is_package:
                    return


def _announce_listing(event: str, args: "tuple[object, ...]") -> None:
    """Tell a listing that the program asks for from those that only search for modules, which the system cannot tell apart."""
    if event == "glob.glob/2" and args[2] is None and args[3] is None:
        _announce_pattern(os.fsdecode(args[0]))  # type: ignore[arg-type]
    elif event == "pathlib.Path.glob":
        _announce_pattern(os.path.join(str(args[0]), str(args[1])))
    if event not in ("os.listdir", "os.scandir") or isinstance(args[0], int) or not args[0]:
        return
    folder = os.fsdecode(args[0])  # type: ignore[arg-type]
    if os.path.normpath(folder) in _matched:
        _matched.discard(os.path.normpath(folder))
        return
    caller = sys._getframe().f_back
    while caller and _is_standard(caller.f_code.co_filename):
        caller = caller.f_back
    if caller and not _is_importer(caller.f_code.co_filename, folder):
        os.access(os.path.join(folder, "*"), os.F_OK)


def _announce_pattern(path: str) -> None:
    """Say that the next listing of a folder is only for the names with one ending, as in data/*.csv."""
    folder, pattern = os.path.split(path)
    ending = os.path.splitext(pattern)[1]
    if "*" in pattern and ending and not set(folder + ending) & set("*?["):
        _matched.add(os.path.normpath(folder))
        os.access(os.path.join(folder, "*" + ending), os.F_OK)


def _is_importer(file: str, folder: str) -> bool:
    """An installed package that lists a folder of the search path looks for plugins or for other packages."""
    return "importlib" in file or "-packages" in file and folder in sys.path


def _is_standard(file: str) -> bool:
    return file.startswith((_STANDARD, "<frozen")) and "-packages" not in file and "importlib" not in file


def _counted_size(filename: str) -> int:
    """The system cannot tell a question for a file's size from one whether it exists, so this opens the file too."""
    size = _getsize(filename)
    if not isinstance(filename, int) and os.path.isfile(filename) and os.access(filename, os.R_OK):
        os.close(os.open(filename, os.O_RDONLY))
    return size


def _in_copy(folder: str) -> str:
    original, copy = os.environ["SWEEP_FROZEN_FROM"], os.environ["SWEEP_FROZEN_TO"]
    real = os.path.realpath(folder)
    moved = copy + real[len(original) :]
    return moved if (real + "/").startswith(original + "/") and os.path.exists(moved) else folder


def _give_way() -> None:
    """Load the installation's own sitecustomize, which this one hides."""
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = own


if "SWEEP_TRUTH" in os.environ:
    __import__("_sweep_truth")
_give_way()
if "SWEEP_FROZEN_TO" in os.environ:
    sys.path[:] = map(_in_copy, sys.path)
_counted_size.__module__ = os.path.__name__  # so that pickle finds it
_counted_size.__name__ = _counted_size.__qualname__ = "getsize"
os.path.getsize = _counted_size  # type: ignore[assignment]
sys.meta_path.insert(2, _Witness)  # after the finders of built-in and frozen modules
if hasattr(sys, "addaudithook"):  # from Python 3.8
    sys.addaudithook(_announce_listing)
