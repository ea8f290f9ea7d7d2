"""Expand a suite into steps, each keyed by all that can change its result."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wordbench.contracts import Data, Dataset, Input, Task, Trainer, UserFiles
from wordbench.devices import available_cores, resolve_device
from wordbench.engine.cells import (
    Cell,
    Evaluation,
    Preparation,
    Settings,
    Training,
    merged,
    task_labels,
)
from wordbench.engine.digests import code_of, data_digest, digest, options_digest
from wordbench.engine.registry import Registry
from wordbench.engine.resolve import Resolver, check_size, label
from wordbench.engine.suites import LISTS, Group, Suite
from wordbench.errors import InputError
from wordbench.executors.contract import Executor, Local
from wordbench.models import Model
from wordbench.resources import Resources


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

    def cells(self, suite: Suite) -> list[Cell]:
        return merged(cell for group in self.groups(suite) for cell in group)

    def groups(self, suite: Suite, executor: Executor | None = None) -> list[list[Cell]]:
        """Return the cells of each of `suite.complete_groups()`. One model may be in several."""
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

        def cell(group: Group, seed: int, pairing: _Pairing) -> Cell:
            trainer, data, tasks = pairing
            device = device_for(trainer.runs_on(suite.device))
            step = self.training(trainer, data, Settings(seed, group.threads or threads, device))
            evaluations: dict[str, Evaluation] = {}
            for each in (task.of(step.key) for task in tasks):
                evaluations.setdefault(each.key, each)
            return Cell(step, evaluations)

        return [  # seeds are outermost, so that rivals take turns on the machine
            [cell(group, seed, pairing) for seed in _seeds(group) for pairing in pairings]
            for group, pairings in groups
        ]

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
        return Evaluation(task, data, identity, recipe, task_labels(task))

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
