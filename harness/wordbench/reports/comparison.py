"""Arrange rows as comparison tables: a row per trainer variant, a column per metric."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from wordbench.errors import InputError, suggest
from wordbench.reports.columns import Column, Entry
from wordbench.reports.selection import grouped, selected
from wordbench.results import Results, Row, are_trained, had_no_model
from wordbench.stats import Sample, Sampler, on_common_items
from wordbench.stats.samples import unpaired

MOST_PAIRED = 1000
"""Past this many scored steps, opening their items would take longer than the whole report."""

variant_of = itemgetter("variant", "recipe", "threads")


@dataclass(frozen=True)
class Table:
    title: str
    variants: list[str]
    rows: list[list[Row]]
    """Those of each variant."""
    columns: list[Column]
    common: list[Column]
    """Scores on the items that every variant covers, where their vocabularies differ."""
    notes: list[str]
    """Why a score is missing."""
    remarks: list[str]
    """What to know of the intervals and the columns."""
    baseline: int | None


def tables(
    results: Results, patterns: Sequence[str] = (), baseline: str | None = None
) -> list[Table]:
    """Make a table for each data set and kind of model."""
    shown = selected(results.rows, patterns)
    groups = grouped(shown, itemgetter("model", "data", "held_out", "data_digest"))
    for alone in [key for key in groups if not key[1]]:  # a model from outside joins each table
        if hosts := [key for key in groups if key[0] == alone[0] and key[1]]:
            outsiders = groups.pop(alone)
            groups |= {key: groups[key] + outsiders for key in hosts}
    names = _distinct(
        [
            (f"{kind} on {data}{' with documents held out' * held_out}" if data else kind, digest)
            for kind, data, held_out, digest in groups
        ]
    )
    steps = {row.get("key") for row in shown if row["task"] != "resources"}
    builder = _Builder(
        Sampler(results) if len(steps) <= MOST_PAIRED else unpaired,
        baseline or results.suite.get("baseline"),
        are_trained(results.rows),
    )
    made = [builder.table(name, group) for name, group in zip(names, groups.values(), strict=True)]
    if (wanted := builder.baseline) and made and all(table.baseline is None for table in made):
        known = {variant for table in made for variant in table.variants}
        problem = f"The baseline {wanted!r} names no one row. {suggest(wanted, known)}"
        if baseline:
            raise InputError(problem)
        made[0].remarks.append(problem)  # the suite's own may rightly have been left out
    return made


@dataclass(frozen=True)
class _Builder:
    sample: Callable[[Sequence[Row]], Sample]
    baseline: str | None
    trained: bool

    def table(self, name: str, rows: list[Row]) -> Table:
        variants = grouped(rows, variant_of)
        threads = {count for _, _, count in variants}
        labels = _distinct(
            [
                (variant if len(threads) == 1 else f"{variant}, {counted(count, 'thread')}", recipe)
                for variant, recipe, count in variants
            ]
        )
        own = list(variants.values())
        machines = sorted({row.get("machine") or "" for row in rows if row["unit"] == "s"})
        columns = list(self._columns(own, machines))
        common = [again for column in columns for again in _on_common_items(column)]
        baseline = self._find_baseline(labels, own)
        seeds = sorted({len({row["seed"] for row in each}) for each in own})
        for column in columns + common:
            column.mark_best(with_ties=seeds != [1] or not self.trained)
            if baseline is not None:
                column.mark_against(baseline, self.trained)
        facts, remarks = [name], []
        if self.trained:
            facts += [counted(min(threads), "thread")] if len(threads) == 1 else []
            facts += [
                counted(seeds[0], "seed") if len(seeds) == 1 else f"{seeds[0]} to {seeds[-1]} seeds"
            ]
            if seeds == [1] and len(own) > 1:
                remarks += ["With one seed, training's own noise is unknown and nothing is tested."]
        if self.sample is unpaired:
            remarks += [f"Past {MOST_PAIRED:,} scored steps, items are neither paired nor matched."]
        if len(machines) > 1:
            remarks += [f"Machine {n}: {machine}." for n, machine in enumerate(machines, 1)]
        notes = [
            f"{label}, seed {row['seed']}, "
            f"{'training' if row['task'] == 'resources' else row['task_label']}: {row['reason']}"
            for label, each in zip(labels, own, strict=True)
            for row in each
            if row["reason"] and not had_no_model(row)
        ]
        title = ", ".join(facts)
        notes = list(dict.fromkeys(notes))
        return Table(title, labels, own, columns, common, notes, remarks, baseline)

    def _find_baseline(self, labels: list[str], own: list[list[Row]]) -> int | None:
        """It is named by its label or, if that is unambiguous, by its trainer."""
        for names in (labels, [rows[0]["trainer"] for rows in own]):
            if self.baseline and names.count(self.baseline) == 1:
                return names.index(self.baseline)
        return None

    def _columns(self, own: list[list[Row]], machines: list[str]) -> Iterator[Column]:
        by_task = _by_task(own)
        keys = dict.fromkeys(task for variant in by_task for task in variant)
        tasks = sorted(keys, key=lambda task: task[0] == "resources")
        for heading, task in zip(_distinct(tasks), tasks, strict=True):
            of_task = [variant.get(task, []) for variant in by_task]
            by_metric = [grouped(rows, itemgetter("metric")) for rows in of_task]
            seeds = [len({row["seed"] for row in rows}) for rows in of_task]
            examples = {metric: rows[0] for each in by_metric for metric, rows in each.items()}
            for metric in [name for name in examples if name] or [None]:
                row = examples[metric]
                blank = Column(heading, metric or "", row["unit"], row["better"], [])
                if row["unit"] == "s" and len(machines) > 1:
                    yield from self._by_machine(blank, by_metric, machines)
                    continue
                entries = [
                    self._entry(each.get(metric, []), count, each.get(None, []))
                    for each, count in zip(by_metric, seeds, strict=True)
                ]
                yield replace(blank, entries=entries)

    def _by_machine(
        self, blank: Column, by_metric: list[dict[str, list[Row]]], machines: list[str]
    ) -> Iterator[Column]:
        """Times from unlike machines are never pooled or ranked together."""
        for number, machine in enumerate(machines, 1):
            own = [
                [row for row in each.get(blank.metric, []) if (row.get("machine") or "") == machine]
                for each in by_metric
            ]
            entries = [self._entry(rows, len({row["seed"] for row in rows}), []) for rows in own]
            yield replace(blank, entries=entries, remark=f"machine {number}")

    def _entry(self, rows: list[Row], seeds: int, without_metric: list[Row]) -> Entry:
        once = {row["seed"]: row for row in rows}.values()  # joined frames may repeat a cell
        if scored := [row for row in once if row["value"] is not None]:
            return Entry(self.sample(scored), seeds)
        failed = any(row["status"] == "failed" for row in without_metric)
        return Entry(None, seeds, "failed" if failed else "n/a" if rows else "")


def _by_task(own: list[list[Row]]) -> list[dict[tuple[str, str], list[Row]]]:
    """Group each variant's rows by the task's label, and by what makes its scores comparable."""
    based = [row for rows in own for row in rows if row["basis"]]
    bases = {row["task_digest"]: row["basis"] for row in based}
    bases |= {row["variant"] + row["task_digest"]: row["basis"] for row in based}

    def task_of(row: Row) -> tuple[str, str]:
        task = row["task_digest"]
        basis = bases.get(row["variant"] + task) or bases.get(task, "")  # a failure has none
        return row["task_label"], basis[:3] + task + basis

    return [grouped(rows, task_of if bases else _plain_task_of) for rows in own]


_plain_task_of = itemgetter("task_label", "task_digest")


def _on_common_items(column: Column) -> Iterator[Column]:
    if again := on_common_items([entry.sample for entry in column.entries if entry.sample]):
        count, samples = again[0].items and again[0].items.count, iter(again)
        entries = [replace(e, sample=next(samples) if e.sample else None) for e in column.entries]
        yield replace(column, entries=entries, remark=f"{count:,} common")


def _distinct(named: list[tuple[str, str]]) -> list[str]:
    """Add the start of a digest to names that would otherwise be the same."""
    uses = Counter(name for name, _ in named)
    return [name if uses[name] == 1 else f"{name} #{digest[:6]}" for name, digest in named]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
