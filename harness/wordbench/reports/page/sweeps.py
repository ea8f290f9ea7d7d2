"""Charts of the options in which a trainer's variants differ."""

from collections.abc import Iterator
from statistics import fmean

from wordbench.engine.specs import format_value
from wordbench.reports.columns import Column
from wordbench.reports.comparison import Table
from wordbench.reports.page import vega
from wordbench.reports.page.points import axis, level, name, numbered, point
from wordbench.reports.page.vega import Chart, Spec
from wordbench.reports.selection import grouped

_MOST_TICKS = 12


class Sweep:
    """The variants of one trainer, by their numbers in the table."""

    def __init__(self, table: Table, trainer: str, numbers: list[int]) -> None:
        self._trainer, self._labels = trainer, table.variants
        self._params = {number: table.rows[number][0]["params"] for number in numbers}
        first, *others = self._params.values()
        self._options = [key for key in first if any(p.get(key) != first[key] for p in others)]
        self._by_option = {option: self._grouped([option]) for option in self._options}
        self._by_the_rest = {
            option: self._grouped([each for each in self._options if each != option])
            for option in self._options
        }

    def charts(self, column: Column) -> Iterator[Chart]:
        for option in self._options:
            yield from self._line(column, option)
        if len(self._options) == 2:
            yield from self._grid(column, *self._options)

    def _grouped(self, options: list[str]) -> dict[str, list[int]]:
        def setting(number: int) -> str:
            params = self._params[number]
            return ", ".join(f"{key}={format_value(params.get(key))}" for key in options)

        return grouped(self._params, setting)

    def _line(self, column: Column, option: str) -> Iterator[Chart]:
        """Draw a line for each setting of the other options, or one for all if they are many."""
        lines = _scored(self._by_the_rest[option], column, least=2)
        points: list[Spec] = []
        if len(lines) <= len(vega.PALETTE):
            subtitle = "Whiskers are 95% intervals"
            points += [
                {"x": self._params[number].get(option), "group": rest or self._trainer}
                | {"name": self._labels[number], **point(column, number)}
                for rest, numbers in lines.items()
                for number in numbers
            ]
        else:
            subtitle = "The mean and the range over the other options"
            for setting, numbers in _scored(self._by_option[option], column, least=1).items():
                levels = [level(column, number) for number in numbers]
                points.append(
                    {"x": self._params[numbers[0]].get(option), "group": self._trainer}
                    | {"y": fmean(levels), "low": min(levels), "high": max(levels)}
                    | {"name": setting, "says": column.number(fmean(levels) / column.scale)}
                )
        if not points:
            return
        if not vega.are_numbers(each["x"] for each in points):
            points = [each | {"x": format_value(each["x"])} for each in points]
        x, settings = axis(option, points, "x", logarithmic=True), {each["x"] for each in points}
        if vega.are_numbers(settings) and len(settings) <= _MOST_TICKS:
            x["axis"] = {"values": sorted(settings), "format": ".6~g"}
        colours = numbered(each["group"] for each in points)
        spec = vega.lines(points, x, axis(name(column), points, "y"), colours, dots=True)
        yield vega.titled("sweep", f"{self._trainer} by {option}", subtitle, spec)

    def _grid(self, column: Column, across: str, down: str) -> Iterator[Chart]:
        cells: list[Spec] = [
            {"x": format_value(params.get(across)), "y": format_value(params.get(down))}
            | {"value": level(column, number), "name": self._labels[number]}
            | {"says": column.number(sample.mean)}
            for number, params in self._params.items()
            if (sample := column.entries[number].whole)
        ]
        if len(cells) >= 4:
            x, y = self._categories(across), self._categories(down)
            y["axis"]["labelAngle"] = 0
            spec = vega.heat_map(cells, x, y, column.better)
            spec["height"] = max(spec["height"], vega.HEIGHT)
            title = f"{self._trainer} by {across} and {down}"
            yield vega.titled("sweep", title, name(column), spec)

    def _categories(self, option: str) -> Spec:
        settings = [params.get(option) for params in self._params.values()]
        ordered = sorted(settings) if vega.are_numbers(settings) else settings
        return vega.axis(option, list(map(format_value, ordered)))


def sweeps(table: Table) -> list[Sweep]:
    by_trainer = grouped(range(len(table.rows)), lambda number: table.rows[number][0]["trainer"])
    return [Sweep(table, trainer, numbers) for trainer, numbers in by_trainer.items()]


def _scored(groups: dict[str, list[int]], column: Column, least: int) -> dict[str, list[int]]:
    scored = {key: [n for n in own if column.entries[n].whole] for key, own in groups.items()}
    return {key: own for key, own in scored.items() if len(own) >= least}
