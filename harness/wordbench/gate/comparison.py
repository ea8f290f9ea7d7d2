"""The outcome of the gate, for people, pull requests and programs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, get_args

from wordbench.errors import InputError, suggest
from wordbench.gate.verdicts import Finding, Verdict
from wordbench.reports.columns import COST_UNITS, Column, Entry
from wordbench.reports.rows import Json, json_list
from wordbench.reports.text import Markdown, Tabulated, Terminal
from wordbench.stats import Sample

if TYPE_CHECKING:
    import pandas as pd

FORMATS = {each.name: each.suffixes for each in (Terminal, Markdown, Json)}
_MOST_LINES = 120  # of each table in Markdown: GitHub refuses a comment of 65,536 characters
_LONGEST_REASON = 120


@dataclass(frozen=True)
class Comparison:
    findings: list[Finding]
    strict: bool = False
    remarks: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        """Strictly, it also takes something to have been compared, and nothing inconclusive."""
        verdicts = {finding.verdict for finding in self.findings}
        doubtful = "inconclusive" in verdicts or verdicts <= {"not comparable"}
        return "worse" not in verdicts and not (self.strict and doubtful)

    @property
    def summary(self) -> str:
        counts = Counter(finding.verdict for finding in self.findings)
        listed = ", ".join(f"{counts[name]} {name}" for name in get_args(Verdict) if counts[name])
        if counts.keys() <= {"not comparable"}:
            return f"Nothing could be compared: {listed or 'there are no scores'}"
        return f"{'Passed' if self.passed else 'Failed'}: {listed}"

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        names = [field.name for field in fields(Finding)]
        return pd.DataFrame([asdict(finding) for finding in self.findings], columns=names)

    def __str__(self) -> str:
        return self.render()

    def render(self, format: str = "table") -> str:
        check_format(format)
        if format == "json":
            return json_list(map(asdict, self.findings))
        ordered = sorted(self.findings, key=lambda each: get_args(Verdict).index(each.verdict))
        if format == "table":
            return _paragraphs(_grid(ordered, Terminal()), *self.remarks, self.summary)
        notable = [each for each in ordered if each.verdict != "same"]
        same = _capped(ordered[len(notable) :])
        folded = same and f"<details><summary>The same</summary>\n\n{same}\n\n</details>"
        return _paragraphs(
            f"### wordbench: {self.summary}", *self.remarks, _capped(notable), folded
        )


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r} here. {suggest(format, FORMATS)}")


def printed(unit: str, *values: float | None) -> Column:
    """Return a column that prints these values to one precision."""
    entries = [Entry(Sample([value]), 1) for value in values if value is not None]
    return Column("", "", unit, None, entries)


def change(unit: str, base: float, new: float, margin: float | None = None) -> str:
    if unit in COST_UNITS and base > 0:
        return f"{new / base - 1:+z.0%}" + (f" ± {margin / base:.0%}" if margin else "")
    column = printed(unit, base, new)
    return column.number(new - base, "+") + (f" ± {column.number(margin)}" if margin else "")


def metric_name(task: str, metric: str, unit: str) -> str:
    name = metric if task == "resources" else f"{task} {metric}".strip()
    return f"{name} %" if unit == "share" else name


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def _capped(findings: list[Finding]) -> str:
    more = len(findings) - _MOST_LINES
    return _grid(findings[:_MOST_LINES], Markdown()) + f"\n\nAnd {more:,} more." * (more > 0)


def _grid(findings: list[Finding], writer: Tabulated) -> str:
    lines = []
    for each in findings:
        verdict = writer.escape(each.verdict)
        if each.verdict == "worse" and isinstance(writer, Markdown):
            verdict = writer.best.format(verdict)
        lines.append([verdict, *map(writer.escape, _line(each))])
    headings = ["verdict", "trainer", "data", "metric", "base", "new", "change", ""]
    return writer.listing(headings, lines, right=(4, 5, 6))


def _line(each: Finding) -> Iterable[str]:
    column = printed(each.unit, each.base, each.new)
    yield from (each.variant, each.data, metric_name(each.task, each.metric, each.unit))
    yield from ("" if value is None else column.number(value) for value in (each.base, each.new))
    if each.base is None or each.new is None or each.reason == "identical":
        yield ""
    else:
        yield change(each.unit, each.base, each.new, each.margin)
    yield each.reason[:_LONGEST_REASON]
