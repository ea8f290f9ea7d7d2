"""Turn what a user wrote into trainers, tasks and data sets with validated options."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from wordbench.contracts import Component, Data, Dataset, UserFiles
from wordbench.engine.registry import Registry, check_declaration
from wordbench.engine.specs import Spec, format_spec, parse_spec
from wordbench.errors import InputError, suggest

MAX_CELLS = 100_000
MAX_EVALUATIONS = 500_000


def check_size(cells: int, evaluations: int = 0) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"This sweep has {cells:,} cells, and the limit is {MAX_CELLS:,}.")
    if evaluations > MAX_EVALUATIONS:
        raise InputError(
            f"This sweep's cells face {evaluations:,} tasks, and the limit is {MAX_EVALUATIONS:,}."
        )


class Resolver:
    """Reads specs. Relative paths in them start from `base`."""

    def __init__(self, registry: Registry, base: Path = Path()) -> None:
        self.registry, self.base = registry, base

    def components(self, role: str, given: Iterable[Any]) -> list[Any]:
        """Resolve trainers or tasks, each a spec, a class or an instance."""
        listed = [parse_spec(each) if isinstance(each, str) else each for each in given]
        check_size(sum(each.size for each in listed if isinstance(each, Spec)))
        found = []
        for each in listed:
            if isinstance(each, Spec):
                found += self._build(self.registry.find(role, each.name), each)
            else:
                found += self._given_object(role, each)
        return found

    def datasets(self, given: Any, kind: type[Data] | None) -> list[Dataset]:
        """Resolve a name or a path. A path is read as `kind`, if any reader gives that."""
        if not isinstance(given, str | os.PathLike):
            return self._given_object("dataset", given)
        text = os.fspath(given)
        catalogue = self.registry.entries["dataset"]
        spec = Spec(text) if text in catalogue else self._split_path(text)
        named = catalogue.get(spec.name) if isinstance(given, str) else None
        # A reader's name without a path, such as `text`, means the file of that name.
        if named and (not issubclass(named, UserFiles) or "path" in spec.choices):
            return self._build(named, spec)
        path = self._path(spec.name)
        if not spec.name or not os.access(path, os.F_OK):
            hint = suggest(spec.name, catalogue)
            raise InputError(f"{spec.name!r} is neither a path nor a data set. {hint}")
        readers = [
            reader
            for reader in catalogue.values()
            if issubclass(reader, UserFiles) and issubclass(reader.gives, kind or Data)
        ]
        best = max(readers, key=lambda reader: reader.preference(path), default=None)
        if best is None or not best.preference(path):
            return []
        return self._build(best, Spec(best.name, {"path": [spec.name], **spec.choices}))

    def _split_path(self, text: str) -> Spec:
        """Tell options from brackets that belong to a file's name."""
        ends = [len(text), *(at for at in reversed(range(len(text))) if text[at] == "[")]
        for end in ends:
            if end and os.access(self._path(text[:end]), os.F_OK):
                return Spec(text[:end], parse_spec(text[end:]).choices)
        return parse_spec(text)

    def _path(self, name: str | Path) -> Path:
        return self.base / os.path.expanduser(name)  # noqa: PTH111, as Path raises for an unknown user

    def _given_object(self, role: str, given: Any) -> list[Any]:
        name = check_declaration(role, given if isinstance(given, type) else type(given))
        return self._build(given, Spec(name)) if isinstance(given, type) else [given]

    def _build(self, owner: type[Component], spec: Spec) -> list[Any]:
        check_size(spec.size)
        built = [validated(owner, options, owner.name) for options in spec.combinations()]
        return [self._with_full_paths(component) for component in built]

    def _with_full_paths(self, component: Component) -> Component:
        paths = {key: self._path(value) for key, value in component if isinstance(value, Path)}
        return component.model_copy(update=paths) if paths else component


def validated(owner: type[BaseModel], options: dict[str, Any], name: str) -> Any:
    """Build `owner`, or say which option is wrong, what is allowed and what came."""
    try:
        return owner(**options)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"])
        if problem["type"] == "extra_forbidden":
            hint = suggest(key, owner.model_fields) if len(problem["loc"]) == 1 else ""
            message = f"there is no option {key!r}. {hint}"
        elif problem["type"] == "missing":
            message = f"the option {key} is required."
        elif not key:
            message = problem["msg"].removeprefix("Value error, ")
        else:
            rule = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
            message = f"{key} {rule}, and is {problem['input']!r}."
        raise InputError(f"{name}: {message}") from None


def params(component: Component) -> dict[str, Any]:
    return component.model_dump(mode="json")


def label(component: Component) -> str:
    """Name a component by the options that its user chose."""
    chosen = {
        key: value for key, value in params(component).items() if key in component.model_fields_set
    }
    if isinstance(component, UserFiles):
        path = chosen.pop("path")
        return format_spec(component.shown_as or path, chosen)
    name = format_spec(component.name, chosen)
    return f"{name} (synthetic)" if getattr(component, "synthetic", False) else name
