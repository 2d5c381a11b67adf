"""Record runs in a database of the sweep program, and read its results.

    with sweepdb.run("notebook", {"lr": 0.1}) as run:
        run.log(step=1, loss=0.5)
    rows = sweepdb.query("SELECT * FROM results")

The program must be on the PATH, or be named by SWEEP_PROGRAM. Each function takes db, which
defaults to SWEEP_DB, or else to sweep.db in the folder where this package was imported.
"""

from . import _code
from ._program import Error
from ._read import curves, frame, query
from ._run import Run, Stopped, run
from ._sweep import sweep

__all__ = ["Error", "Run", "Stopped", "curves", "frame", "query", "run", "sweep"]

_code.watch()
