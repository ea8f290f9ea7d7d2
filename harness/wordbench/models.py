"""The base of every model."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

from wordbench.archive import fields_of, read_archive, write_archive
from wordbench.errors import InputError


class Model:
    """What a trainer makes. A dataclass of arrays and JSON values needs no code to be saved."""

    kind: ClassVar[str] = "any model"
    """Names the protocol, for users. A subclass of a protocol keeps its parent's."""

    def state(self) -> dict[str, Any]:
        """Return the arrays and JSON values from which `from_state` rebuilds the model."""
        return fields_of(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**state)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model in wordbench's own format, replacing the file only once it is whole."""
        write_archive(Path(path).expanduser(), type(self).__name__, self.state())


def read_model(path: Path, expected: type[Model] = Model) -> Model:
    """Read wordbench's own format. A file can only name a class that is already imported."""
    name, state = read_archive(path)
    for candidate in _family(expected):
        if candidate.__name__ == name:
            return candidate.from_state(state)
    raise InputError(f"{path} holds a {name}: load the plugin that defines it.")


def _family(parent: type[Model]) -> Iterator[type[Model]]:
    yield parent
    for child in reversed(parent.__subclasses__()):  # a notebook's latest definition first
        yield from _family(child)
