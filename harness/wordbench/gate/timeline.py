"""Results by commit, and the commits at which a metric stepped."""

import itertools
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import stdtrit

from wordbench.engine.store import Store
from wordbench.engine.stored import BriefStore
from wordbench.gate.comparison import change, check_format, metric_name, printed
from wordbench.gate.limits import Limits, direction
from wordbench.gate.matching import Rows, tasks, variants
from wordbench.reports.columns import COST_UNITS
from wordbench.reports.rows import json_list
from wordbench.reports.selection import grouped, selected
from wordbench.reports.text import Markdown, Terminal
from wordbench.results import Results, Row
from wordbench.stats import Sample, incomparable, mean
from wordbench.stats.estimates import ALPHA

if TYPE_CHECKING:
    import pandas as pd

_NO_COMMIT = "no commit"
_SHOWN_COMMITS = 6
_MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Step:
    commit: str
    before: float
    after: float
    verdict: str
    """Better or worse, with a question mark if nothing tells how noisy the metric is."""


@dataclass(frozen=True)
class Series:
    """One metric of one variant, at the commits where its scores are comparable."""

    example: Row
    points: dict[str, Rows] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        row = self.example
        metric = metric_name(row["task_label"], row["metric"], row["unit"])
        return [row["variant"], row["data"], metric]

    def sample(self, commit: str) -> Sample:
        return Sample([row["value"] for row in self.points[commit]])


@dataclass(frozen=True)
class History:
    commits: list[str]
    series: list[Series]

    def records(self) -> Iterator[dict[str, Any]]:
        for each in self.series:
            steps = {step.commit: step.verdict for step in each.steps}
            for commit, (row, *_) in each.points.items():
                sample = each.sample(commit)
                yield {
                    **{name: row.get(name) for name in ("variant", "data", "metric", "time")},
                    "task": row["task_label"],
                    "commit": commit,
                    "value": sample.mean,
                    "margin": mean(sample).margin() if sample.size > 1 else None,
                    "seeds": sample.size,
                    "step": steps.get(commit),
                }

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.records())

    def __str__(self) -> str:
        return self.render()

    def step_lines(self) -> list[list[str]]:
        """Give the commit, the series' names, both levels, the change and the verdict."""
        lines = []
        for each in self.series:
            unit = each.example["unit"]
            for step in each.steps:
                levels = step.before, step.after
                figures = map(printed(unit, *levels).number, levels)
                lines.append(
                    [step.commit, *each.names, *figures, change(unit, *levels), step.verdict]
                )
        return sorted(lines, key=lambda line: self.commits.index(line[0]))

    def render(self, format: str = "table", last: int = _SHOWN_COMMITS) -> str:
        check_format(format)
        if format == "json":
            return json_list(self.records())
        if not self.series:
            return "There are no results.\n"
        writer = Terminal() if format == "table" else Markdown()
        commits, lines = self.commits[-last:], []
        for each in self.series:
            means = {
                commit: each.sample(commit).mean for commit in commits if commit in each.points
            }
            column = printed(each.example["unit"], *means.values())
            cells = {commit: column.number(value) for commit, value in means.items()}
            cells |= {
                s.commit: writer.best.format(cells[s.commit])
                for s in each.steps
                if s.commit in cells
            }
            if cells:
                names = map(writer.escape, each.names)
                lines.append([*names, *(cells.get(commit, "") for commit in commits)])
        headings = ["trainer", "data", "metric", *map(writer.escape, commits)]
        levels = writer.listing(headings, lines, right=range(3, len(headings)))
        steps = [list(map(writer.escape, line)) for line in self.step_lines()]
        listed = writer.listing(STEP_HEADINGS, steps, right=(4, 5, 6))
        return f"{levels}\n\n{listed or 'No metric stepped.'}\n"


STEP_HEADINGS = ["stepped at", "trainer", "data", "metric", "before", "after", "change", "verdict"]


