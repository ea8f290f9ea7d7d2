"""What to draw of a table: trade-offs, sweeps, sections and training curves; and of a history."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from operator import itemgetter
from statistics import fmean
from typing import Any

from wordbench.engine.specs import format_value
from wordbench.engine.store import Store
from wordbench.gate.timeline import History
from wordbench.reports.columns import COST_UNITS, Column, Entry
from wordbench.reports.comparison import Table, variant_of
from wordbench.reports.page import vega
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
        self.colours = _numbered(self.groups)
        self._setting = cache(self._describe)
        self._figures = cache(self._all_figures)

    def by_metric(self) -> dict[str, list[Chart]]:
        """Return the charts of each column that has any, under the column's name."""
        charts = {
            name(column): [*self._trade_offs(column), *self._sweeps(column), *self._parts(column)]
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
                    {"x": point[place], "y": point[1], "says": f"{point[1]:.4g}", "line": number}
                    | {"name": self._table.variants[number], "group": self.groups[number]}
                    for number, points in logged.items()
                    for point in _thinned(points)
                    if math.isfinite(point[1])
                ]
                if drawn:
                    axes = _axis(title, drawn, "x"), _axis(curve, drawn, "y")
                    spec = vega.lines(drawn, *axes, self.colours, dots=False)
                    yield vega.titled("curve", f"Training: {curve} by {title}", "First seed", spec)

    def _trade_offs(self, quality: Column) -> Iterator[Chart]:
        if quality.unit in COST_UNITS:
            return
        for cost in self._table.columns:
            if cost.task != "resources" or cost.metric not in _COSTS:
                continue
            points = [
                {"x": _rounded(spent.sample.mean), "group": self.groups[number]}
                | self._point(quality, number)
                for number, spent in enumerate(cost.entries)
                if spent.sample and quality.entries[number].whole
            ]
            if len(points) > 1:
                mark_front(points, quality.better == "higher")
                axes = _axis(name(cost), points, "x", True), _axis(name(quality), points, "y")
                yield vega.titled(
                    "trade-off",
                    f"Quality against {_COSTS[cost.metric]}",
                    "The dashed line is the Pareto front",
                    vega.scatter(points, *axes, self.colours),
                )

    @cached_property
    def _swept(self) -> list[tuple[str, list[int], list[str]]]:
        """Each trainer with its variants' numbers, and the options in which they differ."""
        found = []
        by_trainer = grouped(range(len(self._rows)), lambda n: self._rows[n][0]["trainer"])
        for trainer, numbers in by_trainer.items():
            first, *others = (self._params(number) for number in numbers)
            swept = [key for key in first if any(each.get(key) != first[key] for each in others)]
            found.append((trainer, numbers, swept))
        return found

    def _sweeps(self, column: Column) -> Iterator[Chart]:
        for trainer, numbers, options in self._swept:
            scored = [number for number in numbers if column.entries[number].whole]
            for option in options:
                yield from self._line(column, trainer, scored, option, options)
            if len(options) == 2:
                yield from self._grid(column, trainer, scored, *options)

    def _line(
        self, column: Column, trainer: str, numbers: list[int], option: str, options: list[str]
    ) -> Iterator[Chart]:
        others = tuple(each for each in options if each != option)
        by_rest = grouped(numbers, lambda n: self._setting(n, others) or trainer)
        by_rest = {rest: own for rest, own in by_rest.items() if len(own) > 1}
        if not by_rest:
            return
        subtitle = "Whiskers are 95% intervals"
        points: list[Spec]
        if len(by_rest) <= _MOST_LINES:
            points = [
                {"x": self._params(number).get(option), "group": rest} | self._point(column, number)
                for rest, own in by_rest.items()
                for number in own
            ]
        else:
            subtitle = "The mean and the range over the other options"
            points = []
            for setting, own in grouped(numbers, lambda n: self._setting(n, (option,))).items():
                values = [_level(column, column.entries[number]) for number in own]
                points.append(
                    {"x": self._params(own[0]).get(option), "group": trainer, "name": setting}
                    | {"y": fmean(values), "low": min(values), "high": max(values)}
                    | {"says": column.number(fmean(values) / column.scale)}
                )
        settings = [point["x"] for point in points]
        if not all(type(each) in (int, float) for each in settings):
            points = [point | {"x": format_value(point["x"])} for point in points]
        x = _axis(option, points, "x", True)
        if x["type"] == "quantitative" and len(set(settings)) <= 12:
            x["axis"] = {"values": sorted(set(settings)), "format": ".6~g"}
        colours = _numbered([point["group"] for point in points])
        spec = vega.lines(points, x, _axis(name(column), points, "y"), colours, dots=True)
        yield vega.titled("sweep", f"{trainer} by {option}", subtitle, spec)

    def _grid(
        self, column: Column, trainer: str, numbers: list[int], across: str, down: str
    ) -> Iterator[Chart]:
        cells: list[Spec] = [
            {side: self._params(number).get(key) for side, key in (("x", across), ("y", down))}
            | {"value": _level(column, entry), "name": self._table.variants[number]}
            | {"says": column.number(entry.sample.mean)}
            for number in numbers
            if (entry := column.entries[number]).sample
        ]
        if len(cells) < 4:
            return
        axes = []
        for side, option in ("x", across), ("y", down):
            settings = [cell[side] for cell in cells]
            settings = sorted(settings) if {*map(type, settings)} <= {int, float} else settings
            axes.append(vega.axis(option, list(map(format_value, settings))))
        cells = [cell | {side: format_value(cell[side]) for side in "xy"} for cell in cells]
        axes[1]["axis"]["labelAngle"] = 0
        spec = vega.heat_map(cells, axes[0], axes[1], column.better)
        spec["height"] = max(spec["height"], 230)
        yield vega.titled("sweep", f"{trainer} by {across} and {down}", name(column), spec)

    def _parts(self, column: Column) -> Iterator[Chart]:
        """Draw a metric by section, for the leading variants if there are many."""
        if column.remark or column.task == "resources":
            return
        scored = [number for number, entry in enumerate(column.entries) if entry.sample]
        scored.sort(
            key=lambda n: _level(column, column.entries[n]), reverse=column.better != "lower"
        )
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
            x, y = (_axis("", cells, side) for side in "xy")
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

    def _params(self, number: int) -> dict[str, Any]:
        return self._rows[number][0]["params"]  # type: ignore[no-any-return]

    def _describe(self, number: int, options: tuple[str, ...]) -> str:
        return ", ".join(f"{key}={format_value(self._params(number).get(key))}" for key in options)

    def _point(self, column: Column, number: int) -> Spec:
        entry = column.entries[number]
        level, margin = _level(column, entry), entry.margin * column.scale
        says = column.number(level / column.scale)
        return {
            "name": self._table.variants[number],
            "says": f"{says} ± {column.number(entry.margin)}" if margin else says,
            "y": _rounded(level),
            "low": _rounded(level - margin),
            "high": _rounded(level + margin),
        }


