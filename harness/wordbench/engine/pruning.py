"""What a store and the cache hold, and what can go. Only names that we make are ever touched."""

import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from wordbench.engine.store import Store
from wordbench.errors import InputError
from wordbench.files import OURS, cache_folder, read_json

_DAY = 86_400
_KEY = r"[0-9a-f]{32}"
_LEFTOVER = re.compile(r"\..+\.(draft|lock)|\.[0-9a-f]{12}-.+|\.(tokens|compare)-\w+")


@dataclass(frozen=True)
class Part:
    """A folder of the cache."""

    holds: str
    entries: str
    """The pattern of its entries' names."""
    remade: bool = True
    """Whether a run can make it again from what is on this machine."""


PARTS = {
    "prepared": Part("Data sets as trainers read them", _KEY),
    "kernels": Part("Compiled kernels", r"[\w.]+-[0-9a-f]{16}(-checked)?"),
    "digests": Part("Checksums of large files, and modules' imports", _KEY),
    "scratch": Part("Checkpoints of interrupted steps", _KEY),
    "received": Part("Files sent to this worker of a cluster", _KEY),
    "visits": Part("Models of interrupted cells of a cluster", _KEY),
    "downloads": Part("The catalogue's files", r"[0-9a-f]{24}", remade=False),
    "plugins": Part("What plugins keep", r"[^.].*", remade=False),
}


def size_of(path: Path) -> int:
    files = path.rglob("*") if path.is_dir() and not path.is_symlink() else [path]
    size = 0
    for file in files:
        with suppress(FileNotFoundError):  # a run may be at work
            size += 0 if file.is_dir() else file.lstat().st_size
    return size


def cache_entries(part: str) -> list[Path]:
    return _named(cache_folder() / part, PARTS[part].entries)


def describe_entry(path: Path) -> str:
    """Name an entry of the cache by what it holds."""
    if path.parent.name == "prepared":
        return str(read_json(path / "prepared.json")["data"])
    if path.parent.name in ("downloads", "received"):
        return ", ".join(sorted(each.name for each in path.iterdir()))
    return path.name


def unused_in_cache(parts: Iterable[str], days: float) -> Iterator[Path]:
    yield from _named(cache_folder(), r"\.(tokens|compare)-\w+")
    for part in parts:
        folder = cache_folder() / part
        if part == "plugins" and cache_entries(part) and not (folder / OURS).exists():
            raise InputError(f"{folder} may not be wordbench's own. Clear it by hand.")
        yield from _named(cache_folder() / part, _LEFTOVER)
        for entry in cache_entries(part):
            if entry.lstat().st_mtime <= time.time() - days * _DAY:
                yield entry


def leftovers(store: Store) -> Iterator[Path]:
    """Yield what killed runs left, and the failures of steps that have since succeeded."""
    for folder in ("steps", "runs", "failures"):
        yield from _named(store.folder / folder, _LEFTOVER)
    for step in _named(store.folder / "steps", _KEY):
        yield from _named(step, _LEFTOVER)
        if store.failure_file(step.name).exists():
            yield store.failure_file(step.name)


def models(store: Store, which: Literal["outdated", "all"]) -> list[Path]:
    """An outdated model is one that `report` does not show."""
    shown = {row["key"] for row in store.results(store.runs()).rows} if which != "all" else ()
    keys = (step.name for step in _named(store.folder / "steps", _KEY))
    return [store.model_file(key) for key in keys if store.has_model(key) and key not in shown]


def old_results(store: Store, days: float) -> list[Path]:
    """List the old runs, and then the steps that no later run asked for."""
    old_runs: list[Path] = []
    asked: dict[bool, set[str]] = {True: set(), False: set()}
    for file in store.run_files():
        run = read_json(file)
        is_old = datetime.fromisoformat(run["time"]).timestamp() <= time.time() - days * _DAY
        old_runs += [file] * is_old
        asked[is_old].update(step["key"] for step in run["steps"])
    keys = sorted(key for key in asked[True] - asked[False] if re.fullmatch(_KEY, key))
    steps = (path for key in keys for path in (store.step_folder(key), store.failure_file(key)))
    return old_runs + [path for path in steps if path.exists()]


def outermost(paths: Iterable[Path]) -> list[Path]:
    listed = dict.fromkeys(paths)
    return [path for path in listed if path.parent not in listed]


def remove(path: Path) -> None:
    """A folder first loses its name, so that an interruption leaves nothing half there."""
    if path.is_dir() and not path.is_symlink():
        hidden = path.name if _LEFTOVER.fullmatch(path.name) else f".{path.name}.pruned.draft"
        shutil.rmtree(path.rename(path.with_name(hidden)))
    else:
        path.unlink()


def _named(folder: Path, pattern: str | re.Pattern[str]) -> list[Path]:
    return sorted(path for path in folder.glob("*") if re.fullmatch(pattern, path.name))
