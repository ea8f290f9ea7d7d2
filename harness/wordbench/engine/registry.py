"""Find plugins and collect what they register. A broken one is reported, and the rest work."""

import hashlib
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from importlib import metadata, util
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from wordbench import hooks
from wordbench.contracts import Data, Dataset, Task, Trainer
from wordbench.declared import has_metrics
from wordbench.errors import InputError, suggest
from wordbench.executors.contract import Executor
from wordbench.models import Model
from wordbench.results import ReportFormat

ROLES: dict[str, type] = {
    "trainer": Trainer,
    "task": Task,
    "dataset": Dataset,
    "suite": Path,
    "format": ReportFormat,
    "executor": Executor,
}
_MUST_DECLARE = {
    "trainer": ("name", "takes", "makes"),
    "task": ("name", "scores", "metrics"),
    "dataset": ("name", "gives"),
}
_KINDS: dict[str, dict[str, type]] = {
    "trainer": {"takes": Data, "makes": Model},
    "task": {"takes": Data, "scores": Model},
    "dataset": {"gives": Data},
}


@dataclass
class Plugin:
    name: str
    origin: str
    module: str
    offers: list[tuple[str, str]] = field(default_factory=list)
    """The role and the name of each entry."""
    problems: list[str] = field(default_factory=list)


class Registry:
    """Everything that the installed plugins, and any plugin files, offer."""

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self.entries: dict[str, dict[str, Any]] = {role: {} for role in ROLES}
        self.plugins: list[Plugin] = []
        self.files: dict[str, Path] = {}
        """Plugin files, under their modules' names."""
        installed = metadata.entry_points(group="wordbench")
        origins = {point: point.dist.name if point.dist else "" for point in installed}
        # Ours come first, so that a clash of names never displaces a built-in.
        for point in sorted(origins, key=lambda each: (origins[each] != "wordbench", each.name)):
            self._add(Plugin(point.name, origins[point], point.module), point.load)
        for file in files:
            self.add_file(Path(file))

    def add_file(self, file: Path) -> Plugin:
        file = file.expanduser().resolve()
        if not file.is_file():
            raise InputError(f"There is no plugin file {file}.")
        name = f"wordbench_plugin_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
        self.files[name] = file
        return self.add(Plugin(file.stem, str(file), name), lambda: import_file(file, name))

    def add(self, plugin: Plugin, load: Callable[[], object]) -> Plugin:
        """Load a plugin, unless its module is one already."""
        known = (each for each in self.plugins if each.module == plugin.module)
        return next(known, None) or self._add(plugin, load)

    @property
    def problems(self) -> list[str]:
        return [f"plugin {each.name}: {text}" for each in self.plugins for text in each.problems]

    def find(self, role: str, name: str) -> Any:
        if name in self.entries[role]:
            return self.entries[role][name]
        message = f"There is no {role} {name!r}. {suggest(name, self.entries[role])}"
        raise InputError("\n".join([message, *self.problems]))

    def _add(self, plugin: Plugin, load: Callable[[], object]) -> Plugin:
        self.plugins.append(plugin)
        try:
            with redirect_stdout(sys.stderr):  # standard output is for results
                module = load()
                wanted = getattr(module, "WORDBENCH_API", hooks.API_VERSION)
                if wanted != hooks.API_VERSION:
                    raise InputError(f"needs plugin API {wanted}, and this is {hooks.API_VERSION}")
                for role, entry in _offers(module):
                    self._register(plugin, role, entry)
        except (Exception, SystemExit) as error:
            plugin.problems.append(_describe_failure(error))
        return plugin

    def _register(self, plugin: Plugin, role: str, entry: Any) -> None:
        try:
            name = Path(entry).stem if role == "suite" else check_declaration(role, entry)
            if name in self.entries[role]:
                (owner,) = (each.name for each in self.plugins if (role, name) in each.offers)
                raise InputError(
                    f"the {role} name {name!r} is taken by {owner}, so this one is ignored"
                )
        except InputError as error:
            plugin.problems.append(str(error))
        else:
            self.entries[role][name] = Path(entry) if role == "suite" else entry
            plugin.offers.append((role, name))


def _offers(module: object) -> Iterator[tuple[str, Any]]:
    """Ask a module's hooks. One that has none offers its classes."""
    manager = pluggy.PluginManager("wordbench")
    manager.add_hookspecs(hooks)
    manager.register(module)
    manager.check_pending()
    for role, base in ROLES.items():
        offered: list[Any] = []
        if manager.get_hookcallers(module):
            getattr(manager.hook, f"register_{role}s")(register=offered.append)
        elif role != "suite":
            offered = _own_classes(module, base)
        yield from ((role, entry) for entry in offered)


def _own_classes(module: object, base: type) -> list[type]:
    """List the classes of a module or its package, but for the nameless bases of others."""
    package = f"{getattr(module, '__name__', '')}."
    own = dict.fromkeys(
        each
        for name, each in vars(module).items()
        if isinstance(each, type) and issubclass(each, base) and not name.startswith("_")
        if f"{each.__module__}.".startswith(package)
    )
    return [each for each in own if "name" in vars(each) or not each.__subclasses__()]


def _describe_failure(error: BaseException) -> str:
    """Say what went wrong in loading, and at which line of the plugin."""
    frames = traceback.extract_tb(error.__traceback__)
    at = next(
        (f" ({Path(f.filename).name}, line {f.lineno})" for f in frames if f.name == "<module>"), ""
    )
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}{at}"


def check_declaration(role: str, entry: Any) -> str:
    """Return the name of a plugin's class, once it is seen to declare all that it must."""
    base = ROLES[role]
    if not (isinstance(entry, type) and issubclass(entry, base)):
        raise InputError(f"{entry!r} is not a subclass of wordbench.{base.__name__}")
    for attribute in _MUST_DECLARE.get(role, ("name",)):
        if not hasattr(entry, attribute):
            raise InputError(
                f"{entry.__name__} must set the class attribute {attribute!r}, with no annotation"
            )
    for attribute, parent in _KINDS.get(role, {}).items():
        kind = getattr(entry, attribute)
        is_kind = isinstance(kind, type) and issubclass(kind, parent)
        if not is_kind and (attribute, kind) != ("takes", None):
            raise InputError(
                f"{entry.__name__}.{attribute} should be a subclass of "
                f"wordbench.{parent.__name__}, and is {getattr(kind, '__name__', repr(kind))}"
            )
    if role == "task" and not has_metrics(entry):
        raise InputError(
            f'{entry.__name__}.metrics should be a list such as [Metric("error", better="lower")]'
        )
    return str(entry.name)  # type: ignore[attr-defined]


def import_file(file: Path, name: str) -> ModuleType:
    """Import a plugin file under a name of its own. It can import the modules beside it."""
    spec = util.spec_from_file_location(name, file)
    if spec is None:
        raise InputError(f"{file} is not a Python file")
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    module = sys.modules[name] = util.module_from_spec(spec)
    # Compiled here, as bytecode caches miss an edit of the same size within the same second.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
