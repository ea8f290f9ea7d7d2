"""Find the class behind a name in a row. As with models, only an imported class can be found."""

from collections.abc import Iterator
from typing import TypeVar

from wordbench.contracts import Component, Metric, Task

Kind = TypeVar("Kind", bound=Component)


def declared(base: type[Kind]) -> dict[str, type[Kind]]:
    """Return the subclasses of `base` by name. A notebook's latest definition wins."""
    return {each.name: each for each in _descendants(base) if "name" in vars(each)}


def declared_metrics() -> dict[tuple[str, str], Metric]:
    """Return the metrics by their task's name and their own."""
    tasks = declared(Task).items()
    return {(name, each.name): each for name, t in tasks for each in getattr(t, "metrics", ())}


def _descendants(parent: type[Kind]) -> Iterator[type[Kind]]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)
