"""What a run found: outcomes of steps, the rows made of them, and the contract of a report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

Row = dict[str, Any]
"""One metric of one cell. docs/results.md lists the fields."""

TRAINING_FAILED = "training failed"
"""Starts the reason of a task that had no model to score."""

_FIRST_COLUMNS = ("trainer", "params", "data", "seed", "task", "metric", "value", "status")
_NO_METRIC = {"metric": None, "section": None, "value": None, "unit": "", "better": None}


def are_trained(rows: Iterable[Row]) -> bool:
    """Tell a run's rows, which vary by seed, from the scores that `eval` gives to model files.

    Only a run's have a time, or resources. `--metric` may have left the resources out.
    """
    return any(row.get("time") or row["task"] == "resources" for row in rows)


def had_no_model(row: Row) -> bool:
    return bool(row["reason"].startswith(TRAINING_FAILED))


@dataclass(frozen=True)
class Outcome:
    """How one step ended: with figures, or with the reason why there are none."""

    figures: list[dict[str, Any]] = field(default_factory=list)
    failed: bool = False
    reason: str = ""
    log: str = ""
    basis: str = ""
    curves: dict[str, Any] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)

    def rows(self, labels: Row) -> Iterator[Row]:
        shared = {**dict.fromkeys(_FIRST_COLUMNS), **labels}
        for figure in self.figures or [{**_NO_METRIC, "headline": True}]:
            scored = figure["value"] is not None
            row = {
                **shared,
                **figure,
                "basis": self.basis,
                "status": "failed" if self.failed else "ok" if scored else "unscored",
                "reason": "" if scored else self.reason,
                "machine": self.provenance.get("machine"),
                "host": self.provenance.get("host"),
            }
            yield row | {"log": self.log} if self.failed else row


@dataclass(frozen=True)
class Results:
    """The rows of a run or a store, with what lies behind them under each row's `key`."""

    rows: list[Row]
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    items: Callable[[str], dict[str, "NDArray[Any]"]] = lambda key: {}
    store: Path | None = None
    runs: Sequence[dict[str, Any]] = ()
    """The store's records of the runs that asked for these rows, oldest first."""

    @property
    def suite(self) -> dict[str, Any]:
        """What the latest run's suite says about showing and judging results."""
        return dict(self.runs[-1].get("suite") or {}) if self.runs else {}

    @property
    def failed(self) -> bool:
        return any(row["status"] == "failed" for row in self.rows)

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self.rows, columns=None if self.rows else list(_FIRST_COLUMNS))
        if self.store:  # so that a report of the frame finds items, curves and limits
            frame.attrs["store"] = str(self.store)
        return frame


@dataclass(frozen=True)
class ReportFormat:
    """Writes results as text."""

    name: ClassVar[str]
    suffixes: ClassVar[Sequence[str]] = ()

    metrics: Sequence[str] = ()
    """Patterns of the metrics to show, such as `accuracy*`. None given: the headline ones."""
    baseline: str | None = None
    """The trainer to test the others against."""

    @property
    def brief(self) -> bool:
        """Whether the headline rows are all that it needs. A large store then opens sooner."""
        return False

    def render(self, results: Results) -> str:
        raise NotImplementedError
