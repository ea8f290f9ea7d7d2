"""Match the rows of two versions of the code by trainer, options, data and task."""

import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import itemgetter

from wordbench.reports.selection import grouped
from wordbench.results import Row

Rows = list[Row]
Name = Callable[[Row], Hashable]


def _options(row: Row) -> Hashable:
    return row["trainer"], json.dumps(row["params"], sort_keys=True)


def _variant_name(trainer: Name, data: Name, setting: Name) -> Name:
    return lambda row: (trainer(row), data(row), setting(row))


# Strictest first. The label comes before the resolved options, as a new default is a change to
# judge; the data's content before its name, as checkouts lie at different paths.
_VARIANT_NAMES = [
    _variant_name(trainer, data, setting)
    for data in (itemgetter("data_digest", "data"), itemgetter("data_digest"), itemgetter("data"))
    for setting in (lambda row: (row["threads"], row.get("device")), lambda row: None)
    for trainer in (itemgetter("variant"), _options)
]
_TASK_NAMES: list[Name] = [
    itemgetter("task_label", "task_digest"),
    itemgetter("task", "task_digest"),
    itemgetter("task_label"),
]


def matched_variants(base: Rows, new: Rows) -> Iterator[tuple[Rows, Rows]]:
    """Yield the two sides' rows of each variant on each data set. A side without it is empty."""
    return _matched(variants(base), variants(new), _VARIANT_NAMES)


def matched_tasks(base: Rows, new: Rows) -> Iterator[tuple[Rows, Rows]]:
    return _matched(tasks(base), tasks(new), _TASK_NAMES)


def variants(rows: Rows) -> list[Rows]:
    label = itemgetter("variant", "data", "held_out", "threads")
    return _latest(rows, lambda row: (label(row), row.get("device")), "recipe")


def tasks(rows: Rows) -> list[Rows]:
    return _latest(rows, itemgetter("task_label"), "task_digest")


def _latest(rows: Rows, label: Name, version: str) -> list[Rows]:
    """Once a default has changed, a store holds two things of one label. The newer one counts."""
    return [
        max(
            reversed(grouped(each, itemgetter(version)).values()),
            key=lambda group: max(row.get("time") or "" for row in group),
        )
        for each in grouped(rows, label).values()
    ]


def _matched(
    base: list[Rows], new: list[Rows], names: Sequence[Name]
) -> Iterator[tuple[Rows, Rows]]:
    partners: dict[int, int] = {}
    for name in names:
        taken = set(partners.values())
        ours = _by_name({n: rows for n, rows in enumerate(base) if n not in partners}, name)
        theirs = _by_name({n: rows for n, rows in enumerate(new) if n not in taken}, name)
        for key, (first, *others) in ours.items():
            if not others and len(theirs.get(key, ())) == 1:
                partners[first] = theirs[key][0]
    for number, rows in enumerate(base):
        yield rows, new[partners[number]] if number in partners else []
    for number in sorted(set(range(len(new))) - set(partners.values())):
        yield [], new[number]


def _by_name(groups: dict[int, Rows], name: Name) -> dict[Hashable, list[int]]:
    return grouped(groups, lambda number: name(groups[number][0]))
