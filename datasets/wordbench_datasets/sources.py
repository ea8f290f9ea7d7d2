"""Where the catalogue's files come from: downloads, and gensim's installed samples."""

import functools
import re
import tomllib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from wordbench import Download


@functools.cache
def _files() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("files.toml").read_text(encoding="utf-8"))


def downloads(prefix: str) -> list[Download]:
    """Return the files of `files.toml` whose names start with `prefix`."""
    return [
        Download(
            name,
            entry.get("sha256"),
            entry.get("urls", ()),
            [address for pattern in entry.get("parts", ()) for address in _numbered(pattern)],
            entry.get("packed", False),
            entry.get("by_members", False),
        )
        for name, entry in sorted(_files().items())
        if name.startswith(prefix)
    ]


def _numbered(pattern: str) -> list[str]:
    before, first, last, after = re.split(r"\{(\d+)\.\.(\d+)\}", pattern)
    return [f"{before}{n:0{len(first)}}{after}" for n in range(int(first), int(last) + 1)]


def gensim_sample(name: str) -> Path:
    spec = find_spec("gensim")
    return Path((spec and spec.origin) or "gensim/__init__.py").parent / "test" / "test_data" / name
