"""A folder of finished steps, and of the runs that asked for them (see docs/results.md)."""

import shutil
import subprocess
import sys
import uuid
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordbench.errors import InputError
from wordbench.files import cache_folder, read_json, replacing, write_json
from wordbench.results import Outcome, Results, Row

FORMAT_VERSION = 1
MODEL_FILE, OUTCOME_FILE = "model.wb", "outcome.json"
_PROGRAM = ("wordbench", "wordbench/__main__.py")


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def open(cls, folder: str | PathLike[str] | None, create: bool = False) -> Self:
        """Open the store in `folder`, or the one in the cache."""
        path = cache_folder() / "store" if folder is None else Path(folder).expanduser().absolute()
        marker = path / "store.json"
        if not marker.exists():
            if not create or path.is_file():
                raise InputError(f"{path} is not a wordbench store.")
            write_json(marker, {"format": FORMAT_VERSION})
        if (version := read_json(marker)["format"]) > FORMAT_VERSION:
            raise InputError(
                f"The store {path} has format {version}, which needs a newer wordbench."
            )
        return cls(path)

    def step_folder(self, key: str) -> Path:
        return self.folder / "steps" / key

    def model_file(self, key: str) -> Path:
        return self.step_folder(key) / MODEL_FILE

    def has(self, key: str) -> bool:
        return self.step_folder(key).exists()

    def has_model(self, key: str) -> bool:
        """Pruning may take a model and leave its figures."""
        return self.model_file(key).exists()

    def outcome(self, key: str) -> Outcome | None:
        """Return how a step ended: its result if it ever had one, else its last failure."""
        with suppress(FileNotFoundError):
            return Outcome(**read_json(self.folder / f"steps/{key}/{OUTCOME_FILE}"))
        with suppress(FileNotFoundError):
            return Outcome(**read_json(self.failure_file(key)))
        return None

    def items(self, key: str) -> dict[str, NDArray[Any]]:
        with suppress(FileNotFoundError), np.load(self.step_folder(key) / "items.npz") as arrays:
            return dict(arrays)
        return {}

    def record_failure(self, key: str, outcome: Outcome) -> None:
        """Keep a failure for reports. It never counts as a finished step."""
        write_json(self.failure_file(key), vars(outcome))

    def record_run(self, labels: list[Row], suite: dict[str, Any]) -> dict[str, Any]:
        """Note what a run asked for, and where it stood. Returns what its rows share."""
        started = datetime.now(UTC)
        shared = {"time": started.isoformat(timespec="seconds"), "commit": _commit()}
        run = {
            **shared,
            "command": ["wordbench", *sys.argv[1:]] if sys.argv[0].endswith(_PROGRAM) else None,
            "wordbench": metadata.version("wordbench"),
            "suite": suite,
            "steps": labels,
        }
        name = f"{started:%Y%m%dT%H%M%S.%f}-{uuid.uuid4().hex[:6]}.json"
        write_json(self.folder / "runs" / name, run)
        return run

    def runs(self) -> list[dict[str, Any]]:
        """Return the runs, oldest first."""
        return [read_json(path) for path in self.run_files()]

    def run_files(self) -> list[Path]:
        return sorted(self.folder.glob("runs/[0-9]*.json"))

    def results(self, runs: Sequence[dict[str, Any]]) -> Results:
        """Return the latest result of each cell of `runs`.

        When a variant or a task is run with new code or data, its older cells drop out, so
        that a mean never mixes the two.
        """
        outcomes: dict[str, Outcome] = {}
        variants: dict[str, Any] = {}
        for run in runs:
            for step in run["steps"]:
                if outcome := outcomes.get(step["key"]) or self.outcome(step["key"]):
                    outcomes[step["key"]] = outcome
                    tasks = _current(variants, [step[name] for name in _VARIANT], step["recipe"])
                    seeds = _current(
                        tasks, [step["task"], step["task_params"]], step["task_recipe"]
                    )
                    seeds[step["seed"]] = step | {name: run[name] for name in _OF_RUN}
        steps = [
            step
            for _, tasks in variants.values()
            for _, seeds in tasks.values()
            for step in seeds.values()
        ]
        rows = [row for step in steps for row in outcomes[step["key"]].rows(step)]
        return Results(rows, outcomes, self.items, self.folder, runs)

    def failure_file(self, key: str) -> Path:
        return self.folder / "failures" / f"{key}.json"


_VARIANT = ("trainer", "params", "data", "held_out", "threads", "device")
_OF_RUN = ("time", "commit")


def _current(table: dict[str, Any], name: object, recipe: str) -> Any:
    """Return the entries under a name, having dropped those of another recipe."""
    if table.get(repr(name), [None])[0] != recipe:
        table[repr(name)] = recipe, {}
    return table[repr(name)][1]


def write_step(folder: Path, outcome: Outcome, items: dict[str, Any]) -> None:
    """Fill a step's folder, before it takes its name."""
    if items:
        with replacing(folder / "items.npz") as draft:
            np.savez_compressed(draft, **items)
    write_json(folder / OUTCOME_FILE, vars(outcome))


def _commit() -> str | None:
    """Return the commit of the checkout that the run starts in."""
    if not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
