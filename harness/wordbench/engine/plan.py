"""Expand a suite into steps. A step is a plain value, keyed by all that can change its result."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from wordbench.contracts import Data, Dataset, Input, Task, Trainer, UserFiles
from wordbench.devices import available_cores, resolve_device
from wordbench.engine.digests import code_of, data_digest, digest, options_digest
from wordbench.engine.registry import Registry
from wordbench.engine.resolve import Resolver, check_size, label, params
from wordbench.engine.suites import LISTS, Group, Suite
from wordbench.errors import InputError
from wordbench.executors.contract import Executor, Local
from wordbench.models import Model
from wordbench.resources import Resources
from wordbench.results import Row

_RESOURCES = {"task": Resources.name, "task_params": {}, "task_label": Resources.name}


@dataclass(frozen=True)
class Preparation:
    dataset: Dataset
    label: str
    identity: str
    key: str
    held_out: bool
    """Whether documents were held out for a task, unasked."""


@dataclass(frozen=True)
class Settings:
    seed: int
    threads: int
    device: str = "cpu"


@dataclass(frozen=True)
class Training:
    trainer: Trainer
    data: Preparation | None
    inputs: dict[str, "Preparation | Training"]
    settings: Settings
    libraries: dict[str, str]
    recipe: str
    """The key without the seed. Only cells of one recipe are averaged."""
    key: str

    @property
    def owner(self) -> Trainer:
        return self.trainer

    def labels(self) -> Row:
        return {
            "trainer": self.trainer.name,
            "params": params(self.trainer),
            "variant": label(self.trainer),
            "model": self.trainer.makes.kind,
            **data_labels(self.data),
            **vars(self.settings),
            "recipe": self.recipe,
        }

    def lineage(self) -> Iterator["Training"]:
        """Yield this step, and those that make its inputs."""
        yield self
        for step in self.inputs.values():
            if isinstance(step, Training):
                yield from step.lineage()

    def preparations(self) -> Iterator[Preparation]:
        for training in self.lineage():
            needed = (training.data, *training.inputs.values())
            yield from (step for step in needed if isinstance(step, Preparation))


@dataclass(frozen=True)
class Evaluation:
    task: Task
    data: Preparation | None
    identity: str
    """The task's version, options and data. Only scores of one identity are compared."""
    recipe: str
    """The key without the model."""
    names: Row
    key: str = ""

    @property
    def owner(self) -> Task:
        return self.task

    def of(self, model_key: str) -> "Evaluation":
        key = digest(self.recipe, model_key)
        return Evaluation(self.task, self.data, self.identity, self.recipe, self.names, key)

    def labels(self) -> Row:
        digests = {"task_digest": self.identity, "task_recipe": self.recipe, "key": self.key}
        return self.names | digests


@dataclass(frozen=True)
class Cell:
    """One model and the tasks that it faces."""

    training: Training
    evaluations: dict[str, Evaluation]

    def owners(self) -> list[Trainer | Task]:
        """List every trainer and task whose code it runs."""
        trainers = [step.trainer for step in self.training.lineage()]
        return [*trainers, *(step.task for step in self.evaluations.values())]

    def steps(self) -> list[Training | Evaluation]:
        return [self.training, *self.evaluations.values()]

    def preparations(self) -> Iterator[Preparation]:
        yield from self.training.preparations()
        yield from (step.data for step in self.evaluations.values() if step.data)

    def labels(self) -> list[Row]:
        """Describe each step that gives rows."""
        resources = Evaluation(Resources(), None, "", "", _RESOURCES, self.training.key)
        model = self.training.labels()
        return [model | step.labels() for step in (*self.evaluations.values(), resources)]


def _names(task: Task) -> Row:
    return {"task": task.name, "task_params": params(task), "task_label": label(task)}


def data_labels(data: Preparation | None) -> Row:
    if data is None:
        return {"data": "", "data_digest": "", "held_out": False}
    return {"data": data.label, "data_digest": data.identity, "held_out": data.held_out}


