"""Keep pruning away from a store or a cache that a run is using."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordbench.errors import InputError


@contextmanager
def in_use(folder: Path, alone: bool = False) -> Iterator[None]:
    """Hold a folder beside its other users, or `alone`. The hold ends with the process."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        except BlockingIOError:
            raise InputError(f"A run is using {folder}. Try again when it has ended.") from None
        yield
    finally:
        os.close(descriptor)
