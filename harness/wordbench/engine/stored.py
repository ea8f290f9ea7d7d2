"""Open results that were kept: a store, a file of rows, a baseline file or a frame."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from wordbench.engine.store import Store
from wordbench.errors import InputError
from wordbench.files import Location, read_json
from wordbench.results import Outcome, Results, Row

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "Results | pd.DataFrame | Location | None"

BASELINE_VERSION = 1
_NEEDED = frozenset(
    {"trainer", "params", "variant", "model", "recipe", "seed", "threads", "status", "reason"}
    | {"data", "data_digest", "held_out", "task", "task_label", "task_digest", "basis"}
    | {"metric", "section", "value", "unit", "better", "headline"}
)


class BriefStore(Store):
    """Reads the headline figures alone, which may be one in fifty."""

    def outcome(self, key: str) -> Outcome | None:
        if whole := super().outcome(key):
            whole.figures[:] = [each for each in whole.figures if each["headline"]] or whole.figures
        return whole


def stored_results(source: Source, brief: bool = False, current: bool = False) -> Results:
    """Open results in any form. None is the store in the cache. `brief` may leave out rows.

    `current` keeps only the last of a suite's whole runs, as cells may have left the suite.
    """
    if isinstance(source, Results):
        return source
    if source is not None and not isinstance(source, str | os.PathLike):
        return _of_frame(source)
    if source is not None and (path := Path(source).expanduser()).is_file():
        return _of_file(path)
    store = Store.open(source)
    runs = store.runs()
    if current:
        names = [(run.get("suite") or {}).get("whole") for run in runs]
        last = {name: number for number, name in enumerate(names)}
        runs = [run for n, run in enumerate(runs) if not names[n] or last[names[n]] == n]
    if brief and not Results([], runs=runs).suite.get("claims"):  # a claim may rest on any metric
        store = BriefStore(store.folder)
    return store.results(runs)


def _of_file(path: Path) -> Results:
    content = read_json(path)
    if not (isinstance(content, dict) and "wordbench_baseline" in content):
        return Results(_checked(content, path))
    if content.pop("wordbench_baseline") != BASELINE_VERSION:
        raise InputError(f"The baseline {path} needs a newer wordbench.")
    suite = content.pop("suite", {})
    try:
        rows = list(_unfolded(content, {}))
    except (KeyError, TypeError, ValueError):
        raise InputError(f"The baseline {path} is damaged.") from None
    return Results(_checked(rows, path), runs=[{"suite": suite}])


def _unfolded(node: dict[str, Any], inherited: Row) -> Iterator[Row]:
    """A baseline file gives each field once, above all the rows that share it."""
    fields = inherited | node
    if "seeds" in fields:
        seeds, values = fields.pop("seeds"), fields.pop("values")
        for seed, value in zip(seeds, values, strict=True):
            yield fields | {"seed": seed, "value": value}
    else:
        for child in fields.pop("each"):
            yield from _unfolded(child, fields)


def _of_frame(frame: "pd.DataFrame") -> Results:
    rows: Any = frame.astype(object).where(frame.notna(), None).to_dict("records")
    with suppress(InputError, KeyError):  # it has no store, or no longer
        store, keys = Store.open(frame.attrs["store"]), {row["key"] for row in rows}
        runs = [run for run in store.runs() if any(step["key"] in keys for step in run["steps"])]
        return Results(rows, store.results(runs).outcomes, store.items, store.folder, runs)
    return Results(rows)


def _checked(rows: Any, path: Path) -> list[Row]:
    if not isinstance(rows, list) or not all(
        isinstance(row, dict) and row.keys() >= _NEEDED for row in rows
    ):
        raise InputError(f"{path} does not hold the rows that --format json writes.")
    for number, row in enumerate(rows, 1):
        value = row["value"]
        if value is not None and not (isinstance(value, int | float) and abs(value) < float("inf")):
            raise InputError(f"{path}, row {number}: the value {value!r} is not a finite number.")
    return rows
