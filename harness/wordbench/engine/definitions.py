"""Digest a class that no module holds, such as one from a notebook, by what it is made of.

Its pickle would not do: that differs in every process, and names modules without their content.
"""

import dis
import hashlib
import io
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

import wordbench
from wordbench.errors import InputError

_BOOKKEEPING = ("__pydantic", "_abc_", "__firstlineno__", "__signature__", "__slotnames__")


def is_importable(definition: type | FunctionType) -> bool:
    return definition.__module__ != "__main__" and "<locals>" not in definition.__qualname__


def describe_definition(owner: type) -> tuple[str, set[str]]:
    """Return a digest of a class and of all that it refers to, and the modules that it uses."""
    output = io.BytesIO()
    describer = _Describer(output)
    try:
        describer.dump(owner)
        for definition in describer.definitions:  # it grows as they refer to others
            describer.dump(describer.parts(definition))
    except Exception as error:
        raise InputError(f"{owner.__name__} refers to what cannot be pickled: {error}") from error
    return hashlib.sha256(output.getbuffer()).hexdigest(), describer.modules - {"__main__"}


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, output: io.BytesIO) -> None:
        super().__init__(output)
        self.definitions: list[Any] = []
        self.modules: set[str] = set()

    def persistent_id(self, value: Any) -> Any:
        """Stand in for what pickles unrepeatably. None leaves a value to pickle."""
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return value.__name__
        if isinstance(value, set | frozenset) and all(isinstance(each, str) for each in value):
            return sorted(value)
        if callable(value) and not isinstance(value, type | FunctionType):
            value = getattr(value, "__wrapped__", None)  # as numba and functools.cache leave it
        if not isinstance(value, type | FunctionType):
            return None
        if is_importable(value):
            self.modules.add(value.__module__ or "builtins")
            return f"{value.__module__}.{value.__qualname__}"
        if value not in self.definitions:
            self.definitions.append(value)
        return self.definitions.index(value)

    def parts(self, definition: type | FunctionType) -> Any:
        if isinstance(definition, type):
            members = sorted(vars(definition).items())
            return definition.__bases__, [m for m in members if not m[0].startswith(_BOOKKEEPING)]
        blocks = list(_blocks(definition.__code__))
        names = [name for block in blocks for name in block.co_names]
        self.modules.update(wordbench.EXPORTS[name] for name in names if name in wordbench.EXPORTS)
        used = {}
        for instruction in (each for block in blocks for each in dis.get_instructions(block)):
            if instruction.opname == "IMPORT_NAME":
                imported = instruction.argval
                self.modules.add(imported)
            elif instruction.opname == "IMPORT_FROM":
                self.modules.add(f"{imported}.{instruction.argval}")
            elif instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                used[instruction.argval] = definition.__globals__.get(instruction.argval)
        code = [
            (block.co_code, [each for each in block.co_consts if not isinstance(each, CodeType)])
            for block in blocks
        ]
        defaults = definition.__defaults__, definition.__kwdefaults__
        return code, names, used, defaults, definition.__closure__


def _blocks(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _blocks(constant)
