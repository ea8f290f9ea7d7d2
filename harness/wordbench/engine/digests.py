"""Digests of data, options and code, from which the keys of steps are made."""

import hashlib
import json
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordbench.contracts import Component, Dataset
from wordbench.downloads import Download
from wordbench.engine.definitions import describe_definition, is_importable
from wordbench.errors import InputError
from wordbench.files import cache_folder, files_under, reading, replacing, without_compression
from wordbench.fingerprint import Fingerprint, fingerprint

_SETTLED_SECONDS = 2  # a file newer than this could change again without its times showing it


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """Return the sha256 of a file's decompressed content, remembered until it is touched."""
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}.")
    status = path.stat()
    stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    memo = cache_folder() / "digests" / digest(str(path.resolve()), stamp)
    if memo.exists():
        return memo.read_text()
    worth_keeping = status.st_size > 1 << 20 and time.time() - status.st_ctime > _SETTLED_SECONDS
    hasher = hashlib.sha256()
    with reading(path) as file:
        while block := file.read(1 << 20):
            hasher.update(block)
    if worth_keeping:
        with replacing(memo) as draft:
            draft.write_text(hasher.hexdigest())
    return hasher.hexdigest()


def path_digest(path: Path) -> str:
    if not path.is_dir():
        return file_digest(path)
    files = files_under(path)
    if not files:
        raise InputError(f"The folder {path} holds no files.")
    names = [without_compression(file.relative_to(path)).as_posix() for file in files]
    return digest(names, [file_digest(file) for file in files])


def options_digest(component: Component) -> str:
    """Digest the options, with each file that they name standing for its content."""
    files = {key: path_digest(value) for key, value in component if isinstance(value, Path)}
    return digest(component.name, component.model_dump(mode="json") | files)


def data_digest(dataset: Dataset) -> str:
    """A data set's identity: its content and its options."""
    contents = [
        source.sha256 or file_digest(source.fetch())
        if isinstance(source, Download)
        else file_digest(source)
        for source in dataset.sources
    ]
    return digest(options_digest(dataset), contents)


def code_of(owner: type) -> Fingerprint:
    """Fingerprint the module of a class, or the class itself if it was made in a notebook."""
    if is_importable(owner):
        return fingerprint(owner.__module__)
    own, modules = describe_definition(owner)
    used = fingerprint(uses=sorted(modules))
    return replace(used, digest=digest(used.digest, own))
