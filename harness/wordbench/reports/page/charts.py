"""What to draw of a table: trade-offs, sweeps, sections and training curves; and of a history."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from operator import itemgetter
from statistics import fmean
from typing import Any

from wordbench.engine.store import Store
from wordbench.gate.timeline import History
from wordbench.reports.columns import COST_UNITS, Column
from wordbench.reports.comparison import Table, variant_of
from wordbench.reports.page import vega
from wordbench.reports.page.points import axis, level, name, numbered, point, rounded
from wordbench.reports.page.sweeps import sweeps
from wordbench.reports.page.vega import Chart, Spec
from wordbench.reports.selection import grouped
from wordbench.results import Results, Row

_COSTS = {"train_seconds": "time", "peak_rss_mb": "memory", "peak_gpu_mb": "GPU memory"}
_MOST_LINES = len(vega.PALETTE)
_MOST_COLOURS = 2 * len(vega.PALETTE)
_MOST_HEAT_ROWS = 40
_MOST_CURVE_POINTS = 200


class TableCharts:
    def __init__(self, table: Table, results: Results, by_variant: dict[Any, list[Row]]) -> None:
        """`by_variant` has all of the results' rows, even those that the table does not show."""
        self._table, self._results = table, results
        self._rows = [by_variant[variant_of(rows[0])] for rows in table.rows]
        many = len(table.variants) > _MOST_COLOURS
        self.groups = [rows[0]["trainer"] for rows in self._rows] if many else table.variants
        self.colours = numbered(self.groups)
        self._sweeps = sweeps(table)
        self._figures = cache(self._all_figures)

    def by_metric(self) -> dict[str, list[Chart]]:
        """Return the charts of each column that has any, under the column's name."""
        charts = {
            name(column): [
                *self._trade_offs(column),
                *(chart for sweep in self._sweeps for chart in sweep.charts(column)),
                *self._parts(column),
            ]
            for column in self._table.columns + self._table.common
            if column.better and any(entry.sample for entry in column.entries)
        }
        return {metric: own for metric, own in charts.items() if own}

    def curves(self) -> Iterator[Chart]:
        """Draw the first seed of the first variants that logged a curve."""
        curves: dict[str, dict[int, Sequence[Sequence[float]]]] = {}
        for number, rows in enumerate(self._rows):
            key = next((row.get("key") for row in rows if row["task"] == "resources"), None)
            outcome = self._results.outcomes.get(key or "")
            for curve, points in outcome.curves.items() if outcome else ():
                if len(points) > 1 and len(curves.setdefault(curve, {})) < _MOST_COLOURS:
                    curves[curve][number] = points
        for curve, logged in curves.items():
            for title, place in ("step", 0), ("seconds", 2):
                drawn = [
                    {"x": each[place], "y": each[1], "says": f"{each[1]:.4g}", "line": number}
                    | {"name": self._table.variants[number], "group": self.groups[number]}
                    for number, points in logged.items()
                    for each in _thinned(points)
                    if math.isfinite(each[1])
                ]
                if drawn:
                    axes = axis(title, drawn, "x"), axis(curve, drawn, "y")
                    spec = vega.lines(drawn, *axes, self.colours, dots=False)
                    yield vega.titled("curve", f"Training: {curve} by {title}", "First seed", spec)

    def _trade_offs(self, quality: Column) -> Iterator[Chart]:
        if quality.unit in COST_UNITS:
            return
        for cost in self._table.columns:
            if cost.task != "resources" or cost.metric not in _COSTS:
                continue
            points = [
                {"x": rounded(spent.sample.mean), "group": self.groups[number]}
                | {"name": self._table.variants[number], **point(quality, number)}
                for number, spent in enumerate(cost.entries)
                if spent.sample and quality.entries[number].whole
            ]
            if len(points) > 1:
                mark_front(points, quality.better == "higher")
                axes = axis(name(cost), points, "x", True), axis(name(quality), points, "y")
                yield vega.titled(
                    "trade-off",
                    f"Quality against {_COSTS[cost.metric]}",
                    "The dashed line is the Pareto front",
                    vega.scatter(points, *axes, self.colours),
                )

    def _parts(self, column: Column) -> Iterator[Chart]:
        """Draw a metric by section, for the leading variants if there are many."""
        if column.remark or column.task == "resources":
            return
        scored = [number for number, entry in enumerate(column.entries) if entry.sample]
        scored.sort(key=lambda n: level(column, n), reverse=column.better != "lower")
        cells = []
        for number in sorted(scored[:_MOST_HEAT_ROWS]):
            variant = self._table.variants[number]
            rows = (
                row
                for row in self._figures(number, column.task.partition(" #")[0])
                if row["section"] and row["value"] is not None
                if row["metric"] == f"{column.metric}:{row['section']}"
            )
            for section, own in grouped(rows, itemgetter("section")).items():
                value = fmean(row["value"] for row in own)
                place = {"x": section, "y": variant, "name": f"{variant}, {section}"}
                cells.append(place | {"value": value, "says": column.number(value)})
        if cells:
            x, y = (axis("", cells, side) for side in "xy")
            x["axis"], y["axis"] = {"labelAngle": -35}, {}
            width = 240 + 36 * len(x["scale"]["domain"])
            spec = vega.heat_map(cells, x, y, column.better)
            yield vega.titled("sections", "By section", name(column), spec, width)

    def _all_figures(self, number: int, task: str) -> list[Row]:
        """A store's rows may be the headline ones alone, so its outcomes are read again."""
        rows = [row for row in self._rows[number] if row["task_label"] == task]
        if self._results.store is None:
            return rows
        outcomes = map(Store(self._results.store).outcome, {row["key"] for row in rows})
        return [figure for outcome in outcomes if outcome for figure in outcome.figures]


def history_charts(history: History) -> dict[str, list[Chart]]:
    """Return a chart for each data set and metric. Variants that stepped are drawn first."""
    charts = {}
    followed = [series for series in history.series if len(series.points) > 1]
    for (data, metric), alike in grouped(followed, lambda each: tuple(each.names[1:])).items():
        scale = 100 if alike[0].example["unit"] == "share" else 1
        points: list[Spec] = [
            {"x": commit, "y": (mean := scale * series.sample(commit).mean), "line": number}
            | {"group": series.names[0], "name": series.names[0], "says": f"{mean:.4g}"}
            | {"ringed": any(step.commit == commit for step in series.steps)}
            for number, series in enumerate(sorted(alike, key=lambda s: not s.steps)[:_MOST_LINES])
            for commit in series.points
        ]
        axes = vega.axis("commit", history.commits), axis(metric, points, "y")
        spec = vega.lines(points, *axes, numbered(each["group"] for each in points), dots=True)
        title = f"{metric} on {data}" if data else metric
        charts[title] = [vega.titled("history", title, "A ring marks a step", spec, 320)]
    return charts


def mark_front(points: list[Spec], higher_is_better: bool) -> None:
    """Set `front` on the points that no other beats in both cost (x) and quality (y)."""
    sign = 1 if higher_is_better else -1
    record = (math.inf, -math.inf)
    for each in sorted(points, key=lambda each: (each["x"], -sign * each["y"])):
        place = each["x"], sign * each["y"]
        each["front"] = place[1] > record[1] or place == record
        record = place if each["front"] else record


def _thinned(points: Sequence[Sequence[float]]) -> list[Sequence[float]]:
    return [*points[: -1 : math.ceil(len(points) / _MOST_CURVE_POINTS)], points[-1]]
