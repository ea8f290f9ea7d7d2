"""Choose and group rows."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import TypeVar

from wordbench.errors import InputError, suggest
from wordbench.results import Row

Key = TypeVar("Key", bound=Hashable)
Member = TypeVar("Member")


def grouped(members: Iterable[Member], key: Callable[[Member], Key]) -> dict[Key, list[Member]]:
    groups = defaultdict(list)
    for member in members:
        groups[key(member)].append(member)
    return dict(groups)


def fits(name: str, pattern: str) -> bool:
    """Match with `*` and `?`. Brackets are text, as specs are full of them."""
    return fnmatchcase(name, pattern.replace("[", "[[]"))


def metric_fits(row: Row, pattern: str) -> bool:
    """A pattern may name the metric, task.metric, or the task with its options and the metric."""
    metric = row["metric"] or ""
    names = metric, f"{row['task']}.{metric}", f"{row['task_label']}.{metric}"
    return any(fits(name, pattern) or fnmatchcase(name, pattern) for name in names)


def selected(rows: Sequence[Row], patterns: Sequence[str]) -> list[Row]:
    """Keep failures, and the metrics that fit a pattern: without any, the headline ones."""
    if not patterns:
        return [row for row in rows if row["headline"]]
    kinds = {(row["task_label"], row["metric"]): row for row in rows if row["metric"]}
    chosen = set()
    for pattern in patterns:
        fitting = {kind for kind, row in kinds.items() if metric_fits(row, pattern)}
        if kinds and not fitting:
            known = {row["metric"] for row in kinds.values() if not row["section"]}
            raise InputError(f"No metric fits {pattern!r}. {suggest(pattern, known)}")
        chosen |= fitting
    return [
        row for row in rows if not row["metric"] or (row["task_label"], row["metric"]) in chosen
    ]
