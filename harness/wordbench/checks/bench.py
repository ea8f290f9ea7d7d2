"""What the checks of one plugin share: samples, trained models and a second process."""

import functools
import sys
import tempfile
import traceback
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from unittest import SkipTest

from pydantic import ValidationError

from wordbench.checks import samples
from wordbench.contracts import Component, Context, Data, Dataset, Input, Scores, Task, Trainer
from wordbench.downloads import Download
from wordbench.engine.digests import data_digest
from wordbench.engine.processes import Launch, Process
from wordbench.engine.registry import Plugin, Registry
from wordbench.engine.resolve import Resolver
from wordbench.engine.steps import outcome_of
from wordbench.engine.workers import StepFailed, Worker
from wordbench.errors import InputError, describe
from wordbench.models import Model

Owner = TypeVar("Owner", bound=Component)
Made = TypeVar("Made")

_TIMEOUT = 300
_NO_PLUGINS = {"wordbench", "numpy", "pydantic", *sys.stdlib_module_names}


class CheckFailed(AssertionError):
    """The message says what is wrong, and how to mend it."""


def require(condition: object, advice: str) -> None:
    if not condition:
        raise CheckFailed(advice)


@contextmanager
def blaming(what: str, advice: str = "") -> Iterator[None]:
    """Turn an error in a plugin's code into a failed check that names the line."""
    try:
        yield
    except (CheckFailed, SkipTest):
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError | ValidationError) and " is not installed. " in str(error):
            raise SkipTest(str(error)) from None
        failure = f"{what} failed{_place(error)}: {_reason(error)}\n{advice}"
        raise CheckFailed(failure.strip()) from error


def _place(error: BaseException) -> str:
    for frame, line in traceback.walk_tb(error.__traceback__):
        file, module = frame.f_code.co_filename, frame.f_globals.get("__name__", "")
        if module.partition(".")[0] not in _NO_PLUGINS and not file.startswith("<"):
            return f" ({Path(file).name}, line {line})"
    return ""


def _reason(error: BaseException) -> str:
    """pydantic's first line only counts its errors."""
    if not isinstance(error, ValidationError):
        return describe(error)
    problem = error.errors()[0]
    if problem["type"] == "frozen_instance":
        return f"it sets self.{problem['loc'][0]}, and is frozen. Use a local variable."
    return ": ".join([*map(str, problem["loc"]), problem["msg"]])


@dataclass(frozen=True)
class Trial:
    """A trainer with all that it needs. It can be sent to another process."""

    trainer: Trainer
    data: Data | None
    inputs: dict[str, Any]
    folder: Path

    def fit(self, seed: int = 0) -> Model:
        context = new_context(self.folder, seed)
        context.inputs = self.inputs
        self.trainer.warm_up(self.data, context)
        return self.trainer.fit(self.data, context)


def new_context(folder: Path, seed: int = 0) -> Context:
    return Context(seed, 1, Path(tempfile.mkdtemp(dir=folder)), folder)


class Bench:
    def __init__(self, registry: Registry, plugins: Sequence[Plugin]) -> None:
        self.registry = registry
        self._plugins = [*plugins, *(p for p in registry.plugins if p.origin == "wordbench")]
        self._temporary = tempfile.TemporaryDirectory(prefix="wordbench-check-")
        self._worker = Worker(functools.partial(Process, Launch(1, registry.files)), _TIMEOUT)
        self._made: dict[tuple[str, type], Any] = {}
        weakref.finalize(self, self._worker.stop)

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._temporary.name))

    def entries(self, role: str) -> list[Any]:
        """List the plugin's entries, and then the built-ins."""
        names = dict.fromkeys(name for p in self._plugins for its, name in p.offers if its == role)
        return [self.registry.entries[role][name] for name in names]

    def example(self, owner: type[Owner]) -> Owner:
        with blaming("example"):
            try:
                example = self._once("example", owner, lambda: owner.example(self.folder()))
            except ValidationError as error:
                if (first := error.errors()[0])["type"] != "missing":
                    raise
                if issubclass(owner, Task) and first["loc"] == ("data",):
                    return owner.model_validate({"data": "the sample"})
                raise SkipTest(
                    f"define the class method example, to set {first['loc'][0]}"
                ) from None
        require(isinstance(example, owner), f"example should return a {owner.__name__}.")
        return example

    def data(self, kind: type[Data] | None) -> Any:
        """Return a sample: ours for a built-in kind, else a data set that needs no download."""
        if kind is None:
            return None
        if kind in samples.DATA:
            return self._once("data", kind, lambda: samples.DATA[kind](self.folder()))
        for dataset in self.entries("dataset"):
            if issubclass(dataset.gives, kind):
                try:
                    return self._once("data", kind, functools.partial(self.prepare, dataset))
                except SkipTest:
                    continue
        raise SkipTest(f"register a data set that gives {kind.__name__} without a download")

    def prepare(self, owner: type[Dataset], folder: Path | None = None) -> Data:
        dataset, folder = self.example(owner), folder or self.folder()
        if any(isinstance(source, Download) for source in dataset.sources):
            raise SkipTest("it needs a download")
        with blaming("Finding its sources", "Each is a Download, or the Path of a file."):
            data_digest(dataset)
        with blaming("Preparing it", f"Define read, and return a {dataset.gives.__name__}."):
            dataset.warm_up()
            dataset.prepare(folder)
            return dataset.gives.open(folder)

    def trial(self, owner: type[Trainer]) -> Trial:
        trainer, whole = self.example(owner), self.data(owner.takes)
        data = whole and whole.for_training()
        with blaming("Its check of the sample", "Define example, with options for little data."):
            trainer.check(data)
            inputs = {name: self._input(each) for name, each in trainer.inputs().items()}
        return Trial(trainer, data, inputs, self.folder())

    def model(self, owner: type[Trainer]) -> Model:
        """Train once, and require only that a model of the promised kind comes out."""

        def fit() -> Model:
            trial, wanted = self.trial(owner), owner.makes.__name__
            with blaming("fit"):
                model = trial.fit()
            got = type(model).__name__
            require(
                isinstance(model, owner.makes),
                f"fit returned a {got}. Return a {wanted}, or change `makes`.",
            )
            return model

        return self._once("model", owner, fit)

    def score(self, task: Task, model: Model, what: str) -> Scores:
        """Score as a run would, on the sample."""
        data, context = self.data(task.takes), new_context(self.folder())
        with blaming(f"{task.name} on {what}"):
            task.check(data)
            scores = task.evaluate(model, data, context)
            outcome_of(task, scores, context)
        return scores

    def elsewhere(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function in another process, as a run does. Its last argument is for progress."""
        try:
            return self._worker.call(function, *arguments, progress=lambda share: None)
        except StepFailed as error:
            failure = CheckFailed(f"In another process: {error}")
            failure.add_note(error.log)
            raise failure from None

    def _input(self, wanted: Input) -> Any:
        resolver = Resolver(self.registry)
        if wanted.trainer:
            return self.model(type(resolver.components("trainer", [wanted.trainer])[0]))
        return self.data(wanted.kind or resolver.datasets(wanted.data, None)[0].gives)

    def _once(self, what: str, owner: type, make: Callable[[], Made]) -> Made:
        if (what, owner) not in self._made:
            self._made[what, owner] = make()
        made: Made = self._made[what, owner]
        return made
