"""Decorators that compile with numba, and a compilation cache that cannot go stale."""

import functools
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from wordbench.files import cache_folder, locked
from wordbench.fingerprint import fingerprint

Integer = int | np.integer[Any]
"""Kernels cast indices to unsigned types, which spares numba the test for negative ones."""

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime a kernel cannot allocate, and pays for no reference counts.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}

newly_cached: list[str] = []
"""The kernels that this process had to compile, and that the next one will load."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL and may not allocate."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    if function.__module__ == "__main__":  # a notebook has no source in which to see edits
        return cast(Function, dispatcher)
    with suppress(OSError, RuntimeError):  # nowhere to write: compile in every process
        dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))


@functools.cache
def _folder_for(module: str) -> Path:
    root = Path(numba.config.CACHE_DIR or cache_folder() / "kernels")
    checked = "-checked" if numba.config.BOUNDSCHECK else ""
    folder = root / f"{module}-{fingerprint(module).digest[:16]}{checked}"
    with suppress(OSError):
        os.utime(folder)  # pruning goes by the last use
    return folder


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba watches only a kernel's own file. This cache is named after its helpers' too."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._kernel = function.__qualname__
        self._folder = _folder_for(function.__module__)
        default, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self._folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = default

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Skip numba's start of its compiler, which costs 0.3 s and imports scipy."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError), locked(self._folder):
            super().save_overload(signature, compiled)
            newly_cached.append(self._kernel)
