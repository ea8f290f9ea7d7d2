"""Digests of code: a module's source, all that it imports, and the versions of its libraries.

Imports are read from the source, so those inside functions count and nothing is executed.
"""

import ast
import functools
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

import wordbench
from wordbench.files import cache_folder, replacing

_FOR_TYPES = re.compile(r"(\w+\.)?TYPE_CHECKING")


@dataclass(frozen=True)
class Fingerprint:
    digest: str
    libraries: dict[str, str]
    files: dict[str, Path] = field(default_factory=dict)
    """The modules that count by their source."""


def fingerprint(*modules: str, uses: Iterable[str] = ()) -> Fingerprint:
    """Digest the modules and their helpers. An installed library counts by its version alone.

    `uses` are further imports of theirs, which may be libraries.
    """
    own_packages = {"wordbench", *(module.partition(".")[0] for module in modules)}
    sources: dict[str, str] = {}
    libraries: dict[str, str] = {}
    files: dict[str, Path] = {}
    waiting, seen = [*modules, *uses], set()
    while waiting:
        name = waiting.pop()
        package = name.partition(".")[0]
        if name in seen or name == "wordbench" or package in sys.stdlib_module_names:
            continue
        seen.add(name)
        if package not in own_packages and (version := _library_version(package)):
            libraries[package] = version
        elif (spec := _locate(name)) and spec.origin and spec.has_location:
            files[name] = Path(spec.origin)
            source = files[name].read_bytes()
            sources[name] = hashlib.sha256(source).hexdigest()
            if spec.origin.endswith(".py"):
                waiting += _imports(source, spec.parent or "")
    summary = repr((sorted(sources.values()), sorted(libraries.items()), sys.version_info[:2]))
    return Fingerprint(hashlib.sha256(summary.encode()).hexdigest(), libraries, files)


def _locate(name: str) -> ModuleSpec | None:
    """Find a module without importing its parents, as `find_spec` would."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    parent_name = name.rpartition(".")[0]
    if not parent_name:
        return find_spec(name)
    parent = _locate(parent_name)
    if parent is None or not parent.submodule_search_locations:
        return None
    return PathFinder.find_spec(name, list(parent.submodule_search_locations))


@functools.cache
def _library_version(package: str) -> str | None:
    spec = _locate(package)
    if not spec or not {"site-packages", "dist-packages"} & set(Path(spec.origin or "").parts):
        return None
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:  # installed under another name, as sklearn is
        distributions = metadata.packages_distributions().get(package)
        return metadata.version(distributions[0]) if distributions else None


@functools.cache
def _imports(source: bytes, package: str) -> list[str]:
    """Remember what `_parse_imports` found, since parsing would cost each worker 0.1 s."""
    described = source + repr((package, _parser_digest())).encode()
    memo = cache_folder() / "digests" / hashlib.sha256(described).hexdigest()[:32]
    with suppress(OSError):
        return memo.read_text(encoding="utf-8").split()
    names = _parse_imports(source, package)
    with suppress(OSError), replacing(memo) as draft:
        draft.write_text(" ".join(names), encoding="utf-8")
    return names


@functools.cache
def _parser_digest() -> str:
    return hashlib.sha256(
        Path(__file__).read_bytes() + repr(wordbench.EXPORTS).encode()
    ).hexdigest()


def _parse_imports(source: bytes, package: str) -> list[str]:
    """List the names that a module may import. Those that are not modules drop out later."""
    tree = ast.parse(source)
    names: list[str] = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    if "wordbench" in names:
        # Its top level exports everything lazily: depend only on the names that are used.
        used = {getattr(node, "attr", None) or getattr(node, "name", "") for node in ast.walk(tree)}
        names += [home for export, home in wordbench.EXPORTS.items() if export in used]
    return names


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.If) and _FOR_TYPES.fullmatch(ast.unparse(child.test)):
            child = ast.Module(child.orelse, [])
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)
