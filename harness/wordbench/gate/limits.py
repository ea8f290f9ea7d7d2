"""The tolerance, floor and ceiling of each metric: the suite's, or the defaults."""

from dataclasses import dataclass
from typing import Any

from wordbench.engine.resolve import validated
from wordbench.engine.suites import Limit
from wordbench.errors import InputError, suggest
from wordbench.reports.selection import fits, metric_fits
from wordbench.results import Results, Row

_DEFAULTS = {"share": (0.01, 0.0), "s": (0.02, 0.10), "MB": (2.0, 0.05)}
"""By unit: a size and a share of the base. The tolerance is the larger."""
_OTHER_UNITS = (0.0, 0.01)


@dataclass(frozen=True)
class Allowance:
    size: float
    share: float
    floor: float | None = None
    ceiling: float | None = None
    named: bool = False
    """Whether any limit fits the metric."""

    @property
    def bounded(self) -> bool:
        return self.floor is not None or self.ceiling is not None

    def tolerance(self, base: float) -> float:
        return max(self.size, self.share * abs(base))

    def breach(self, value: float, unit: str) -> str:
        """Name the bound that `value` is past, if any, as tables print its unit."""
        scale, sign = (100, "%") if unit == "share" else (1, "")
        if self.floor is not None and value < self.floor:
            return f"under the floor of {scale * self.floor:g}{sign}"
        if self.ceiling is not None and value > self.ceiling:
            return f"over the ceiling of {scale * self.ceiling:g}{sign}"
        return ""


class Limits:
    """Each row answers to the suite that last asked for it, unless one suite is given for all."""

    def __init__(self, *sides: Results, suite: dict[str, Any] | None = None) -> None:
        runs = [] if suite is not None else next((side.runs for side in sides if side.runs), [])
        self._latest = _parsed(suite or (runs[-1].get("suite") if runs else None))
        self._by_key: dict[str, list[Limit]] = {}
        for run in runs:
            keys = (step["key"] for step in run.get("steps", ()))
            self._by_key |= dict.fromkeys(keys, _parsed(run.get("suite")))

    def of(self, row: Row) -> Allowance:
        """Where several limits fit, a later one overrides what it sets."""
        chosen: dict[str, Any] = {}
        for limit in self._by_key.get(row.get("key", ""), self._latest):
            if _applies(limit, row):
                chosen |= {name: value for name, value in limit if value is not None}
        size, share = _DEFAULTS.get(row["unit"], _OTHER_UNITS)
        if isinstance(given := chosen.get("tolerance"), str):
            size, share = 0.0, float(given.removesuffix("%")) / 100
        elif given is not None:
            size, share = given, 0.0
        return Allowance(size, share, chosen.get("floor"), chosen.get("ceiling"), bool(chosen))

    def check(self, rows: list[Row]) -> None:
        """A misspelt limit would guard nothing, and nor would a percentage taken for a share."""
        for limit in self._latest:
            fitting = [row for row in rows if row["metric"] and _applies(limit, row)]
            if not fitting:
                known = {row["metric"] for row in rows if row["metric"] and not row["section"]}
                named = any(metric_fits(row, limit.metric) for row in rows)
                hint = "Check its trainer and data." if named else suggest(limit.metric, known)
                raise InputError(f"The limit on {limit.metric!r} fits no result. {hint}")
            sizes = (limit.tolerance, limit.floor, limit.ceiling)
            too_large = any(isinstance(size, float) and size > 1 for size in sizes)
            if too_large and all(row["unit"] == "share" for row in fitting):
                raise InputError(
                    f"The limit on {limit.metric!r} is past 1: shares run from 0 to 1."
                )


def direction(row: Row) -> str | None:
    """Tables crown no one for coverage, but to lose it is a regression."""
    return (
        str(row["better"]) if row["better"] else "higher" if row["metric"] == "coverage" else None
    )


def _parsed(suite: dict[str, Any] | None) -> list[Limit]:
    return [validated(Limit, each, "a limit") for each in (suite or {}).get("limits", ())]


def _applies(limit: Limit, row: Row) -> bool:
    return (
        metric_fits(row, limit.metric)
        and (fits(row["variant"], limit.trainer) or fits(row["trainer"], limit.trainer))
        and fits(row["data"], limit.data)
    )
