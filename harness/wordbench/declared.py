"""Find the class behind a name in a row. As with models, only an imported class can be found."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from wordbench.contracts import Component, Metric, Task

Kind = TypeVar("Kind", bound=Component)


def declared(base: type[Kind]) -> dict[str, type[Kind]]:
    """Return the subclasses of `base` by name. A notebook's latest definition wins."""
    return {each.name: each for each in _descendants(base) if "name" in vars(each)}


def declared_metrics() -> dict[tuple[str, str], Metric]:
    """Return the metrics by their task's name and their own."""
    tasks = [task for task in declared(Task).values() if has_metrics(task)]
    return {(task.name, each.name): each for task in tasks for each in task.metrics}


def has_metrics(task: type) -> bool:
    """A base has none. Nor has a task that was refused for them, which is still imported."""
    metrics = getattr(task, "metrics", None)
    return isinstance(metrics, Sequence) and all(isinstance(each, Metric) for each in metrics)


def _descendants(parent: type[Kind]) -> Iterator[type[Kind]]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)
