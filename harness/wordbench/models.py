"""The base of every model."""

from collections.abc import Iterator
from dataclasses import is_dataclass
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
        if not is_dataclass(self):
            raise TypeError(f"{type(self).__name__} must be a dataclass, or override state")
        return fields_of(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**state)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model in wordbench's own format, replacing the file only once it is whole."""
        state = self.state()
        for name, value in state.items():
            if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
                raise TypeError(
                    f"the keys of {name} would come back as text: use strings or arrays"
                )
        write_archive(Path(path).expanduser(), type(self).__name__, state)


def read_model(path: Path, expected: type[Model] = Model, maker: type | None = None) -> Model:
    """Read wordbench's own format. A file can only name a class that is already imported.

    Of two plugins' classes of one name, it takes that of `maker`'s package, or else the older.
    """
    name, state = read_archive(path)
    # Within one package the later counts, as when a notebook's cell is run again.
    found = {_package(each): each for each in _family(expected) if each.__name__ == name}
    if not found:
        raise InputError(f"{path} holds a {name}: load the plugin that defines it.")
    return found.get(_package(maker or expected), next(iter(found.values()))).from_state(state)


def _package(owner: type) -> str:
    return owner.__module__.partition(".")[0]


def _family(parent: type[Model]) -> Iterator[type[Model]]:
    yield parent
    for child in parent.__subclasses__():
        yield from _family(child)