def history_charts(history: History) -> dict[str, list[Chart]]:
    """Return a chart for each data set and metric. Variants that stepped are drawn first."""
    charts = {}
    followed = [series for series in history.series if len(series.points) > 1]
    for (data, metric), alike in grouped(followed, lambda each: tuple(each.names[1:])).items():
        scale = 100 if alike[0].example["unit"] == "share" else 1
        points: list[Spec] = [
            {"x": commit, "y": (level := scale * series.sample(commit).mean), "line": number}
            | {"group": series.names[0], "name": series.names[0], "says": f"{level:.4g}"}
            | {"ringed": any(step.commit == commit for step in series.steps)}
            for number, series in enumerate(sorted(alike, key=lambda s: not s.steps)[:_MOST_LINES])
            for commit in series.points
        ]
        axes = vega.axis("commit", history.commits), _axis(metric, points, "y")
        spec = vega.lines(points, *axes, _numbered([point["group"] for point in points]), dots=True)
        title = f"{metric} on {data}" if data else metric
        charts[title] = [vega.titled("history", title, "A ring marks a step", spec, 320)]
    return charts


def mark_front(points: list[Spec], higher_is_better: bool) -> None:
    """Set `front` on the points that no other beats in both cost (x) and quality (y)."""
    sign = 1 if higher_is_better else -1
    record = (math.inf, -math.inf)
    for point in sorted(points, key=lambda point: (point["x"], -sign * point["y"])):
        place = point["x"], sign * point["y"]
        point["front"] = place[1] > record[1] or place == record
        record = place if point["front"] else record


def name(column: Column) -> str:
    alone = column.task in ("resources", column.metric)
    return column.heading if alone else f"{column.task} {column.heading}"


def _axis(title: str, points: list[Spec], side: str, logarithmic: bool = False) -> Spec:
    return vega.axis(title, [point[side] for point in points], logarithmic)


def _level(column: Column, entry: Entry) -> float:
    return column.scale * entry.sample.mean if entry.sample else math.nan


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")


def _numbered(groups: Sequence[str]) -> dict[str, int]:
    return {group: number for number, group in enumerate(dict.fromkeys(groups))}


def _thinned(points: Sequence[Sequence[float]]) -> list[Sequence[float]]:
    return [*points[: -1 : math.ceil(len(points) / _MOST_CURVE_POINTS)], points[-1]]
