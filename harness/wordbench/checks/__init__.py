"""The checks behind `wordbench plugin check`, which are also pytest cases:

@pytest.mark.parametrize("check", checks_of("my_plugin.py"), ids=str)
def test_contract(check):
    check()
"""

import functools
import sys
import tomllib
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from wordbench.checks import entries, tasks, trainers
from wordbench.checks.bench import Bench, CheckFailed, blaming, require
from wordbench.engine.registry import ROLES, Plugin, Registry, check_declaration
from wordbench.errors import InputError, suggest
from wordbench.files import Location

__all__ = ["Check", "CheckFailed", "checks_of"]

_CHECKS: dict[str, list[Callable[[Bench, Any], str | None]]] = {
    "trainer": [
        entries.options,
        trainers.protocol,
        trainers.save_and_load,
        trainers.seeding,
        trainers.finite_scores,
    ],
    "task": [
        entries.options,
        tasks.default_data,
        tasks.finite_scores,
        tasks.seeding,
        tasks.metric_directions,
    ],
    "dataset": [entries.options, entries.prepares],
    "suite": [entries.resolves],
    "format": [entries.renders],
    "executor": [entries.options],
}


@dataclass(frozen=True)
class Check:
    """Calling it returns perhaps some advice, or raises `CheckFailed` or `unittest.SkipTest`."""

    name: str
    run: Callable[[], str | None]

    def __str__(self) -> str:
        return self.name

    def __call__(self) -> str | None:
        with redirect_stdout(sys.stderr), threadpool_limits(1), blaming("It"):
            return self.run()


def checks_of(plugin: Location | type) -> list[Check]:
    """List the checks of a plugin file, a project's folder, an installed plugin or a class."""
    if isinstance(plugin, type):
        role = next((role for role, base in ROLES.items() if issubclass(plugin, base)), "trainer")
        name = check_declaration(role, plugin)
        return _checks(Bench(Registry(), []), role, name, plugin)
    registry, plugins = _load(Path(plugin).expanduser())
    bench, checks = Bench(registry, plugins), []
    for each in plugins:
        checks.append(Check(f"plugin {each.name}: loads", functools.partial(_loads, each)))
        for role, name in each.offers:
            checks += _checks(bench, role, name, registry.entries[role][name])
    return checks


def _checks(bench: Bench, role: str, name: str, entry: Any) -> list[Check]:
    return [
        Check(
            f"{role} {name}: {check.__name__.replace('_', ' ')}",
            functools.partial(check, bench, entry),
        )
        for check in _CHECKS[role]
    ]


def _loads(plugin: Plugin) -> None:
    require(not plugin.problems, "\n".join(plugin.problems))
    require(
        plugin.offers,
        "It offers nothing. Define a subclass of Trainer, Task or Dataset in it, or a hook.",
    )


def _load(path: Path) -> tuple[Registry, list[Plugin]]:
    if path.is_file():
        registry = Registry()
        return registry, [registry.add_file(path)]
    if (path / "pyproject.toml").is_file():
        return _load_modules(_entry_points(path / "pyproject.toml"), path, path / "src")
    if (path / "__init__.py").is_file():
        package = path.resolve()
        return _load_modules({package.name: package.name}, package.parent)
    registry = Registry()
    if found := [each for each in registry.plugins if str(path) in (each.name, each.origin)]:
        return registry, found
    hint = suggest(str(path), (each.name for each in registry.plugins))
    raise InputError(f"{path} is not a Python file, a package or an installed plugin. {hint}")


def _load_modules(modules: dict[str, str], *folders: Path) -> tuple[Registry, list[Plugin]]:
    """The folders come first on the path, so that an installed copy is not checked instead."""
    points = [EntryPoint(name, value, "wordbench") for name, value in modules.items()]
    holding = [
        str(folder.resolve())
        for folder in folders
        if any(any(folder.glob(f"{each.module.partition('.')[0]}*")) for each in points)
    ]
    sys.path[:0] = holding
    registry = Registry()
    return registry, [
        registry.add(Plugin(each.name, str(folders[0]), each.module), each.load) for each in points
    ]


def _entry_points(file: Path) -> dict[str, str]:
    try:
        project = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        return dict(project["project"]["entry-points"]["wordbench"])
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file}: {error}") from None
    except KeyError:
        raise InputError(
            f'{file} names no plugin. Add [project.entry-points.wordbench] with name = "module".'
        ) from None
