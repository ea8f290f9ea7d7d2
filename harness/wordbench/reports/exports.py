"""Results for git, pytest-benchmark and github-action-benchmark."""

import json
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, ClassVar

from wordbench.reports.selection import grouped, selected
from wordbench.results import ReportFormat, Results, Row

_OF_VARIANT = (
    *("variant", "trainer", "params", "model", "recipe", "threads", "device"),
    *("data", "data_digest", "held_out"),
)
_OF_TASK = ("task", "task_label", "task_digest", "basis", "machine", "status", "reason")
_OF_METRIC = ("metric", "section", "unit", "better", "headline", "commit", "time")


class Baseline(ReportFormat):
    """The scores that `compare` needs, in a small file to keep in git."""

    name = "baseline"

    def render(self, results: Results) -> str:
        from wordbench.engine.stored import BASELINE_VERSION
        from wordbench.gate.limits import Limits

        if self.metrics:
            rows = selected(results.rows, self.metrics)
        else:
            limits = Limits(results)
            rows = [row for row in results.rows if row["headline"] or limits.of(row).named]
        suite = {key: each for key, each in results.suite.items() if key not in ("claims", "whole")}
        tree = _folded(rows, (_OF_VARIANT, _OF_TASK, _OF_METRIC), {})
        head = {"wordbench_baseline": BASELINE_VERSION, "suite": suite}
        return _indented(head | tree) + "\n"


def _folded(rows: list[Row], levels: Sequence[Sequence[str]], known: Row) -> dict[str, Any]:
    """Give each field once, at the highest node whose rows all share it."""
    node = {
        name: rows[0].get(name)
        for name in (*_OF_VARIANT, *_OF_TASK, *_OF_METRIC)
        if rows and name not in known and all(row.get(name) == rows[0].get(name) for row in rows)
    }
    if not levels:
        values = [row["value"] and float(f"{row['value']:.8g}") for row in rows]
        return node | {"seeds": [row["seed"] for row in rows], "values": values}
    groups = grouped(rows, lambda row: repr([row.get(name) for name in levels[0]]))
    return node | {"each": [_folded(each, levels[1:], known | node) for each in groups.values()]}


def _indented(node: dict[str, Any], indent: str = "") -> str:
    """Write a line for each node, so that a diff shows which metrics moved."""
    if "each" not in node:
        return indent + json.dumps(node)
    children = ",\n".join(_indented(child, indent + " ") for child in node["each"])
    return f"{indent}{json.dumps(node | {'each': []})[:-2]}\n{children}]}}"


class PytestBenchmark(ReportFormat):
    """Training times for `pytest-benchmark compare`, with the other metrics as extra_info."""

    name = "pytest-benchmark"

    def render(self, results: Results) -> str:
        from statistics import fmean

        extra: dict[str, dict[str, float]] = {}
        for variant, metric, rows in _named(selected(results.rows, self.metrics)):
            extra.setdefault(variant, {})[metric] = fmean(row["value"] for row in rows)
        timed = [
            r for r in results.rows if (r["task"], r["metric"]) == ("resources", "train_seconds")
        ]
        benchmarks = [
            {
                "name": variant,
                "fullname": variant,
                "group": rows[0]["data"],
                "params": rows[0]["params"],
                "param": None,
                "options": {},
                "extra_info": extra.get(variant.partition(" @ ")[0], {}),
                "stats": _statistics([row["value"] for row in rows]),
            }
            for variant, _, rows in _named(timed)
        ]
        last = max(results.rows, key=lambda row: row.get("time") or "", default={})
        saved = {
            "machine_info": {"machine": last.get("machine")},
            "commit_info": {"id": last.get("commit")},
            "datetime": last.get("time"),
            "benchmarks": benchmarks,
        }
        return json.dumps(saved, indent=1) + "\n"


def _statistics(seconds: list[float]) -> dict[str, Any]:
    import numpy as np

    times = np.array(seconds)
    q1, median, q3 = np.quantile(times, [0.25, 0.5, 0.75])
    deviation = times.std(ddof=1) if len(times) > 1 else 0.0
    by_deviation = int((abs(times - times.mean()) > deviation).sum())
    by_range = int((abs(times - (q1 + q3) / 2) > 2 * (q3 - q1)).sum())
    return {
        "min": times.min(),
        "max": times.max(),
        "mean": times.mean(),
        "stddev": deviation,
        "median": median,
        "iqr": q3 - q1,
        "outliers": f"{by_deviation};{by_range}",
        "ops": 1 / times.mean() if times.any() else 0,
        "total": times.sum(),
        "rounds": len(times),
        "iterations": 1,
        "q1": q1,
        "q3": q3,
        "data": seconds,
    }


class BiggerIsBetter(ReportFormat):
    """The metrics that should rise, for github-action-benchmark's customBiggerIsBetter."""

    name = "github-bigger"
    better: ClassVar[str] = "higher"

    def render(self, results: Results) -> str:
        from wordbench.stats import Sample, mean

        entries = []
        rows = [row for row in selected(results.rows, self.metrics) if row["better"] == self.better]
        for variant, metric, own in _named(rows):
            found = mean(Sample([row["value"] for row in own]))
            unit = own[0]["unit"] or own[0]["metric"]
            entry = {"name": f"{variant}: {metric}", "unit": unit, "value": found.value}
            entries.append(entry | ({"range": f"± {found.margin():.3g}"} if len(own) > 1 else {}))
        return json.dumps(entries, indent=1) + "\n"


class SmallerIsBetter(BiggerIsBetter):
    """The metrics that should fall, for github-action-benchmark's customSmallerIsBetter."""

    name = "github-smaller"
    better = "lower"


def _named(rows: list[Row]) -> Iterator[tuple[str, str, list[Row]]]:
    """Group scores by variant and metric, under names that hold across versions of the code."""
    from wordbench.gate.matching import tasks, variants

    found = variants(rows)
    for alike in grouped(found, lambda own: itemgetter("variant", "data")(own[0])).values():
        for own in alike:
            first = own[0]
            name = " on ".join(filter(None, [first["variant"], first["data"]]))
            if len(alike) > 1:
                held_out = ", held out" * first["held_out"]
                name += f" ({first['threads']} threads, {first.get('device')}{held_out})"
            scored = [row for task in tasks(own) for row in task if row["value"] is not None]
            for key, series in grouped(scored, itemgetter("task_label", "metric")).items():
                by_machine = grouped(series, lambda row: row["unit"] == "s" and row.get("machine"))
                for machine, each in by_machine.items():
                    yield name + f" @ {machine}" * (len(by_machine) > 1), ".".join(key), each
