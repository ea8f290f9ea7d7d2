"""What runs on another host for a `RemoteSite`. A visit is one cell's stay there."""

import platform
import shutil
import threading
from contextlib import ExitStack
from importlib import metadata
from pathlib import Path
from typing import Any

from wordbench.engine.locks import in_use
from wordbench.engine.measure import describe_machine
from wordbench.engine.processes import Launch, Process, Status
from wordbench.errors import describe
from wordbench.files import build_once, cache_folder

LEASE_SECONDS = 60
"""A process that nobody has asked after for this long has lost its client, and is ended."""

_IDLE_SECONDS = 3600  # without a process, a cell may be waiting for another's model or data
_WAIT_SECONDS = 1.0
_visits: dict[str, "Visit"] = {}


def versions() -> dict[str, str]:
    """What the two ends must share, to understand each other's pickles."""
    python = ".".join(platform.python_version_tuple()[:2])
    return {"Python": python, "wordbench": metadata.version("wordbench")}


def ask(visit: str, method: str, *arguments: Any) -> tuple[Any, str | None]:
    """Return a method's result or its error, so that an error is not taken for a lost host."""
    try:
        if method == "begin":
            _visits[visit] = Visit(visit)
        return getattr(_visits[visit], method)(*arguments), None
    except OSError as error:
        return None, describe(error)


class Visit:
    def __init__(self, name: str) -> None:
        self._name = name
        self._held = ExitStack()
        self._process: Process | None = None
        self._lease = threading.Timer(LEASE_SECONDS, self.end)

    def begin(self) -> tuple[dict[str, str], Path, Path]:
        """Describe the machine, and return its cache and a folder for the visit's own files."""
        self._held.enter_context(in_use(cache_folder()))
        folder = cache_folder() / "visits" / self._name
        self._held.callback(shutil.rmtree, folder, ignore_errors=True)
        self._renew()
        return describe_machine(), cache_folder(), folder

    def end(self) -> None:
        self.stop()
        self._lease.cancel()
        self._held.close()
        _visits.pop(self._name, None)

    def has(self, path: Path) -> bool:
        return path.exists()

    def append(self, path: Path, block: bytes) -> None:
        self._renew()
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(block)

    def publish(self, draft: Path, target: Path) -> None:
        draft.mkdir(parents=True, exist_ok=True)
        build_once(target, draft.replace)

    def read(self, path: Path, start: int, size: int) -> bytes:
        self._renew()
        with path.open("rb") as file:
            file.seek(start)
            return file.read(size)

    def start(self, launch: Launch) -> None:
        self._process = Process(launch)
        self._renew()

    def send(self, call: bytes) -> None:
        assert self._process
        self._process.send(call)

    def wait(self) -> Status:
        assert self._process
        self._renew()
        return self._process.wait(_WAIT_SECONDS)

    def stop(self) -> None:
        process, self._process = self._process, None
        self._renew()
        if process:
            process.stop()

    def _renew(self) -> None:
        self._lease.cancel()
        self._lease = threading.Timer(LEASE_SECONDS if self._process else _IDLE_SECONDS, self.end)
        self._lease.daemon = True
        self._lease.start()
