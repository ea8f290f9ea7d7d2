import json
import os
import resource
import signal
import subprocess

import pytest

import wordbench

TOYS = ("--plugin", "toy.py", "-d", "corpus.txt", "--out", "runs")

COMPILED = """
import numpy as np
import wordbench as wb
from wordbench.kernels import kernel

@kernel
def total(values):
    found = 0.0
    for value in values:
        found += value
    return found

class Compiled(wb.Trainer):
    name, takes, makes = "compiled", wb.WordPairs, wb.WordVectors

    def fit(self, data, context):
        return wb.WordVectors(["total"], [[total(np.array(data.ratings))]])
"""

pytestmark = pytest.mark.usefixtures("project")


def values(rows, metric="value"):
    return [row["value"] for row in rows if row["metric"] == metric]


def calls(folder, name):
    return len((folder / name).read_text().splitlines())


def test_failures_are_rows_and_their_neighbours_finish(cli):
    sweep = "toy[how=[raise,segfault,exit,oom,killed,hang,early-raise,print,early-print]]"
    rows = cli.rows("run", *TOYS, "-t", sweep, "-e", "value", "--timeout", 3, status=1)
    failed = {r["params"]["how"]: r for r in rows if r["task"] == "resources" and not r["metric"]}
    assert failed["raise"]["reason"] == "RuntimeError: it went wrong"
    assert "toy.py" in failed["raise"]["log"]
    assert failed["early-raise"]["reason"] == failed["raise"]["reason"]
    assert "lack of memory" in failed["killed"]["reason"]
    assert "SIGSEGV" in failed["segfault"]["reason"]
    assert "status 3" in failed["exit"]["reason"]
    assert "out of memory" in failed["oom"]["reason"]
    assert failed["hang"]["reason"] == "timed out after 3 s"
    assert [row["status"] for row in rows if row["task"] == "value"] == ["failed"] * 7 + ["ok"] * 2
    assert cli.rows("report", "runs") == rows


def test_a_crashing_task_spares_the_next_and_is_tried_again(cli, tmp_path):
    for _ in range(2):
        rows = cli.rows("run", *TOYS, "-t", "toy", "-e", "value[how=[segfault,well]]", status=1)
        assert [row["value"] for row in rows if row["task"] == "value"] == [None, 20]
    assert (calls(tmp_path, "trained"), calls(tmp_path, "evaluated")) == (1, 3)


def test_only_what_changed_runs_again(cli, tmp_path):
    (tmp_path / "toy_helper.py").write_text("A = 1")
    with (tmp_path / "toy.py").open("a") as plugin:
        plugin.write("def unused():\n    import toy_helper\n")

    def run(*more):
        rows = cli.rows("run", *TOYS, "-t", "toy", "-e", "value", *more)
        return values(rows), calls(tmp_path, "trained"), calls(tmp_path, "evaluated")

    assert run() == run() == ([20], 1, 1)
    assert run("-e", "value[how=print]") == ([20, 20], 1, 2)
    assert run("--seeds", 2) == ([20, 21], 2, 3)
    (tmp_path / "toy_helper.py").write_text("A = 2")
    assert run() == ([20], 3, 4)
    (tmp_path / "corpus.txt").write_text("a\nb\n" * 20)
    assert run() == ([40], 4, 5)
    assert values(cli.rows("report", "runs")) == [40]


def test_a_plugin_edited_during_a_run_fills_no_old_key(cli, tmp_path):
    plugin = tmp_path / "toy.py"
    edit = "    if how == 'edit':\n        Path('toy.py').open('a').write('#')\n"
    plugin.write_text(
        plugin.read_text().replace('    if how == "raise"', edit + '    if how == "raise"')
    )
    rows = cli.rows("run", *TOYS, "-t", "toy[how=[edit,well]]", status=1)
    assert (rows[0]["status"], rows[-1]["status"]) == ("ok", "failed")
    assert "toy.py was edited during the run" in rows[-1]["reason"]


def test_documents_are_held_out_only_for_a_task_that_needs_them(cli):
    assert values(cli.rows("run", *TOYS, "-t", "toy", "-e", "value", "-e", "held-out")) == [18, 2]
    assert values(cli.rows("run", *TOYS, "-t", "toy", "-e", "value")) == [20]
    assert values(cli.rows("report", "runs")) == [18, 2, 20]


def test_a_report_never_mixes_old_and_new_task_code(cli, tmp_path):
    for score, seeds in [(1, 2), (100, 1)]:
        (tmp_path / "task.py").write_text(
            "import wordbench as wb\n"
            "class Fixed(wb.Task):\n"
            "    name, scores, metrics = 'fixed', wb.Model, (wb.Metric('value'),)\n"
            f"    def evaluate(self, *given): return wb.Scores(dict(value={score}))\n"
            "@wb.hookimpl\ndef register_tasks(register): register(Fixed)\n"
        )
        cli("run", *TOYS, "--plugin", "task.py", "-t", "toy", "-e", "fixed", "--seeds", seeds)
    assert values(cli.rows("report", "runs")) == [100]


def test_another_model_as_an_input(cli, tmp_path):
    rows = cli.rows("run", *TOYS, "-t", "stacked", "-e", "value", "--seeds", 2)
    assert (values(rows), calls(tmp_path, "trained")) == ([2000, 2000], 1)


