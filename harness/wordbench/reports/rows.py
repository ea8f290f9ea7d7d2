"""Every row, for other programs."""

import csv
import io
import json
from collections.abc import Iterable
from typing import Any

from wordbench.reports.selection import selected
from wordbench.results import ReportFormat, Results, Row


class Json(ReportFormat):
    """A list of rows, one for each cell and metric."""

    name = "json"
    suffixes = (".json",)

    def rows(self, results: Results) -> list[Row]:
        return selected(results.rows, self.metrics) if self.metrics else results.rows

    def render(self, results: Results) -> str:
        return json_list(self.rows(results))


class Csv(Json):
    """The same rows, for a spreadsheet."""

    name = "csv"
    suffixes = (".csv",)

    def render(self, results: Results) -> str:
        rows, text = self.rows(results), io.StringIO()
        fields = list(dict.fromkeys(name for row in rows for name in row))
        writer = csv.DictWriter(text, fields, lineterminator="\n")
        writer.writeheader()
        writer.writerows({name: csv_field(value) for name, value in row.items()} for row in rows)
        return text.getvalue()


def json_list(rows: Iterable[Row]) -> str:
    """Write a row on each line."""
    return "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n"


def csv_field(value: Any) -> Any:
    """Keep a spreadsheet from running text as a formula."""
    if isinstance(value, dict):
        return json.dumps(value)
    if isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n")):
        return f"'{value}"
    return value
