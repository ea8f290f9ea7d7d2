"""The Python API. Wherever a spec is taken, a plugin's class or instance works too."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from wordbench.contracts import Data
from wordbench.engine.session import Session
from wordbench.engine.stored import stored_results
from wordbench.engine.suites import as_list
from wordbench.files import Location
from wordbench.model_files import load_model
from wordbench.models import Model

if TYPE_CHECKING:
    import pandas as pd


def run(
    suite: Location | None = None,
    *,
    trainers: Any = None,
    data: Any = None,
    tasks: Any = None,
    seeds: int | Sequence[int] | None = None,
    threads: int | None = None,
    device: str | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    memory: str | None = None,
    executor: Any = None,
    scheduler: str | None = None,
    out: Location | None = None,
    plugins: Iterable[Location] = (),
    debug: bool = False,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Run a suite, or trainers x data x tasks x seeds, and return a row per cell and metric.

    Arguments replace what the suite says. Finished cells are read from the store `out`.
    """
    chosen = {"trainers": trainers, "tasks": tasks, "seeds": seeds, "threads": threads}
    chosen |= {"device": device, "timeout": timeout}
    session = Session(plugins, quiet)
    where = session.executor(executor, jobs=jobs, memory=memory, scheduler=scheduler)
    return session.run(suite, out, debug, data, where, **chosen).frame()


def train(
    trainer: Any,
    data: Any = None,
    *,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    plugins: Iterable[Location] = (),
    quiet: bool = False,
) -> Any:
    """Train one model on a data set, a path or an iterable of token lists, and return it."""
    return Session(plugins, quiet).train(trainer, data, seed, threads=threads, device=device)[0]


def evaluate(
    models: Model | Location | Sequence[Model | Location],
    tasks: Any,
    data: Any = None,
    *,
    threads: int | None = None,
    device: str = "auto",
    plugins: Iterable[Location] = (),
    quiet: bool = True,
) -> "pd.DataFrame":
    """Score models or model files. `data` is for tasks that have no data set of their own."""
    return Session(plugins, quiet).evaluate(as_list(models), tasks, data, threads, device).frame()


def load(path: Location, *, plugins: Iterable[Location] = ()) -> Any:
    """Open a model file: wordbench's own, word2vec text or binary, or GloVe text."""
    Session(plugins)  # imports the classes that a file may name
    return load_model(path, Model)


def open_data(
    data: Any, kind: type[Data] | None = None, *, plugins: Iterable[Location] = ()
) -> Any:
    """Return a data set as trainers and tasks receive it, fetching and preparing it if need be.

    `kind`, such as `wordbench.Graph`, says what a path holds. By default that is text.
    """
    return Session(plugins, quiet=True).open_data(data, kind)


def report(
    results: "pd.DataFrame | Location | None" = None,
    format: str = "table",
    *,
    metrics: Sequence[str] = (),
    baseline: str | None = None,
    plugins: Iterable[Location] = (),
) -> str:
    """Render a frame of rows, a store or a JSON file of rows."""
    writer = Session(plugins).registry.find("format", format)(as_list(metrics), baseline)
    return str(writer.render(stored_results(results, writer.brief)))
