"""Write a new plugin's package from the templates beside this file."""

import re
from importlib.util import find_spec
from pathlib import Path
from string import Template

from wordbench.engine.registry import Registry
from wordbench.errors import InputError


def scaffold(folder: Path, role: str) -> list[Path]:
    """Make `folder`, whose name is the plugin's, and return the files in it."""
    name = folder.name.removeprefix("wordbench-")
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise InputError(
            f"{name!r} cannot name a plugin. Use lower-case letters, digits and dashes."
        )
    package = f"wordbench_{name.replace('-', '_')}"
    if name in Registry().entries[role] or find_spec(package):
        raise InputError(f"The name {name} is taken. See: wordbench list")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already.")
    title = re.sub(r"[-_]", "", name.title()) + role.title()
    files = {
        "pyproject.toml": "pyproject.toml",
        f"src/{package}/__init__.py": f"{role}.py",
        f"tests/test_{package}.py": "test.py",
    }
    for target, template in files.items():
        text = Path(__file__).with_name(f"{template}.in").read_text(encoding="utf-8")
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / target).write_text(
            Template(text).substitute(name=name, package=package, title=title), encoding="utf-8"
        )
    return [folder / target for target in files]


EXAMPLE_RUNS = {
    "trainer": "wordbench run -t {} -t cbow -d wiki-sample -e similarity",
    "task": "wordbench run -t cbow -d wiki-sample -e {}",
    "dataset": "wordbench run -t cbow -d wiki-sample -e 'similarity[data={}]'",
}
