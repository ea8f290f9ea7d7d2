"""Where results came from: machines, versions, data and commands."""

import shlex
from collections.abc import Iterable
from typing import Any

from wordbench.contracts import Dataset
from wordbench.declared import declared
from wordbench.reports.selection import grouped
from wordbench.results import Results, Row, are_trained

_SYNTHETIC = " (synthetic)"


def facts(results: Results, steps: list[Row]) -> dict[str, str]:
    """`steps` has a row of each step."""
    about = [outcome.provenance for outcome in results.outcomes.values()]
    times = sorted(_distinct(row.get("time") for row in steps))
    libraries = {each for fields in about for each in fields.get("libraries", {}).items()}
    found = {
        "Run": [
            " to ".join(_distinct(each[:16].replace("T", " ") for each in times[:1] + times[-1:]))
            + " UTC"
        ]
        * bool(times),
        "Commit": _distinct(row.get("commit") for row in steps),
        "Machine": _distinct(row.get("machine") for row in steps),
        "wordbench": _distinct(run.get("wordbench") for run in results.runs),
        "Python": _distinct(fields.get("python") for fields in about),
        "Libraries": sorted(f"{name} {version}" for name, version in libraries),
        "Peak memory": _distinct(fields.get("memory") for fields in about),
    }
    return {name: "; ".join(values) for name, values in found.items() if values}


def credits(steps: list[Row]) -> list[type[Dataset]]:
    """Return the catalogue's data sets that trainers and tasks were given."""
    names = {row["data"] for row in steps}
    for row in steps:
        for options in (row["params"], row.get("task_params") or {}):
            names.update(value for value in options.values() if isinstance(value, str))
    bare = {name.removesuffix(_SYNTHETIC).partition("[")[0] for name in names}
    return [
        each for name, each in sorted(declared(Dataset).items()) if name in bare and each.credit
    ]


def commands(results: Results, steps: list[Row]) -> list[str]:
    """Return the commands that were run, and equivalents for what Python ran."""
    recorded = []
    spoken_for: set[str] = set()
    keys = {row.get("key") for row in steps}
    for run in reversed(results.runs):
        own = {step["key"] for step in run.get("steps", ())} & keys
        if run.get("command") and own - spoken_for:
            recorded.append(shlex.join(run["command"]))
            spoken_for |= own
    others = [row for row in steps if row.get("key") not in spoken_for]
    variants = grouped(others, lambda row: (row["recipe"], row["data"]))
    for (verb, *arguments), members in grouped(variants.values(), _arguments).items():
        flag = ["-t"] if verb == "run" else []
        named = [part for rows in members for part in (*flag, rows[0]["variant"])]
        recorded.insert(0, shlex.join(["wordbench", verb, *named, *arguments]))
    return _distinct(reversed(recorded))


def _arguments(rows: list[Row]) -> tuple[str, ...]:
    tasks = _distinct(row["task_label"] for row in rows if row["task"] != "resources")
    data = ["-d", rows[0]["data"].removesuffix(_SYNTHETIC)] if rows[0]["data"] else []
    arguments = [*data, *(part for task in tasks for part in ("-e", task))]
    if not are_trained(rows):
        return "eval", *arguments
    seeds = max(row["seed"] for row in rows) + 1
    return "run", *arguments, "--seeds", str(seeds), "--threads", str(rows[0]["threads"])


def _distinct(values: Iterable[Any]) -> list[str]:
    return [value for value in dict.fromkeys(values) if value]
