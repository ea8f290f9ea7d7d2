"""Arrange rows as comparison tables: a row per trainer variant, a column per metric."""

import statistics
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TypeVar

from wordbench.errors import InputError, suggest
from wordbench.results import Row

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Entry:
    """One metric of one variant, over its seeds."""

    rows: list[Row]
    seeds: int
    """How many seeds were run, with a score or without."""
    failed: bool

    @property
    def values(self) -> list[float]:
        return [row["value"] for row in self.rows if row["value"] is not None]

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.values) if self.values else None

    @property
    def spread(self) -> float | None:
        """The standard deviation over seeds."""
        return statistics.stdev(self.values) if len(self.values) > 1 else None


@dataclass(frozen=True)
class Column:
    task: str
    metric: str
    unit: str
    better: str | None
    entries: list[Entry]

    def number(self, value: float) -> str:
        if self.unit == "share":
            return f"{100 * value:.1f}"
        size = max(abs(entry.mean or 0) for entry in self.entries)
        if self.unit == "MB" or size >= 1000:
            return f"{value:.0f}"
        return f"{value:.{1 if size >= 100 else 2 if size >= 10 or self.unit == 's' else 3}f}"

    @property
    def heading(self) -> str:
        return f"{self.metric} %" if self.unit == "share" else self.metric

    def is_best(self, entry: Entry) -> bool:
        """Only a mean over all of its seeds can be best, and equals as printed share the mark."""
        means = [each.mean for each in self.entries if each.mean is not None]
        whole = [e.mean for e in self.entries if e.mean is not None and len(e.values) == e.seeds]
        if self.better is None or len(means) < 2 or entry.mean is None or entry.mean not in whole:
            return False
        best = max(whole) if self.better == "higher" else min(whole)
        return self.number(entry.mean) == self.number(best)


@dataclass(frozen=True)
class Table:
    title: str
    variants: list[str]
    columns: list[Column]
    notes: list[str]


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def selected(rows: Sequence[Row], patterns: Sequence[str]) -> list[Row]:
    """Keep the rows whose metric or task.metric fits a pattern, and those of failures."""

    def fits(row: Row, pattern: str) -> bool:
        names = row["metric"] or "", f"{row['task']}.{row['metric']}"
        return any(fnmatchcase(name, pattern) for name in names)

    known = {row["metric"] for row in rows if row["metric"] and not row["section"]}
    for pattern in patterns:
        if known and not any(fits(row, pattern) for row in rows):
            raise InputError(f"No metric fits {pattern!r}. {suggest(pattern, known)}")
    return [row for row in rows if not row["metric"] or any(fits(row, each) for each in patterns)]


def tables(rows: Sequence[Row], patterns: Sequence[str] = ()) -> list[Table]:
    """Make a table for each data set and kind of model."""
    shown = selected(rows, patterns) if patterns else [row for row in rows if row["headline"]]
    groups = grouped(
        shown,
        lambda row: (
            row["model"],
            row["data"] + " with documents held out" * row["held_out"],
            row["data_digest"],
        ),
    )
    for alone in [key for key in groups if not key[1]]:  # a model from outside joins each table
        if hosts := [key for key in groups if key[0] == alone[0] and key[1]]:
            outsiders = groups.pop(alone)
            groups |= {key: groups[key] + outsiders for key in hosts}
    names = _distinct(
        [(f"{kind} on {data}" if data else kind, digest) for kind, data, digest in groups]
    )
    return [_table(name, group) for name, group in zip(names, groups.values(), strict=True)]


def _table(name: str, rows: list[Row]) -> Table:
    variants = grouped(rows, lambda row: (row["variant"], row["recipe"], row["threads"]))
    threads = {row["threads"] for row in rows}
    labels = _distinct(
        [
            (variant if len(threads) == 1 else f"{variant}, {counted(count, 'thread')}", recipe)
            for variant, recipe, count in variants
        ]
    )
    based = [row for row in rows if row["basis"]]
    bases = {row["task_digest"]: row["basis"] for row in based}
    bases |= {row["variant"] + row["task_digest"]: row["basis"] for row in based}

    def task_of(row: Row) -> tuple[str, str]:
        task = row["task_digest"]
        basis = bases.get(row["variant"] + task) or bases.get(task, "")  # a failure has none
        return row["task_label"], basis[:3] + task + basis

    by_task = [grouped(each, task_of) for each in variants.values()]
    tasks = sorted(grouped(rows, task_of).items(), key=lambda task: task[0][0] == "resources")
    columns = []
    for heading, (task, task_rows) in zip(_distinct([key for key, _ in tasks]), tasks, strict=True):
        metrics = grouped((row for row in task_rows if row["metric"]), lambda row: row["metric"])
        own = [variant.get(task, []) for variant in by_task]
        for metric, (first, *_) in (metrics or {"": task_rows}).items():
            entries = [_entry(each, metric) for each in own]
            columns.append(Column(heading, metric, first["unit"], first["better"], entries))
    facts = [name]
    if any(row["task"] == "resources" for row in rows):
        seeds = sorted({len({row["seed"] for row in each}) for each in variants.values()})
        facts += [counted(min(threads), "thread")] if len(threads) == 1 else []
        facts += [
            counted(seeds[0], "seed") if len(seeds) == 1 else f"{seeds[0]} to {seeds[-1]} seeds"
        ]
    notes = [
        f"{label}, seed {row['seed']}, "
        f"{'training' if row['task'] == 'resources' else row['task_label']}: {row['reason']}"
        for label, each in zip(labels, variants.values(), strict=True)
        for row in each
        if row["reason"] and not row["reason"].startswith("training failed")
    ]
    return Table(", ".join(facts), labels, columns, list(dict.fromkeys(notes)))


def _entry(rows: list[Row], metric: str) -> Entry:
    failed = any(row["status"] == "failed" for row in rows)
    seeds = len({row["seed"] for row in rows})
    return Entry([row for row in rows if row["metric"] == metric], seeds, failed)


def _distinct(named: list[tuple[str, str]]) -> list[str]:
    """Add the start of a digest to names that would otherwise be the same."""
    uses = Counter(name for name, _ in named)
    return [name if uses[name] == 1 else f"{name} #{digest[:6]}" for name, digest in named]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
