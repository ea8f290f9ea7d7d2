"""What the harness itself costs. Commands are timed as a user meets them, process and all."""

import itertools
import subprocess
import sys
import time

import pytest

PLANNING = """
from wordbench.engine.plan import Planner
from wordbench.engine.registry import Registry
from wordbench.engine.suites import Suite

sizes = list(range(1, 101))
tasks = ["analogy", "similarity[data=[wordsim353,simlex999]]"]
suite = Suite(trainers=f"skipgram[dim={sizes},window={sizes}]", data="wiki-sample", tasks=tasks)
assert len([cell.labels() for cell in Planner(Registry()).cells(suite)]) == 10_000
"""


@pytest.mark.parametrize("command", ["--help", "list"])
def test_start(benchmark, cli, command):
    benchmark.pedantic(cli, [command], rounds=10, warmup_rounds=1)


def test_cached_suite(benchmark, cli):
    benchmark.pedantic(cli, ["run", "quick", "--jobs", 2], rounds=10, warmup_rounds=1)


def test_planning_10000_cells(benchmark):
    benchmark.pedantic(subprocess.check_call, [[sys.executable, "-P", "-c", PLANNING]], rounds=5)


@pytest.mark.parametrize("executor", ["local", "dask"])
def test_overhead_of_a_cell(benchmark, cli, tmp_path, themed_text, executor):
    """All of a run but `fit`, over its cells. Both the trainer and the task start numba."""
    (tmp_path / "questions").write_text("a1 a2 b1 b2\n")
    sweep = ("-t", "skipgram[dim=8,epochs=1]", "-d", themed_text, "-e", "analogy[data=questions]")
    cli("run", *sweep)  # compiles
    stores, overheads, cells = itertools.count(), [], 10

    def run():
        started = time.perf_counter()
        where = ("--out", next(stores), "--executor", executor)
        rows = cli.rows("run", *sweep, "--seeds", cells, *where)
        fitting = sum(row["value"] for row in rows if row["metric"] == "train_seconds")
        overheads.append((time.perf_counter() - started - fitting) / cells)

    benchmark.pedantic(run, rounds=3)
    benchmark.extra_info["seconds_a_cell"] = sorted(overheads)[1]
    print(benchmark.name, benchmark.extra_info)