def timeline(sources: Sequence[Results], patterns: Sequence[str] = ()) -> History:
    rows = selected(
        [row for source in sources for row in _rows_of_each_commit(source, not patterns)], patterns
    )
    by_commit = grouped(rows, lambda row: row.get("commit") or _NO_COMMIT)
    times = {name: min(row.get("time") or "" for row in own) for name, own in by_commit.items()}
    commits = _in_order(sorted(times, key=times.__getitem__))
    named: dict[tuple[str, ...], list[Series]] = {}
    for commit in commits:
        for own in _metrics(by_commit[commit]):
            row = own[0]
            alike = named.setdefault(itemgetter("variant", "data", "task_label", "metric")(row), [])
            # Scores from another machine or other data are a series of their own, not a step.
            fitting = (each for each in alike if _continues(each, commit, row))
            if (series := next(fitting, None)) is None:
                alike.append(series := Series(row))
            series.points[commit] = own
    found = [series for alike in named.values() for series in alike]
    limits = Limits(*reversed(sources))
    for series in found:
        series.steps.extend(_steps(series, limits, len(found)))
    return History(commits, found)


def _continues(series: Series, commit: str, row: Row) -> bool:
    return commit not in series.points and not incomparable([series.example, row])


def _rows_of_each_commit(results: Results, brief: bool) -> Rows:
    """A store's own rows are only the latest of each cell."""
    by_commit = grouped(results.runs, lambda run: run.get("commit"))
    if results.store is None or len(by_commit) < 2:
        return results.rows
    store = (BriefStore if brief else Store).open(results.store)
    return [row for runs in by_commit.values() for row in store.results(runs).rows]


def _metrics(rows: Rows) -> Iterator[Rows]:
    for variant in variants(rows):
        for task in tasks(variant):
            scored = (row for row in task if row["value"] is not None and direction(row))
            for own in grouped(
                scored, lambda r: (r["metric"], r["unit"] == "s" and r.get("machine"))
            ).values():
                yield list({row["seed"]: row for row in own}.values())


def _in_order(commits: list[str]) -> list[str]:
    """Follow git's order if it knows every commit, so that old ones can be run late."""
    hashes = [commit.removesuffix("-dirty") for commit in commits]
    if len(commits) < 2 or not shutil.which("git") or not all(map(str.isalnum, hashes)):
        return commits
    command = ["git", "rev-list", "--date-order", "--reverse", *hashes, "--"]
    listed = subprocess.run(command, capture_output=True, text=True).stdout.split()
    lengths = {len(each) for each in hashes}
    places = {full[:length]: place for place, full in enumerate(listed) for length in lengths}
    if not all(each in places for each in hashes):
        return commits
    return sorted(commits, key=lambda name: (places[name.removesuffix("-dirty")], name))


def _steps(series: Series, limits: Limits, tests: int) -> Iterator[Step]:
    """Find the changes of level that the noise does not explain, and that pass the tolerance."""
    # A commit that reran nothing is no new measurement.
    reruns = itertools.groupby(series.points, lambda c: [r["value"] for r in series.points[c]])
    commits = [next(same) for _, same in reruns]
    if len(commits) < 2:
        return
    import ruptures

    samples = [series.sample(commit) for commit in commits]
    levels = np.array([sample.mean for sample in samples])
    noise, freedom = _noise(samples, series.example["unit"] in COST_UNITS)
    edges: Sequence[int] = range(1, len(levels) + 1)
    if noise:
        threshold = stdtrit(freedom, 1 - ALPHA / (2 * tests * (len(levels) - 1)))
        scaled = (levels - levels.mean()) / noise
        edges = ruptures.KernelCPD("linear", min_size=1).fit(scaled).predict(pen=threshold**2)
    allowance = limits.of(series.points[commits[-1]][0])
    for start, edge, end in zip([0, *edges], edges, edges[1:], strict=False):
        before, after = float(levels[start:edge].mean()), float(levels[edge:end].mean())
        if abs(after - before) > allowance.tolerance(before):
            improved = (after > before) == (direction(series.example) == "higher")
            verdict = ("better" if improved else "worse") + "?" * (not freedom)
            yield Step(commits[edge], before, after, verdict)


def _noise(samples: list[Sample], drifts: bool) -> tuple[float, float]:
    """Return the standard error of a commit's mean, and its degrees of freedom.

    Seeds tell it. So do the jumps between commits, which also see a machine's drift.
    """
    freedom = float(sum(sample.size - 1 for sample in samples))
    squares = sum(sample.variance * (sample.size - 1) for sample in samples)
    error = (squares / freedom / min(sample.size for sample in samples)) ** 0.5 if freedom else 0.0
    jumps = np.abs(np.diff([sample.mean for sample in samples]))
    if len(jumps) >= 5 and (drifts or not freedom):
        between = _MAD_TO_DEVIATION * float(np.median(jumps)) / 2**0.5
        if between > error:
            return between, len(jumps) / 2  # a median uses about half of the information
    return error, freedom
