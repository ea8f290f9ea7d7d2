"""Turn a table's entries into a chart's points, in the units that the table prints."""

import math
from collections.abc import Iterable

from wordbench.reports.columns import Column
from wordbench.reports.page import vega
from wordbench.reports.page.vega import Spec


def name(column: Column) -> str:
    alone = column.task in ("resources", column.metric)
    return column.heading if alone else f"{column.task} {column.heading}"


def level(column: Column, number: int) -> float:
    sample = column.entries[number].sample
    return column.scale * sample.mean if sample else math.nan


def point(column: Column, number: int) -> Spec:
    """Give one entry's height, its interval, and what its tooltip says."""
    height, margin = level(column, number), column.entries[number].margin
    says = column.number(height / column.scale)
    return {
        "says": f"{says} ± {column.number(margin)}" if margin else says,
        "y": rounded(height),
        "low": rounded(height - margin * column.scale),
        "high": rounded(height + margin * column.scale),
    }


def axis(title: str, points: list[Spec], side: str, logarithmic: bool = False) -> Spec:
    return vega.axis(title, [each[side] for each in points], logarithmic)


def rounded(value: float) -> float:
    return float(f"{value:.6g}")


def numbered(groups: Iterable[str]) -> dict[str, int]:
    return {group: number for number, group in enumerate(dict.fromkeys(groups))}
