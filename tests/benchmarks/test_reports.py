"""Reports of large stores. The target is 10,000 cells in 5 seconds."""

import itertools
import json

import numpy as np
import pytest

from wordbench.engine.store import OUTCOME_FILE, Store
from wordbench.resources import Resources
from wordbench.results import Outcome
from wordbench_tasks.analogy import Analogy
from wordbench_tasks.similarity import Similarity

CELLS = 10_000


def figures(task, random, sections=()):
    return [
        {"metric": ":".join(filter(None, [metric.name, section])), "section": section}
        | {
            "value": random.uniform(0.2, 0.8)
            if metric.unit in ("", "share")
            else random.uniform(5, 50)
        }
        | {"item_error": 0.01 if task is not Resources and metric.better else None}
        | {
            "unit": metric.unit,
            "better": metric.better,
            "headline": metric.headline and not section,
        }
        for section in (None, *sections)
        for metric in task.metrics
        if metric.name != "peak_gpu_mb"
    ]


def fill(folder, seeds, tasks):
    """Write a store of a sweep over three options, with random scores."""
    store, random, steps = Store.open(folder, create=True), np.random.default_rng(0), []
    settings = itertools.product(range(1, 21), range(1, 11), range(1, CELLS // 200 // seeds + 1))
    for (dim, window, negative), seed in itertools.product(settings, range(seeds)):
        variant = f"skipgram[dim={dim},window={window},negative={negative}]"
        params = {"dim": dim, "window": window, "negative": negative}
        params |= {f"option_{number}": 1 for number in range(12)}
        cell = {"trainer": "skipgram", "params": params, "variant": variant, "recipe": variant}
        cell |= {"model": "word vectors", "data": "text8", "data_digest": "d", "held_out": False}
        cell |= {"seed": seed, "threads": 1, "device": "cpu"}
        for task in (*tasks, Resources):
            key = f"{len(steps):032}"
            names = dict.fromkeys(("task", "task_label", "task_digest", "task_recipe"), task.name)
            steps.append(cell | names | {"task_params": {}, "key": key})
            sections = [f"section {n}" for n in range(16)] if task is Analogy else []
            curves = (
                {"loss": [[n, random.random(), n] for n in range(5)]} if task is Resources else {}
            )
            found = Outcome(
                figures(task, random, sections), curves=curves, provenance={"machine": "m"}
            )
            store.step_folder(key).mkdir(parents=True)
            (store.step_folder(key) / OUTCOME_FILE).write_text(json.dumps(vars(found)))
    store.record_run(steps, {})


@pytest.mark.parametrize(
    ("seeds", "task"),
    [(5, Similarity), (1, Similarity), (5, Analogy)],
    ids=lambda each: getattr(each, "name", each),
)
def test_html_of_ten_thousand_cells(benchmark, cli, seeds, task):
    fill(cli.folder / "runs", seeds, [task])
    benchmark.pedantic(cli, ("report", "runs", "-o", "report.html"), rounds=3, warmup_rounds=1)
    assert (cli.folder / "report.html").read_text().count("<tr><th style") == CELLS // seeds
