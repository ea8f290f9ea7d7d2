"""Open results that were kept: a store, or a file of rows."""

from pathlib import Path

from wordbench.engine.store import Store
from wordbench.errors import InputError
from wordbench.files import Location, read_json
from wordbench.results import Results


def stored_results(location: Location | None) -> Results:
    """Read a store, or a file of rows that `--format json` wrote."""
    if location is not None and Path(location).is_file():
        rows = read_json(Path(location))
        if not isinstance(rows, list) or not all(
            isinstance(row, dict) and "task_digest" in row for row in rows
        ):
            raise InputError(f"{location} does not hold the rows that --format json writes.")
        return Results(rows)
    store = Store.open(location)
    return store.results(store.runs())