def test_peak_memory_is_the_trainers_own_with_its_children(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ballast = b"x" * (400 << 20)
    frame = wordbench.run(
        trainers="toy[how=[well,allocate,child,brief-child]]",
        data="corpus.txt",
        plugins=["toy.py"],
        out="runs",
    )
    del ballast
    idle, allocating, parent, brief = frame.query("metric == 'train_rss_mb'").value
    assert idle < 5
    assert 195 < allocating < 215
    assert 195 < parent < 300
    assert 115 < brief < 190
    assert frame.query("metric == 'peak_rss_mb'").value.iloc[0] < 150


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_run_leaves_no_process_and_resumes(cli, tmp_path, wait_for, is_gone, how):
    arguments = ("run", *TOYS, "-t", "toy[how=[well,hang]]", "-e", "value")
    with subprocess.Popen(
        cli.command(*arguments),
        cwd=tmp_path,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_for(lambda: (tmp_path / "hanging").exists() and (tmp_path / "hanging").read_text())
        process.send_signal(how)
    wait_for(lambda: all(is_gone(int(pid)) for pid in (tmp_path / "hanging").read_text().split()))
    assert values(cli.rows("report", "runs")) == [20]
    (tmp_path / "release").touch()
    assert values(cli.rows(*arguments)) == [20, 20]
    assert calls(tmp_path, "trained") == 3


def test_two_runs_share_a_store(cli, tmp_path):
    command = cli.command(
        "run", *TOYS, "-t", "toy", "-e", "value", "--seeds", 3, "-f", "json", "-q"
    )
    runs = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(2)]
    assert [values(json.loads(run.communicate()[0])) for run in runs] == [[20, 21, 22]] * 2
    assert calls(tmp_path, "trained") == 3


def test_a_write_that_fails_leaves_earlier_results(cli, tmp_path):
    before = cli.rows("run", *TOYS, "-t", "toy")
    (tmp_path / "large.txt").write_text("a b\n" * 500_000)
    full = subprocess.run(
        cli.command("run", "--plugin", "toy.py", "-t", "toy", "-d", "large.txt", "--out", "runs"),
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    assert full.returncode == 2
    assert "File too large" in full.stderr
    assert cli.rows("report", "runs") == before


def test_a_model_that_cannot_be_written_is_a_failed_row(cli, tmp_path):
    before = cli.rows("run", *TOYS, "-t", "toy")
    (tmp_path / "wide.txt").write_text("".join(f"w{n}{' 1' * 500}\n" for n in range(600)))
    full = subprocess.run(
        cli.command("run", "-t", "pretrained[path=wide.txt]", "--out", "runs"),
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    assert full.returncode == 1
    assert "File too large" in full.stdout
    assert [row for row in cli.rows("report", "runs") if row["trainer"] == "toy"] == before
    assert len([path for path in tmp_path.glob("runs/steps/*") if path.is_dir()]) == 1


def test_two_runs_fill_one_empty_cache(cli, tmp_path):
    (tmp_path / "pairs.txt").write_text("a b 1\n" * 5000)
    (tmp_path / "compiled.py").write_text(COMPILED)
    command = cli.command("run", "--plugin", "compiled.py", "-t", "compiled", "-d", "pairs.txt")
    command += ["-f", "json", "--out"]
    empty = os.environ | {"WORDBENCH_CACHE": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
    runs = [
        subprocess.Popen([*command, store], cwd=tmp_path, env=empty, stdout=subprocess.PIPE)
        for store in ("one", "two")
    ]
    assert [json.loads(run.communicate()[0])[0]["status"] for run in runs] == ["ok", "ok"]
    subprocess.run([*command, "three"], cwd=tmp_path, env=empty, check=True, capture_output=True)
    models = [wordbench.load(path) for path in tmp_path.glob("*/steps/*/model.wb")]
    assert [model["total"] for model in models] == [5000] * 3


def test_a_run_needs_no_writable_home(cli, tmp_path):
    (tmp_path / "vectors.txt").write_text("cat 1 0\ntiger 1 1\njaguar 0 1\n")
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], "/dev/null/home")
    arguments = ("run", "-t", "pretrained[path=vectors.txt]", "-e", "similarity")
    rows = cli.rows(*arguments, WORDBENCH_CACHE="", **nowhere)
    assert {row["status"] for row in rows} == {"ok"}


def test_a_store_from_a_newer_release_is_refused(cli, tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / "store.json").write_text('{"format": 99}')
    assert "newer wordbench" in cli("report", "runs", status=2).stderr


def test_a_class_from_a_notebook_with_a_generator(tmp_path):
    scale = 3

    class Counts(wordbench.Trainer):
        name, takes, makes = "counts", wordbench.Corpus, wordbench.WordVectors

        def fit(self, data, context):
            return wordbench.WordVectors(data.words(), [[1, scale * n] for n in data.counts])

    (tmp_path / "pairs").write_text("a b 2\na c 1\n")
    documents = (words.split() for words in ["a a a b", "b c"])
    task = f"similarity[data={tmp_path / 'pairs'}]"
    frame = wordbench.run(trainers=Counts, data=documents, tasks=task, out=tmp_path / "runs")
    assert frame.query("metric == 'spearman'").value.item() == pytest.approx(1)
    assert "counts" in wordbench.report(frame)


def test_debug_lets_the_error_through(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RuntimeError, match="it went wrong"):
        wordbench.run(trainers="toy[how=raise]", data="corpus.txt", plugins=["toy.py"], debug=True)
