"""The steps of a run, and the cells that they make up. Each is a plain value that can be sent."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from wordbench.contracts import Dataset, Task, Trainer
from wordbench.engine.digests import digest
from wordbench.engine.resolve import label, params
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


def merged(cells: Iterable[Cell]) -> list[Cell]:
    """Make one cell of those that train one model, with the tasks of them all."""
    found: dict[str, Cell] = {}
    for cell in cells:
        step = cell.training
        first = found.setdefault(step.key + (step.data.label if step.data else ""), Cell(step, {}))
        for key, evaluation in cell.evaluations.items():
            first.evaluations.setdefault(key, evaluation)
    return list(found.values())


def task_labels(task: Task) -> Row:
    return {"task": task.name, "task_params": params(task), "task_label": label(task)}


def data_labels(data: Preparation | None) -> Row:
    if data is None:
        return {"data": "", "data_digest": "", "held_out": False}
    return {"data": data.label, "data_digest": data.identity, "held_out": data.held_out}
