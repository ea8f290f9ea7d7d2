"""Run a cell on a host that shares no disk with us: send what it lacks, and fetch the results."""

import functools
import threading
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from wordbench.contracts import Component
from wordbench.engine import steps, visits
from wordbench.engine.cells import Cell, Evaluation, Training
from wordbench.engine.digests import digest, file_digest, path_digest
from wordbench.engine.likeness import Code, survey
from wordbench.engine.processes import Launch, Status
from wordbench.engine.sites import Site
from wordbench.engine.store import Store
from wordbench.engine.workers import Child, Progress, StepFailed, Withdrawn, Worker
from wordbench.errors import describe
from wordbench.executors.contract import Host
from wordbench.files import cache_folder, files_under
from wordbench.fingerprint import fingerprint
from wordbench.results import Outcome

Owner = TypeVar("Owner", bound=Component)

_BLOCK = 8 << 20


class Lost(Withdrawn):
    """The host died, or could not go on."""


class Unfit(Withdrawn):
    """The host cannot run this cell, and another may."""


@dataclass
class Acquaintance:
    """What a run's cells on one host share."""

    sending: threading.Lock = field(default_factory=threading.Lock)
    surveys: dict[tuple[type, str], Code | str] = field(default_factory=dict)


class RemoteSite(Site):
    """`store` is the visit's own on the host, and holds the models that its steps read."""

    def __init__(
        self,
        host: Host,
        known: Acquaintance,
        launch: Launch,
        supervise: Callable[[Callable[[], Child]], Worker],
        home: Store,
    ) -> None:
        super().__init__(supervise(self._start), home)
        self._host, self._known, self._launch, self._home = host, known, launch, home
        self._visit = uuid.uuid4().hex
        self._present = self._lost = False
        self._placed: dict[Path, Path] = {}

    def open(self, cell: Cell) -> None:
        """Data is sent now: a process that waited for a long transfer would lose its lease."""
        self._compare_versions()
        self.machine, self._cache, folder = self._ask("begin")
        self._present, self.store = True, Store(folder)
        with self._known.sending:
            plugins = {name: self._send_plugin(name, f) for name, f in self._launch.plugins.items()}
            self._launch = replace(self._launch, plugins=plugins)
            for training in cell.training.lineage():
                self._check_fitness(training.trainer, training.settings.device)
            for evaluation in cell.evaluations.values():
                self._check_fitness(evaluation.task, "cpu")
            for step in cell.preparations():
                prepared = steps.prepared_folder(step)
                files = {f.relative_to(prepared): f for f in prepared.rglob("*") if f.is_file()}
                self._send_folder(files, self._cache / prepared.relative_to(cache_folder()))
            for owner in cell.owners():
                self._placed |= {v: self._send_path(v) for _, v in owner if isinstance(v, Path)}

    def close(self) -> None:
        if self._present:
            with suppress(Withdrawn):
                self._ask("end")

    def train(self, step: Training, target: Path, progress: Progress) -> Outcome:
        code = self._known.surveys[type(step.trainer), step.settings.device]
        assert isinstance(code, Code)
        sent = replace(step, trainer=self._moved(step.trainer), libraries=code.libraries)
        for needed in step.inputs.values():
            if isinstance(needed, Training):
                self._send_model(needed)
        outcome = super().train(sent, self.store.model_file(step.key), progress)
        with target.open("wb") as file:
            while block := self._ask("read", self.store.model_file(step.key), file.tell(), _BLOCK):
                file.write(block)
        return outcome

    def evaluate(
        self, step: Evaluation, of: Training, progress: Progress
    ) -> tuple[Outcome, steps.Items]:
        self._send_model(of)
        return super().evaluate(replace(step, task=self._moved(step.task)), of, progress)

    def _call(self, function: Callable[[], Any]) -> Any:
        assert self._host.call
        if self._lost:
            raise Lost(f"lost {self._host.name}")
        try:
            return self._host.call(function)
        except ImportError as error:
            raise Unfit(f"{self._host.name} cannot import wordbench ({error})") from error
        except Exception as error:
            self._lost = True
            raise Lost(f"lost {self._host.name} ({describe(error)})") from error

    def _ask(self, method: str, *arguments: Any) -> Any:
        result, error = self._call(functools.partial(visits.ask, self._visit, method, *arguments))
        if error:
            raise Unfit(f"{self._host.name} has a fault ({error})")
        return result

    def _start(self) -> Child:
        self._ask("start", self._launch)
        return _RemoteChild(self._ask)

    def _compare_versions(self) -> None:
        theirs = self._call(visits.versions)
        for name, version in visits.versions().items():
            if theirs[name] != version:
                raise Unfit(f"{self._host.name} has {name} {theirs[name]}, and this is {version}")

    def _check_fitness(self, owner: Component, device: str) -> None:
        surveys, asked = self._known.surveys, (type(owner), device)
        if asked not in surveys:
            try:
                found = self.worker.call(survey, *asked, progress=lambda share: None)
                surveys[asked] = Code.of(type(owner)).difference(found) or found
            except StepFailed as error:
                surveys[asked] = f"lacks its plugin or something that it needs ({error})"
            self.worker.stop()
        if isinstance(problem := surveys[asked], str):
            raise Unfit(f"{self._host.name} cannot run {owner.name}: it {problem}")

    def _moved(self, owner: Owner) -> Owner:
        paths = {key: self._placed[value] for key, value in owner if isinstance(value, Path)}
        return owner.model_copy(update=paths)

    def _send_plugin(self, module: str, file: Path) -> Path:
        """Send a plugin file, with the modules beside it that it imports."""
        files = {Path(file.name): file}
        for name, helper in fingerprint(module).files.items():
            package = file.parent / name.partition(".")[0]
            if helper == package.with_suffix(".py") or helper.is_relative_to(package):
                files[helper.relative_to(file.parent)] = helper
        content = digest({str(name): file_digest(each) for name, each in files.items()})
        return self._send_folder(files, self._cache / "received" / content) / file.name

    def _send_path(self, path: Path) -> Path:
        """Send the file or folder that an option names."""
        name = Path(path.resolve().name)
        files = {name / file.relative_to(path): file for file in files_under(path)}
        folder = self._cache / "received" / digest(str(name), path_digest(path))
        return self._send_folder(files, folder) / name

    def _send_model(self, step: Training) -> None:
        if not self._ask("has", self.store.model_file(step.key)):
            self._send(self._home.model_file(step.key), self.store.model_file(step.key))

    def _send_folder(self, files: Mapping[Path, Path], target: Path) -> Path:
        if not self._ask("has", target):
            draft = self.store.folder / target.name
            for name, file in files.items():
                self._send(file, draft / name)
            self._ask("publish", draft, target)
        return target

    def _send(self, source: Path, target: Path) -> None:
        with source.open("rb") as file:
            self._ask("append", target, file.read(_BLOCK))  # an empty file is made too
            while block := file.read(_BLOCK):
                self._ask("append", target, block)


@dataclass
class _RemoteChild:
    ask: Callable[..., Any]

    def send(self, call: bytes) -> None:
        self.ask("send", call)

    def wait(self) -> Status:
        status: Status = self.ask("wait")
        return status

    def stop(self) -> None:
        self.ask("stop")
