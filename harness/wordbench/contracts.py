"""What a plugin subclasses: trainers, tasks and data sets, and the values that they exchange."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator

from wordbench.archive import fields_of, read_archive, write_archive
from wordbench.downloads import Download
from wordbench.files import files_under

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from wordbench.models import Model


def option(default: Any, description: str, **limits: Any) -> Any:
    """Declare an option, with pydantic's limits (`ge`, `gt`, `le`, `lt`). `...` is no default."""
    return Field(default, description=description, **limits)


class Component(BaseModel):
    """A named class whose fields are its options, and whose docstring describes it to users.

    The content of a file named in an option of type `Path` is part of the cache key.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, protected_namespaces=()
    )

    name: ClassVar[str]

    @classmethod
    def example(cls, folder: Path) -> Self:
        """Choose options that `plugin check` can run offline in a moment. Files go in `folder`."""
        return cls()


class Data:
    """A kind of data, such as a corpus or word pairs, as trainers and tasks receive it.

    A dataclass of arrays and JSON values needs no code to be saved and opened.
    """

    kind: ClassVar[str]

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open what `Dataset.prepare` wrote."""
        return cls(**read_archive(folder / "data.wb")[1])

    def save(self, folder: Path) -> None:
        write_archive(folder / "data.wb", type(self).__name__, fields_of(self))

    def for_training(self) -> Self:
        """Return the data without its test split."""
        return self


class Dataset(Component):
    """A source of data. It is prepared once for each content and choice of options."""

    gives: ClassVar[type[Data]]
    sources: ClassVar[Sequence[Download | Path]] = ()
    credit: ClassVar[str] = ""
    licence: ClassVar[str] = "none stated"
    synthetic: ClassVar[bool] = False

    def files(self) -> list[Path]:
        """Return the local copies of `sources`, fetching those that are missing."""
        return [each if isinstance(each, Path) else each.fetch() for each in self.sources]

    def warm_up(self) -> None:
        """Compile and import, outside `prepare_seconds`."""

    def read(self) -> Data:
        """Return data that fits in memory. For larger data, override `prepare` instead."""
        raise NotImplementedError

    def prepare(self, folder: Path) -> None:
        """Fill the empty `folder` with what `gives.open` reads."""
        self.read().save(folder)

    def with_test_split(self) -> Self:
        """Return the data set with documents held out, if it has no test split of its own."""
        return self


class UserFiles(Dataset):
    """A data set that reads a user's path. A bare path goes to the reader that fits its use."""

    path: Path = option(..., "A file. Text and analogies may also be a folder of files")
    encoding: str = option("utf-8-sig", "The encoding of the files")

    shown_as: ClassVar[str] = ""
    """What tables call the data, if not by its path."""
    looks_like: ClassVar[str] = ""
    """A few lines of such a file, for `show` and `plugin check`."""

    @classmethod
    def example(cls, folder: Path) -> Self:
        if not cls.looks_like:
            return super().example(folder)
        (folder / "example.txt").write_text(cls.looks_like, encoding="utf-8")
        return cls(path=folder / "example.txt")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError("should be an encoding that Python knows") from None
        return encoding

    @classmethod
    def preference(cls, path: Path) -> int:
        """Say how well this reader fits `path`. The highest is chosen, and 0 declines."""
        return 1

    def with_companions(self) -> Self:
        """Return the data set with the files beside `path` that it reads named in its options."""
        return self

    def files(self) -> list[Path]:
        return files_under(self.path)


@dataclass(frozen=True)
class Input:
    """Something else that a trainer needs: a data set, or the model that `trainer` makes of it."""

    data: str
    trainer: str | None = None
    kind: type[Data] | None = None
    """What a path is read as, when there is no trainer to tell."""


@dataclass
class Context:
    """What the harness gives to a running trainer or task."""

    seed: int
    threads: int
    scratch: Path
    """An empty folder, removed at the end. After a kill, the same step finds it as it was."""
    cache: Path
    """A folder that lasts, shared by every run."""
    device: str = "cpu"
    inputs: Mapping[str, Any] = field(default_factory=dict)
    on_progress: Callable[[float], object] = lambda share: None
    curves: dict[str, list[tuple[float, float, float]]] = field(default_factory=dict)
    started: float = field(default_factory=time.perf_counter)

    @property
    def seconds(self) -> float:
        """The time that the step has taken so far."""
        return time.perf_counter() - self.started

    def resume(self, seconds: float, curves: dict[str, Any]) -> None:
        """Count the time and keep the curves of the attempt that left a checkpoint."""
        self.started -= seconds
        self.curves = curves

    def progress(self, done: float, total: float) -> None:
        """Move the progress bar. Cheap enough to call often, from any thread."""
        self.on_progress(done / total)

    def log(self, curve: str, step: float, value: float) -> None:
        """Add a point to a curve. The time is recorded with it."""
        self.curves.setdefault(curve, []).append((float(step), float(value), self.seconds))


class Trainer(Component):
    """Makes a model from data."""

    takes: ClassVar[type[Data] | None]
    makes: ClassVar[type["Model"]]
    uses_device: ClassVar[bool] = False
    """Whether it, and its model in tasks, can run on the GPU that `context.device` may name."""

    def runs_on(self, asked: str) -> str:
        """Answer the user's `auto`, `cpu` or `cuda` with one of them, if the options decide it."""
        return asked if self.uses_device else "cpu"

    def inputs(self) -> Mapping[str, Input]:
        """Declare other data and models. They arrive in `context.inputs`, under the same names."""
        return {}

    def check(self, data: Any) -> None:
        """Raise `InputError` if the options do not suit `data`. It runs before any training."""

    def warm_up(self, data: Any, context: Context) -> None:
        """Compile, import or convert `data` to a library's format, outside `train_seconds`."""

    def fit(self, data: Any, context: Context) -> "Model":
        """Train. `data` has no test split."""
        raise NotImplementedError


@dataclass(frozen=True)
class Metric:
    """A figure that a task reports. A proportion has the unit "share" and lies in [0, 1]."""

    name: str
    better: Literal["higher", "lower"] | None = "higher"
    unit: str = ""
    headline: bool = True
    """Whether tables show it without being asked."""
    per_item: Callable[["NDArray[Any]"], "NDArray[Any]"] | None = None
    """For a metric that is not the mean of its items: see `wordbench.items`."""


@dataclass(frozen=True)
class Scores:
    """What a task found. A value of None is no score, and `reason` says why."""

    values: Mapping[str, float | None]
    sections: Mapping[str, Mapping[str, float | None]] = field(default_factory=dict)
    items: Mapping[str, "ArrayLike"] = field(default_factory=dict)
    """For paired tests: under a metric's name, each item's score, or NaN if it is not covered."""
    reason: str = ""
    basis: str = ""
    """Names anything of the model's that the scores depend on, such as its vocabulary.
    Scores of different bases are never compared."""


class Task(Component):
    """Scores any model of one kind.

    A task with an option named `data` gets that data set. Any other task that `takes` data gets
    what the model was trained on, with every split.
    """

    scores: ClassVar[type["Model"]]
    takes: ClassVar[type[Data] | None] = None
    metrics: ClassVar[Sequence[Metric]]
    needs_test_split: ClassVar[bool] = False
    version: ClassVar[int] = 1
    """Raise it when new scores can no longer be compared with old ones."""

    def check(self, data: Any) -> None:
        """Raise `InputError` if `data` does not suit the task. It runs before any training."""

    def evaluate(self, model: Any, data: Any, context: Context) -> Scores:
        raise NotImplementedError
