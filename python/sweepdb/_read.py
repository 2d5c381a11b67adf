"""Reading results."""

from __future__ import annotations

import importlib
import json
import os
import tempfile
from collections.abc import Mapping
from typing import Any

from ._program import call


def _spell(name: str, v: object) -> str:
    if v is None:
        raise ValueError(f"the parameter {name} is None, which cannot be bound; write IS NULL in the query")
    if isinstance(v, str):
        return f"'{v}'"
    return str(int(v) if isinstance(v, bool) else v)


def query(sql: str, params: Mapping[str, object] | None = None, *, db: str | os.PathLike[str] | None = None) -> list[dict[str, Any]]:
    """Run one read-only statement, and return a dict for each row. params binds :name."""
    flags = [f"--param={name}={_spell(name, v)}" for name, v in (params or {}).items()]
    rows: list[dict[str, Any]] = json.loads(call(db, "query", "--format=json", *flags, stdin=sql))
    return rows


def frame(sweep: str | None = None, *, db: str | os.PathLike[str] | None = None) -> Any:  # noqa: ANN401
    """Return a pandas DataFrame of one sweep, or of all, with a column for each parameter and metric."""
    pandas = importlib.import_module("pandas")
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "runs.jsonl")
        call(db, "export", f"--output={path}", "--", *([] if sweep is None else [sweep]))
        with open(path, encoding="utf-8") as lines:
            return pandas.DataFrame([json.loads(line) for line in lines]).dropna(axis="columns", how="all")


def curves(sweep: str | None = None, metric: str | None = None, *, db: str | os.PathLike[str] | None = None) -> Any:  # noqa: ANN401
    """Return a pandas DataFrame with a row for each report of each run: its axes, sequence and step, and a column for each metric."""
    pandas = importlib.import_module("pandas")
    chosen = {name: v for name, v in {"sweep": sweep, "metric": metric}.items() if v is not None}
    runs = "FROM results WHERE sweep NOTNULL AND (:sweep IS NULL OR sweep = :sweep)"
    points = pandas.DataFrame(
        query(f"SELECT * FROM curves WHERE run_id IN (SELECT run_id {runs}) AND (:metric IS NULL OR metric = :metric)", chosen, db=db),
        columns=["run_id", "step", "metric", "value", "sequence"],
    )
    wide = points.astype({"value": float}).pivot(index=["run_id", "sequence", "step"], columns="metric", values="value").reset_index()
    chosen.pop("metric", None)
    axes = [{**json.loads(row["point"]), "run_id": row["run_id"]} for row in query(f"SELECT run_id, point {runs} GROUP BY run_id", chosen, db=db)]
    return pandas.DataFrame(axes).merge(wide, on="run_id", suffixes=("_param", "")) if axes else wide
