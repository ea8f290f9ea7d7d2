"""The checks of options, data sets, suites and report formats."""

import re
from pathlib import Path

from wordbench.checks.bench import Bench, blaming, require
from wordbench.contracts import Component, Dataset
from wordbench.engine.digests import code_of, options_digest, path_digest
from wordbench.engine.resolve import Resolver, params, validated
from wordbench.engine.suites import read_suite
from wordbench.results import Outcome, ReportFormat, Results


def options(bench: Bench, owner: type[Component]) -> str | None:
    require(
        isinstance(owner.name, str) and re.fullmatch(r"[^\s\[\],/]+", owner.name),
        f"The name {owner.name!r} cannot be written in a spec. Use letters, digits and dashes.",
    )
    example = bench.example(owner)
    with blaming("Recording the options", "Use numbers, text, booleans, Literal, Path or None."):
        written = params(example)
        options_digest(example)
        code_of(owner)
    with blaming("Giving the options their defaults", "Make each default fit its type and limits."):
        validated(owner, written, owner.name)
    for key, value in example:
        require(
            key == "data"
            or not (isinstance(value, str) and "." in value and Path(value).is_file()),
            f"{key} names a file. Give it the type Path, so that an edit of the file reruns it.",
        )
    silent = [key for key, field in owner.model_fields.items() if not field.description]
    if not owner.__doc__:
        return "a docstring would describe it in `wordbench list`"
    return f"wordbench.option would describe {silent[0]} in `wordbench show`" if silent else None


def prepares(bench: Bench, owner: type[Dataset]) -> None:
    first, second = bench.folder(), bench.folder()
    data = bench.prepare(owner, first)
    with blaming("for_training"):
        require(
            isinstance(data.for_training(), owner.gives),
            f"for_training should return a {owner.gives.__name__}.",
        )
    bench.prepare(owner, second)
    require(
        path_digest(first) == path_digest(second),
        "Preparing it twice gave different data. Seed what is random from an option.",
    )


def resolves(bench: Bench, path: Path) -> None:
    with blaming("Reading it"):
        suite = read_suite(path, bench.registry)
        resolver = Resolver(bench.registry, path.parent)
        for group in suite.complete_groups():
            resolver.components("trainer", group.trainers)
            resolver.components("task", group.tasks)
            for given in group.data:
                resolver.datasets(given, None)


def renders(bench: Bench, owner: type[ReportFormat]) -> None:
    figure = {"metric": "score", "section": None, "unit": "", "better": "higher", "headline": True}
    outcomes = {
        "scored": Outcome([figure | {"value": 0.5}]),
        "unscored": Outcome([figure | {"value": None}], reason="nothing is covered"),
        "failed": Outcome(failed=True, reason="it crashed"),
    }
    shared = {"params": {}, "model": "word vectors", "seed": 0, "threads": 1, "device": "cpu"}
    shared |= {"data": "text", "data_digest": "0", "held_out": False, "task_params": {}}
    shared |= dict.fromkeys(("task", "task_label", "task_digest", "task_recipe"), "task")
    rows = [
        row
        for name, outcome in outcomes.items()
        for row in outcome.rows(
            shared | dict.fromkeys(("trainer", "variant", "recipe", "key"), name)
        )
    ]
    advice = "A row's value may be None, and so may a failed row's metric. `eval` gives no time."
    with blaming("render", advice):
        text = owner().render(Results(rows, outcomes))
    require(isinstance(text, str), "render should return text.")
