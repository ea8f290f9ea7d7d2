import os

import pytest

TOYS = ("run", "--plugin", "toy.py", "-d", "corpus.txt", "--out", "runs", "-e", "value")

pytestmark = pytest.mark.usefixtures("project")
two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two cores")


def values(rows):
    return [row["value"] for row in rows if row["task"] == "value"]


@two_cores
def test_cells_run_side_by_side_on_separate_cores(cli, tmp_path):
    rows = cli.rows(*TOYS, "-t", "toy[how=meet]", "--seeds", 2, "--jobs", 2, "--timeout", 30)
    first, second = (set(file.read_text().split()) for file in tmp_path.glob("cores-*"))
    assert values(rows) == [20, 21]
    assert not first & second
    assert len(first) == len(second) == rows[0]["threads"] == len(os.sched_getaffinity(0)) // 2


def test_cells_that_need_every_core_take_turns(cli):
    cores = len(os.sched_getaffinity(0))
    sweep = ("-t", "toy[how=meet]", "--seeds", 2, "--timeout", 1.5)
    rows = cli.rows(*TOYS, *sweep, "--jobs", 2, "--threads", cores, status=1)
    assert values(rows) == [None, 21]  # the first waited alone, and the second found its note


@two_cores
def test_cells_that_outgrow_the_budget_together_take_turns(cli, tmp_path):
    done = cli(*TOYS, "-t", "toy[how=hoard]", "--seeds", 3, "--jobs", 2, "--memory", "400MB")
    assert done.stderr.count("put off until there is memory") == 1
    assert len((tmp_path / "trained").read_text().splitlines()) == 4
    assert values(cli.rows("report", "runs")) == [20, 21, 22]


def test_a_cell_that_outgrows_the_budget_alone_fails(cli):
    rows = cli.rows(*TOYS, "-t", "toy[how=[hoard,well]]", "--memory", "0.15GB", status=1)
    assert values(rows) == [None, 20]
    assert "out of memory" in rows[0]["reason"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--memory 4000", "a size such as"),
        ("--executor dusk", "Did you mean 'dask'"),
        ("--executor local --scheduler tcp://127.0.0.1:1", "no option 'scheduler'"),
        ("--jobs 2 --debug", "takes no jobs"),
    ],
)
def test_wrong_settings_are_refused(cli, arguments, message):
    assert message in cli(*TOYS, "-t", "toy", *arguments.split(), status=2).stderr
