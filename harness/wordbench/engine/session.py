"""What the command line and the Python API both do, from arguments to results."""

import itertools
import os
import sys
import tempfile
import traceback
import uuid
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from wordbench.contracts import Data, Dataset
from wordbench.corpus.corpus import Corpus
from wordbench.corpus.datasets import TextFiles, TokenLists
from wordbench.corpus.encoder import DocumentEncoder
from wordbench.devices import available_cores, resolve_device
from wordbench.engine import steps
from wordbench.engine.cells import Evaluation, Settings, Training, data_labels, merged
from wordbench.engine.claims import planned_claims
from wordbench.engine.locks import in_use
from wordbench.engine.plan import Planner, fits
from wordbench.engine.progress import Display
from wordbench.engine.registry import Registry
from wordbench.engine.resolve import Resolver, label, validated
from wordbench.engine.runner import Runner, prepare_all, title
from wordbench.engine.store import Store
from wordbench.engine.suites import Suite, as_list, read_suite
from wordbench.errors import InputError, InputWarning, TrainingError, describe
from wordbench.executors.contract import Executor, Local
from wordbench.files import Location, cache_folder
from wordbench.model_files import load_model
from wordbench.models import Model
from wordbench.results import Outcome, Results


class Session:
    def __init__(self, plugins: Iterable[Location] = (), quiet: bool = False) -> None:
        self.registry = Registry(Path(file) for file in plugins)
        self.display = Display(quiet)

    def run(
        self,
        suite: Location | None,
        out: Location | None = None,
        debug: bool = False,
        data: Any = None,
        executor: Executor | None = None,
        **overrides: Any,
    ) -> Results:
        executor = executor or Local()
        if debug and executor != Local():
            raise InputError("debug runs all in this process, so it takes no jobs or executor.")
        base = Suite() if suite is None else read_suite(suite, self.registry)
        with _data_arguments(data) as given:
            whole = base.overridden(data=given, **overrides)
            groups = Planner(self.registry, whole.bases).groups(whole, executor)
            cells = merged(cell for group in groups for cell in group)
            claims = planned_claims(whole, groups)
            store = Store.open(out, create=True)
            runner = Runner(
                store, self.display, self.registry.files, whole.timeout, debug, executor
            )
            return runner.run(cells, whole.record() | ({"claims": claims} if claims else {}))

    def executor(self, given: Any = None, **options: Any) -> Executor:
        """Resolve an executor's spec, and set those of `options` that are not None."""
        options = {key: value for key, value in options.items() if value is not None}
        given = given or ("dask" if "scheduler" in options else Local)
        first, *others = Resolver(self.registry).components("executor", [given])
        if others:
            raise InputError(f"A run has one executor, and {given} is {len(others) + 1}.")
        chosen = {key: value for key, value in first if key in first.model_fields_set} | options
        executor: Executor = validated(type(first), chosen, first.name)
        return executor

    def train(
        self, trainer: Any, data: Any, seed: int, output: Path | None = None, **settings: Any
    ) -> tuple[Model, Outcome]:
        """Train one model in this process, on all of the data."""
        with _data_arguments(data) as given, redirect_stdout(sys.stderr):
            suite = Suite().overridden(trainers=[trainer], data=given, seeds=[seed], **settings)
            cells = Planner(self.registry).cells(suite)
            if len(cells) > 1:
                raise InputError(f"train makes one model, and this is {len(cells)}: use run.")
            step = cells[0].training
            if output:
                _protect_inputs(step, output)
            prepare_all(step.preparations(), self.display)
            steps.check([step])
            store = Store.open(None, create=True)
            runner = Runner(store, self.display, self.registry.files)
            for name, needed in step.inputs.items():
                if isinstance(needed, Training) and (failure := runner.train(needed)):
                    raise TrainingError(f"The input {name} failed: {failure.reason}")
            with self.display.step(f"train {title(step)}") as progress:
                return steps.fit(step, store, progress)

    def evaluate(
        self,
        models: Sequence[Model | Location],
        tasks: Any,
        data: Any,
        threads: int | None,
        device: str,
    ) -> Results:
        """Score models in this process, one at a time. Nothing is stored."""
        planner = Planner(self.registry)
        wanted = planner.tasks(as_list(tasks))
        if not wanted:
            raise InputError("There is nothing to score: name a task with -e.")
        settings = Settings(0, threads or available_cores(), resolve_device(device))
        items: dict[str, steps.Items] = {}
        results = Results([], {}, lambda key: items.get(key, {}))
        with _data_arguments(data) as given, redirect_stdout(sys.stderr):
            kind = next((t.takes for t in wanted if t.takes and not hasattr(t, "data")), None)
            if kind and len(given) != 1:
                raise InputError(f"A task here scores a model on {kind.kind}: give one with -d.")
            if given and not kind:
                unused = "no task here uses -d. Give a task its own: 'similarity[data=FILE]'."
                warnings.warn(unused, InputWarning, stacklevel=3)
            dataset = planner.one_dataset(given[0], kind, "eval") if kind else None
            shared = planner.preparation(dataset) if dataset else None
            for number, each in enumerate(models, 1):
                name = f"model {number}" if isinstance(each, Model) else os.fspath(each)
                key = uuid.uuid4().hex
                planned = [planner.evaluation(task, shared).of(key) for task in wanted]
                prepare_all((step.data for step in planned if step.data), self.display)
                steps.check(planned)
                model = each if isinstance(each, Model) else load_model(each, Model)
                labels = {"trainer": name, "params": {}, "variant": name, "model": model.kind}
                labels |= {**data_labels(shared), **vars(settings), "recipe": key}
                fitting = [step for step in planned if fits(step.task, type(model), dataset)]
                if not fitting:
                    raise InputError(f"{name} holds {model.kind}, which no task here scores.")
                for step in fitting:
                    outcome, items[step.key] = self._score(step, model, name, settings)
                    results.outcomes[step.key] = outcome
                    results.rows.extend(outcome.rows(labels | step.labels()))
        for task in wanted:
            if not any(row["task"] == task.name for row in results.rows):
                raise InputError(
                    f"{task.name} scores {task.scores.kind}, and no model here is that."
                )
        return results

    def open_data(self, data: Any, kind: type[Data] | None) -> Data:
        planner = Planner(self.registry)
        with _data_arguments(data) as given:
            if len(given) != 1:
                raise InputError("open_data takes one data set.")
            step = planner.preparation(planner.one_dataset(given[0], kind, "open_data"))
            prepare_all([step], self.display)
        return steps.open_data(step)

    def encode(
        self, model: DocumentEncoder, data: str, threads: int | None
    ) -> Iterator[tuple[list[float], str]]:
        """Stream each document's row and name: its file in a folder, or else its number.

        Text is cut as the model's own was.
        """
        planner = Planner(self.registry)
        dataset = planner.one_dataset(data, Corpus, "inference")
        unset = type(dataset).model_fields.keys() - dataset.model_fields_set
        options = {key: value for key, value in model.text_options.items() if key in unset}
        step = planner.preparation(dataset.model_copy(update=options))
        prepare_all([step], self.display)
        corpus = Corpus.open(steps.prepared_folder(step))
        blocks = model.encode_corpus(corpus, threads or available_cores())
        names: Iterator[str] = map(str, itertools.count(1))
        if isinstance(dataset, TextFiles) and dataset.path.is_dir():
            names = dataset.document_names()
        return zip((row for rows in blocks for row in rows.tolist()), names, strict=False)

    def _score(
        self, step: Evaluation, model: Model, name: str, settings: Settings
    ) -> tuple[Outcome, steps.Items]:
        try:
            with self.display.step(f"{label(step.task)} of {name}") as progress:
                return steps.score(step, model, settings, progress)
        except Exception as error:
            return Outcome(failed=True, reason=describe(error), log=traceback.format_exc()), {}


def _protect_inputs(step: Training, output: Path) -> None:
    for component in (step.trainer, *(each.dataset for each in step.preparations())):
        for _, value in component:
            if isinstance(value, Path) and output.resolve().is_relative_to(value.resolve()):
                raise InputError(f"Saving to {output} would change the input {value}.")


@contextmanager
def _data_arguments(data: Any) -> Iterator[list[Any]]:
    """List the data sets that an argument names, and keep pruning away while they are in use.

    Token lists are first written to a file.
    """
    named = (str, os.PathLike, Dataset, type)
    listed = as_list(data)
    with in_use(cache_folder()):
        if all(isinstance(each, named) for each in listed):
            yield listed
            return
        with tempfile.TemporaryDirectory(prefix=".tokens-", dir=cache_folder()) as folder:
            yield [TokenLists.spool(data, Path(folder) / "tokens")]
