"""Run one suite under two versions of the code in turn, so that both meet the same noise."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wordbench.errors import InputError
from wordbench.files import Location


@dataclass(frozen=True)
class Side:
    name: str
    python: Path
    checkout: Path | None = None

    @classmethod
    def at(cls, location: Location) -> Self:
        """Take an interpreter, an environment, or a checkout with or without a `.venv`."""
        path = Path(location).expanduser().absolute()
        if path.is_file() and os.access(path, os.X_OK):
            return cls(str(location), path)
        if not path.is_dir() or (path / "store.json").exists():
            raise InputError(f"{location} is not a checkout, an environment or a Python.")
        if (path / "bin/python").exists():
            return cls(str(location), path / "bin/python")
        own = path / ".venv/bin/python"
        return cls(str(location), own if own.exists() else Path(sys.executable), path)

    def run(self, arguments: list[str]) -> None:
        paths = [*self._source_folders(), *filter(None, [os.environ.get("PYTHONPATH")])]
        done = subprocess.run(
            [self.python, "-P", "-m", "wordbench", "run", *arguments, "--format", "json"],
            cwd=self.checkout,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
            stdout=subprocess.PIPE,
        )
        if not done.stdout:  # a failed cell is a result, but this run gave none
            raise InputError(f"wordbench could not run the suite in {self.name}.")

    def _source_folders(self) -> list[str]:
        """The checkout's packages must come before any installed copy of them."""
        if self.checkout is None:
            return []
        markers = [*self.checkout.glob("*/__init__.py"), *self.checkout.glob("[!.]*/*/__init__.py")]
        folders = {marker.parent.parent for marker in markers}
        folders |= {module.parent for module in self.checkout.glob("*.py")}
        folders |= {module.parent for module in self.checkout.glob("src/*.py")}
        return sorted(str(each) for each in folders if not (each / "__init__.py").exists())


def interleave(
    base: Side, new: Side, arguments: list[str], seeds: int, out: Path
) -> tuple[Path, Path]:
    """Add a seed to each side's store in turn, in the order AB BA AB, and return the stores."""
    stores = out.absolute() / "base", out.absolute() / "new"
    for store in stores:
        if store.exists():
            raise InputError(f"{store} exists, and its times would not be from this run.")
    turns = list(zip((base, new), stores, strict=True))
    for count in range(1, seeds + 1):
        for side, store in turns if count % 2 else reversed(turns):
            side.run([*arguments, "--seeds", str(count), "--out", str(store)])
    return stores