def fits(task: Task, model: type[Model], data: Dataset | None) -> bool:
    if not issubclass(model, task.scores):
        return False
    if task.takes is None or hasattr(task, "data"):
        return True
    return data is not None and issubclass(data.gives, task.takes)


class _Pairing(NamedTuple):
    trainer: Trainer
    data: Preparation | None
    tasks: list[Evaluation]


class Planner:
    def __init__(self, registry: Registry, bases: Mapping[str, Path] | None = None) -> None:
        self._resolvers = {key: Resolver(registry, (bases or {}).get(key, Path())) for key in LISTS}
        self._code = functools.cache(code_of)
        self._datasets: Callable[..., list[Dataset]] = functools.cache(
            lambda given, kind, named_in: self._resolvers[named_in].datasets(given, kind)
        )
        self._preparations: dict[tuple[type, str], Preparation] = {}

    def cells(self, suite: Suite, executor: Executor | None = None) -> list[Cell]:
        executor = executor or Local()
        threads = max(available_cores() // (executor.jobs or 1), 1) if executor.is_local else 1
        device_for = resolve_device if executor.is_local else _device_elsewhere
        if suite.device == "cuda":
            device_for("cuda")  # refuses a GPU that is absent, whoever would use it
        groups = [(group, self._pairings(group)) for group in suite.complete_groups()]
        check_size(
            sum(len(_seeds(group)) * len(pairings) for group, pairings in groups),
            sum(len(_seeds(group)) * len(p.tasks) for group, pairings in groups for p in pairings),
        )
        cells: dict[str, Cell] = {}
        for group, pairings in groups:
            for seed in _seeds(group):  # outermost, so that rivals take turns on the machine
                for trainer, data, tasks in pairings:
                    device = device_for(trainer.runs_on(suite.device))
                    step = self.training(
                        trainer, data, Settings(seed, group.threads or threads, device)
                    )
                    cell = cells.setdefault(step.key + (data.label if data else ""), Cell(step, {}))
                    for task in tasks:
                        evaluation = task.of(step.key)
                        cell.evaluations.setdefault(evaluation.key, evaluation)
        return list(cells.values())

    def preparation(self, dataset: Dataset, hold_out: bool = False) -> Preparation:
        used = dataset.with_test_split() if hold_out else dataset
        held_out = used != dataset
        used = used.with_companions() if isinstance(used, UserFiles) else used
        described = (type(used), used.model_dump_json() + label(dataset))
        if described not in self._preparations:
            identity = data_digest(used)
            key = digest(identity, self._code(type(used)).digest)
            self._preparations[described] = Preparation(
                used, label(dataset), identity, key, held_out
            )
        return self._preparations[described]

    def training(self, trainer: Trainer, data: Preparation | None, settings: Settings) -> Training:
        inputs = {name: self._input(each, settings) for name, each in trainer.inputs().items()}
        code = self._code(type(trainer))
        before = {name: step.key for name, step in inputs.items()}, data and data.key
        machine = settings.threads, settings.device
        recipe = digest(options_digest(trainer), code.digest, before, machine)
        key = digest(recipe, settings.seed)
        return Training(trainer, data, inputs, settings, code.libraries, recipe, key)

    def evaluation(self, task: Task, trained_on: Preparation | None) -> Evaluation:
        """Plan a task for any model of this data. `Evaluation.of` names the model."""
        data = trained_on if task.takes else None
        if own := getattr(task, "data", None):
            data = self.preparation(self.one_dataset(own, task.takes, task.name, "tasks"))
        identity = digest(options_digest(task), task.version, data and data.identity)
        recipe = digest(identity, self._code(type(task)).digest, data and data.key)
        return Evaluation(task, data, identity, recipe, _names(task))

    def tasks(self, given: Sequence[Any]) -> list[Task]:
        tasks = self._resolvers["tasks"].components("task", given)
        return [task for task in tasks if not isinstance(task, Resources)]

    def one_dataset(
        self, given: Any, kind: type[Data] | None, user: str, named_in: str = "data"
    ) -> Dataset:
        found = self._datasets(given, kind, named_in)
        if len(found) > 1:
            raise InputError(f"{user} takes one data set, and {given} is {len(found)}.")
        if not found or not issubclass(found[0].gives, kind or Data):
            raise InputError(f"{user} needs {kind and kind.kind}, and {given} is not that.")
        return found[0]

    def _input(self, wanted: Input, settings: Settings) -> Preparation | Training:
        if wanted.trainer is None:
            return self.preparation(
                self.one_dataset(wanted.data, wanted.kind, "an input", "trainers")
            )
        (trainer,) = self._resolvers["trainers"].components("trainer", [wanted.trainer])
        data = self.preparation(
            self.one_dataset(wanted.data, trainer.takes, trainer.name, "trainers")
        )
        # An input is a fixed resource: every seed of its user shares it.
        return self.training(trainer, data, Settings(0, settings.threads))

    def _pairings(self, group: Group) -> list[_Pairing]:
        """Match trainers with data and tasks, and refuse whatever would be left unused."""
        trainers = self._resolvers["trainers"].components("trainer", group.trainers)
        tasks = self.tasks(group.tasks)
        if not trainers:
            raise InputError("There is nothing to run: name a suite, or a trainer with -t.")
        offered = {
            kind: self._data_of_kind(group.data, kind) for kind in {t.takes for t in trainers}
        }
        check_size(len(_seeds(group)) * sum(len(offered[trainer.takes]) for trainer in trainers))
        for trainer in trainers:
            if trainer.takes and not offered[trainer.takes]:
                raise InputError(
                    f"{trainer.name} trains on {trainer.takes.kind}: give some with -d."
                )
        for given in group.data:
            if not any(self._data_of_kind([given], kind) for kind in offered if kind):
                raise InputError(f"No trainer here takes the kind of data that {given} is.")
        faced = self._faced({type(each): offered[each.takes] for each in trainers}, tasks)
        return [_Pairing(each, *planned) for each in trainers for planned in faced[type(each)]]

    def _faced(
        self, offered: Mapping[type[Trainer], list[Dataset | None]], tasks: list[Task]
    ) -> dict[type[Trainer], list[tuple[Preparation | None, list[Evaluation]]]]:
        """Plan each class of trainer's data and tasks once, whatever its options."""
        check_size(0, sum(map(len, offered.values())) * len(tasks))
        matches = [
            (trainer, dataset, [task for task in tasks if fits(task, trainer.makes, dataset)])
            for trainer, datasets in offered.items()
            for dataset in datasets
        ]
        used = {id(task) for _, _, fitting in matches for task in fitting}
        if unused := next((task for task in tasks if id(task) not in used), None):
            raise InputError(
                f"{unused.name} scores {unused.scores.kind}, and no trainer here makes that "
                "from data that the task can use."
            )
        held_out = {id(data) for _, data, fitting in matches for t in fitting if t.needs_test_split}
        faced: dict[type[Trainer], list[tuple[Preparation | None, list[Evaluation]]]] = {}
        for trainer, dataset, fitting in matches:
            data = self.preparation(dataset, id(dataset) in held_out) if dataset else None
            faced.setdefault(trainer, []).append(
                (data, [self.evaluation(t, data) for t in fitting])
            )
        return faced

    def _data_of_kind(self, given: Sequence[Any], kind: type[Data] | None) -> list[Dataset | None]:
        if kind is None:
            return [None]
        found = [dataset for each in given for dataset in self._datasets(each, kind, "data")]
        return [dataset for dataset in found if issubclass(dataset.gives, kind)]


def _device_elsewhere(wanted: str) -> str:
    """This machine says nothing of a cluster's GPUs, so one is used only when asked for."""
    return "cpu" if wanted == "auto" else wanted


def _seeds(group: Group) -> Sequence[int]:
    return group.seeds if isinstance(group.seeds, list) else range(group.seeds or 1)
