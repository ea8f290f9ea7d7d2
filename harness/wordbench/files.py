"""Where wordbench keeps its files, and how it reads and writes them safely."""

import atexit
import json
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import platformdirs

from wordbench.errors import InputError

Location = str | os.PathLike[str]

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
OURS = ".wordbench"
"""Marks the cache's folder `plugins` as our own, since any name may be in it."""


def cache_folder() -> Path:
    """Return `WORDBENCH_CACHE`, else the user's cache, else a folder that ends with the process."""
    if chosen := os.environ.get("WORDBENCH_CACHE"):
        return Path(chosen).expanduser().absolute()
    folder = platformdirs.user_cache_path("wordbench")
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return folder
    temporary = tempfile.mkdtemp(prefix="wordbench-")
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    os.environ["WORDBENCH_CACHE"] = temporary  # workers inherit it
    return Path(temporary)


def plugins_cache() -> Path:
    """Return the folder that a step knows as `context.cache`."""
    folder = cache_folder() / "plugins"
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
        (folder / OURS).touch()
    return folder


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write a file at. It becomes `target` only if the block succeeds."""
    if target.exists() and not (target.is_file() or target.is_dir()):
        yield target  # a pipe or a device is written to, and must stay what it is
        return
    name, target = target.name, target.resolve()  # a link keeps leading to the file
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}-{name[-50:]}")
    try:
        yield draft
        with suppress(OSError):  # there is no old file, or the file system has no modes
            shutil.copymode(target, draft)
        with draft.open("rb") as written:
            os.fsync(written.fileno())  # or a power cut could leave the new name on no content
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(target: Path) -> Iterator[None]:
    """Keep other processes out while `target` is made. The lock dies with its holder."""
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f".{target.name}.lock")):
        yield


def build_once(target: Path, build: Callable[[Path], object]) -> Path:
    """Return the folder `target`, having `build` fill it first unless it exists.

    The folder appears whole or not at all. Of two processes, one builds and the other waits.
    """
    if target.exists():
        return target
    with locked(target):
        if not target.exists():
            draft = target.with_name(f".{target.name}.draft")
            shutil.rmtree(draft, ignore_errors=True)  # left by a killed process
            draft.mkdir()
            try:
                build(draft)
                draft.rename(target)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return target


@contextmanager
def reading(path: Path, encoding: str | None = None) -> Iterator[IO[Any]]:
    """Open a plain or compressed file: as bytes, or as text if an encoding is given.

    Bytes that do not decode arrive as lone surrogates, for `check_decoded` to place.
    """
    from xopen import xopen

    try:
        if encoding is None:
            with xopen(path, "rb", threads=0) as binary:
                yield binary
        else:
            with xopen(path, "rt", threads=0, encoding=encoding, errors="surrogateescape") as text:
                yield text
    except Exception as error:
        # Each library that decompresses has an error class of its own.
        from_decompressor = re.search("lzma|zlib|zip|zstd", type(error).__module__)
        if not (from_decompressor or isinstance(error, OSError | EOFError | UnicodeError)):
            raise
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def check_decoded(text: str, path: Path, first_line: int = 1) -> bytes:
    """Return `text` as UTF-8, or name the line of `path` that did not decode."""
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        line = first_line + text.count("\n", 0, error.start)
        raise InputError(
            f"{path}, line {line}: the bytes are not text in the expected encoding. "
            "Save the file as UTF-8, or set the option encoding, as in [encoding=cp1252]."
        ) from None


def tar_members(path: Path) -> Iterator[tuple[str, bytes]]:
    """Stream the names and contents of an archive's files. Nothing is extracted to disk."""
    import tarfile

    try:
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                if member.isfile() and (file := archive.extractfile(member)):
                    yield member.name.removeprefix("./"), file.read()
    except tarfile.TarError as error:
        raise InputError(f"{path}: {error}") from error


def files_under(path: Path) -> list[Path]:
    """Return `path` itself, or a folder's files at any depth, sorted, without hidden ones."""
    if not path.is_dir():
        return [path]
    found, visited = [], set()
    for folder, subfolders, names in os.walk(path, followlinks=True):
        visited.add(os.path.realpath(folder))
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not name.startswith(".") and os.path.realpath(Path(folder, name)) not in visited
        )
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    return sorted(file for file in found if file.is_file())


def without_compression(path: Path) -> Path:
    """Return `a.bin` for `a.bin.gz`."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path


def write_json(path: Path, value: object) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value), encoding="utf-8")


def read_json(path: Path) -> Any:
    try:
        if without_compression(path) != path:
            with reading(path) as file:
                return json.load(file)
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error
