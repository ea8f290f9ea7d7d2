"""`wordbench.compare` and `wordbench.history`."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from wordbench.engine.locks import in_use
from wordbench.engine.registry import Registry
from wordbench.engine.stored import Source, stored_results
from wordbench.engine.suites import as_list, read_suite
from wordbench.errors import InputError
from wordbench.files import Location, cache_folder
from wordbench.gate.comparison import Comparison
from wordbench.gate.interleave import Side, interleave
from wordbench.gate.limits import Limits
from wordbench.gate.timeline import History, timeline
from wordbench.gate.verdicts import findings

SEEDS = 5


def compare(
    base: Source,
    new: Source,
    *,
    suite: Location | None = None,
    metrics: Sequence[str] = (),
    strict: bool = False,
) -> Comparison:
    """Give each metric a verdict. A side is a store, a file of rows, a baseline file or a frame.

    The limits are those of `suite`, or else of the suite that made `new`.
    """
    before, after = stored_results(base), stored_results(new, current=True)
    if not before.rows:
        raise InputError("The base holds no results.")
    record = None if suite is None else read_suite(suite, Registry()).record()
    limits = Limits(after, before, suite=record)
    found = findings(before, after, limits, as_list(metrics))
    whole = not after.failed and not after.suite.get("narrowed")
    if whole and not any(each.reason.startswith("missing") for each in found):
        limits.check(before.rows + after.rows)
    return Comparison(found, strict)


def compare_interleaved(
    base: Location,
    new: Location,
    suite: Location,
    *,
    seeds: int = SEEDS,
    threads: int | None = None,
    out: Location | None = None,
    metrics: Sequence[str] = (),
    strict: bool = False,
    quiet: bool = False,
) -> Comparison:
    """Run a suite in two checkouts or environments, a seed at a time in turn, and compare.

    A relative path to the suite starts from each checkout. `out` keeps the two stores.
    """
    if seeds < 1:
        raise InputError(f"seeds should be 1 or more, and is {seeds}.")
    arguments = [str(suite), *["--threads", str(threads)] * bool(threads), *["--quiet"] * quiet]
    with (
        in_use(cache_folder()),
        tempfile.TemporaryDirectory(prefix=".compare-", dir=cache_folder()) as scratch,
    ):
        folder = Path(out or scratch).expanduser()
        stores = interleave(Side.at(base), Side.at(new), arguments, seeds, folder)
        before, after = map(stored_results, stores)
    comparison = compare(before, after, metrics=metrics, strict=strict)
    if before.outcomes.keys() == after.outcomes.keys():
        return replace(comparison, remarks=["Both sides ran the same code for every step."])
    return comparison


def history(*sources: Source, metrics: Sequence[str] = ()) -> History:
    """Follow each metric over the commits in some stores or files. None given: the cache's."""
    return timeline(
        [stored_results(each, brief=not metrics) for each in sources or [None]], as_list(metrics)
    )
