"""The commands that show what there is, and fetch data: list, show and data."""

import inspect
import textwrap
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

from typer import Argument, Typer

from wordbench.cli import common
from wordbench.cli.completion import names_of
from wordbench.errors import InputError, suggest

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

    from wordbench.contracts import Dataset
    from wordbench.engine.registry import Plugin, Registry

app = Typer()
data_app = Typer(help="Fetch, verify and locate data sets.", no_args_is_help=True)
app.add_typer(data_app, name="data")

_BOUNDS = {"ge": ">=", "gt": ">", "le": "<=", "lt": "<"}

Listing = StrEnum("Listing", "trainers tasks datasets suites formats executors plugins")
Names = Annotated[
    list[str], Argument(help="Data sets of the catalogue.", autocompletion=names_of("dataset"))
]


@app.command("list")
def list_entries(
    what: Annotated[Listing | None, Argument(help="[default: everything]")] = None,
    plugins: common.Plugins = None,
) -> None:
    """List trainers, tasks, data sets, suites, formats, executors and plugins."""
    from wordbench.engine.registry import Registry

    registry = Registry(plugins or ())
    sections = []
    for listing in [what] if what else Listing:
        if listing == Listing.plugins:
            rows = [[each.name, each.origin, _standing(each)] for each in registry.plugins]
        else:
            entries = list(registry.entries[listing.removesuffix("s")].items())
            rows = [[name, _summary(entry, registry).partition("\n")[0]] for name, entry in entries]
        sections.append(
            common.grid(rows) if what else f"{listing}\n{textwrap.indent(common.grid(rows), '  ')}"
        )
    print("\n\n".join(sections))


@app.command()
def show(
    name: Annotated[
        str, Argument(help="A trainer, task, data set or suite.", autocompletion=names_of())
    ],
    plugins: common.Plugins = None,
) -> None:
    """Describe something, with its options."""
    from wordbench.engine.registry import Registry

    registry = Registry(plugins or ())
    found = {role: entries[name] for role, entries in registry.entries.items() if name in entries}
    if not found:
        known = {each for entries in registry.entries.values() for each in entries}
        raise InputError(f"Nothing is named {name!r}. {suggest(name, known)}")
    for role, entry in found.items():
        print(f"{name} ({role})\n")
        print(entry.read_text(encoding="utf-8") if role == "suite" else _details(entry, registry))


@data_app.command()
def fetch(names: Names, plugins: common.Plugins = None) -> None:
    """Download data sets into the cache, and show whom to credit."""
    for dataset in _datasets(names, plugins):
        dataset.files()
        print(f"{dataset.name}: {dataset.credit} (licence: {dataset.licence})")


@data_app.command()
def verify(names: Names, plugins: common.Plugins = None) -> None:
    """Check the fetched files against their checksums."""
    for dataset in _datasets(names, plugins):
        for source in dataset.sources:
            if isinstance(source, Path):
                print(f"{source}: {'installed' if source.exists() else 'missing'}")
            elif not source.path.exists():
                raise InputError(f"{source.name} is not here: wordbench data fetch {dataset.name}")
            else:
                try:
                    digest = source.verify(source.path)
                except InputError as error:
                    raise InputError(
                        f"{error}. Delete {source.path.parent} and fetch it."
                    ) from None
                print(f"{source.name}: {'ok' if source.sha256 else f'not pinned, {digest}'}")


@data_app.command()
def path(names: Names, plugins: common.Plugins = None) -> None:
    """Print the paths of data sets' files, fetching them if need be."""
    for dataset in _datasets(names, plugins):
        print(*dataset.files(), sep="\n")


def _datasets(names: list[str], plugins: list[Path] | None) -> list["Dataset"]:
    from wordbench.engine.registry import Registry
    from wordbench.engine.resolve import Resolver

    return Resolver(Registry(plugins or ())).components("dataset", names)


def _standing(plugin: "Plugin") -> str:
    offers = _wrap(", ".join(name for _, name in plugin.offers))
    problems = [f"PROBLEM: {each}" for each in plugin.problems]
    return "\n".join(filter(None, [offers, *problems])) or "offers nothing"


def _summary(entry: Any, registry: "Registry") -> str:
    if isinstance(entry, Path):
        from wordbench.engine.suites import read_suite

        try:
            return read_suite(entry, registry).description
        except InputError as error:
            return f"broken: {error}"
    return inspect.cleandoc(entry.__doc__ or "")


def _details(entry: Any, registry: "Registry") -> str:
    from wordbench.engine.specs import format_value

    kinds = {"takes": "Takes", "makes": "Makes", "scores": "Scores", "gives": "Gives"}
    facts = [
        [text, getattr(entry, key).kind] for key, text in kinds.items() if getattr(entry, key, None)
    ]
    if getattr(entry, "credit", ""):
        facts += [["Credit", _wrap(entry.credit)], ["Licence", entry.licence]]
    options = [
        [
            key,
            "required" if field.is_required() else format_value(field.default),
            _wrap(f"{field.description or ''} {_allowed(field)}".strip()),
        ]
        for key, field in getattr(entry, "model_fields", {}).items()
    ]
    metrics = [[each.name, each.better, each.unit] for each in getattr(entry, "metrics", ())]
    parts = [
        _summary(entry, registry),
        textwrap.indent(getattr(entry, "looks_like", ""), "    ").rstrip(),
        common.grid(facts),
        common.grid(options, "option", "default", "meaning"),
        common.grid(metrics, "metric", "better", "unit"),
    ]
    return "\n\n".join(filter(None, parts))


def _allowed(field: "FieldInfo") -> str:
    """Give an option's choices or limits, in brackets."""
    kinds = field.annotation, *get_args(field.annotation)  # it may be a union with None
    rules = [str(each) for kind in kinds if get_origin(kind) is Literal for each in get_args(kind)]
    for limit in field.metadata:
        rules += [f"{sign} {getattr(limit, n)}" for n, sign in _BOUNDS.items() if hasattr(limit, n)]
    return f"[{', '.join(rules)}]" if rules else ""


def _wrap(text: str) -> str:
    return textwrap.fill(text, 70, break_on_hyphens=False)
