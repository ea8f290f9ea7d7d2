"""Every row, for other programs."""

import csv
import io
import json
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
        return "[\n" + ",\n".join(json.dumps(row) for row in self.rows(results)) + "\n]\n"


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


def csv_field(value: Any) -> Any:
    """Keep a spreadsheet from running text as a formula."""
    if isinstance(value, dict):
        return json.dumps(value)
    if isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n")):
        return f"'{value}"
    return value
