"""The commands that inspect and prune a store and the cache."""

import shlex
from collections import Counter
from collections.abc import Iterable
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from wordbench.cli.common import grid
from wordbench.errors import InputError, suggest
from wordbench.files import cache_folder
from wordbench.reports.text import plain

store_app = Typer(name="store", help="Inspect and prune a store.", no_args_is_help=True)
cache_app = Typer(name="cache", help="Inspect and prune the cache.", no_args_is_help=True)

Models = StrEnum("Models", "outdated all")
Folder = Annotated[Path | None, Argument(metavar="STORE", help="[default: the cache's store]")]
DryRun = Annotated[bool, Option("--dry-run", "-n", help="List what would go, and remove nothing.")]

_RUNS_SHOWN = 10


@store_app.command("info")
def store_info(folder: Folder = None) -> None:
    """Show a store's cells and latest runs, and what takes its space."""
    from wordbench.engine import pruning
    from wordbench.engine.store import Store

    store = Store.open(folder)
    runs = store.runs()
    cells: dict[tuple[str, str], Counter[str]] = {}
    for row in {row["key"]: row for row in store.results(runs).rows}.values():
        tally = cells.setdefault((plain(row["variant"]), plain(row["data"])), Counter())
        trained = row["task"] == "resources"
        tally["failed" if row["status"] == "failed" else "models" if trained else "scored"] += 1
        tally["bytes"] += pruning.size_of(store.step_folder(row["key"]))
    kept = [
        [*names, each["models"], each["scored"], each["failed"], _size(each["bytes"])]
        for names, each in cells.items()
    ]
    latest = [
        [run["time"], run["commit"], plain(shlex.join(run["command"] or ["Python"]))]
        for run in runs[-_RUNS_SHOWN:]
    ]
    space = {
        "models": pruning.models(store, "all"),
        "outdated models": pruning.models(store, "outdated"),
        "leftovers": list(pruning.leftovers(store)),
    }
    parts = [
        f"{store.folder}: {_total(store.folder / part for part in ('steps', 'runs', 'failures'))}",
        grid(kept, "trainer", "data", "trained", "scored", "failed", "size"),
        grid(latest, f"last {len(latest)} of {len(runs)} runs", "commit", "command"),
        grid([[name, _total(paths)] for name, paths in space.items()]),
    ]
    print(*filter(None, parts), sep="\n\n")


@store_app.command("prune")
def store_prune(
    folder: Folder = None,
    models: Annotated[
        Models | None, Option(help="Remove these model files too. Their scores stay.")
    ] = None,
    results_older_than: Annotated[
        float | None,
        Option(min=0, metavar="DAYS", help="Remove the results that no run since has asked for."),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Remove what interrupted runs left. Results and models stay, unless an option names them."""
    from wordbench.engine import pruning
    from wordbench.engine.locks import in_use
    from wordbench.engine.store import Store

    store = Store.open(folder)
    with in_use(store.folder, alone=True):
        paths = list(pruning.leftovers(store))
        if results_older_than is not None:
            paths += pruning.old_results(store, results_older_than)
        if models:
            paths += pruning.models(store, "all" if models == Models.all else "outdated")
        _remove(paths, dry_run)


@cache_app.command("path")
def cache_path() -> None:
    """Print the cache's folder."""
    print(cache_folder())


@cache_app.command("info")
def cache_info(
    part: Annotated[str | None, Argument(help="List the entries of this part.")] = None,
) -> None:
    """Show what takes the cache's space."""
    from wordbench.engine.pruning import PARTS, cache_entries, describe_entry

    if part:
        entries = [
            [describe_entry(each), _total([each]), date.fromtimestamp(each.stat().st_mtime)]
            for each in cache_entries(*_known([part]))
        ]
        print(grid(entries, "entry", "size", "last used") or "It is empty.")
        return
    found = {name: cache_entries(name) for name in PARTS}
    rows = [[name, len(paths), _total(paths), PARTS[name].holds] for name, paths in found.items()]
    rows.append(["store", "", _total([cache_folder() / "store"]), "Results: see `wordbench store`"])
    print(cache_folder(), grid(rows, "part", "entries", "size", "holds"), sep="\n\n")


@cache_app.command("prune")
def cache_prune(
    parts: Annotated[
        list[str] | None, Argument(help="[default: all parts but downloads and plugins]")
    ] = None,
    older_than: Annotated[
        float, Option(min=0, metavar="DAYS", help="Spare what was made or used since.")
    ] = 30,
    dry_run: DryRun = False,
) -> None:
    """Remove what has long been unused and can be made again. Results are never touched."""
    from wordbench.engine.locks import in_use
    from wordbench.engine.pruning import PARTS, unused_in_cache

    chosen = _known(parts or [name for name, part in PARTS.items() if part.remade])
    with in_use(cache_folder(), alone=True):
        _remove(unused_in_cache(chosen, older_than), dry_run)


def _known(parts: list[str]) -> list[str]:
    from wordbench.engine.pruning import PARTS

    for part in parts:
        if part not in PARTS:
            hint = "Use `wordbench store`." if part == "store" else suggest(part, PARTS)
            raise InputError(f"{part!r} is not a part of the cache that can be named. {hint}")
    return parts


def _remove(given: Iterable[Path], dry_run: bool) -> None:
    from wordbench.engine.pruning import outermost, remove

    paths = outermost(given)
    total = _total(paths)
    for path in paths:
        if dry_run:
            print(path)
        else:
            remove(path)
    print(f"{'Would remove' if dry_run else 'Removed'} {total}, in {len(paths)} files and folders.")


def _total(paths: Iterable[Path]) -> str:
    from wordbench.engine.pruning import size_of

    return _size(sum(map(size_of, paths)))


def _size(count: int) -> str:
    return f"{count / (1 << 20):,.1f} MB"
