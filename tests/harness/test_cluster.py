"""A real scheduler and two worker processes, each with a cache and a folder of its own."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from wordbench.engine import visits
from wordbench.engine.processes import Launch
from wordbench.files import cache_folder

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.usefixtures("project")

TOYS = ("run", "--plugin", "toy.py", "-d", "corpus.txt", "--out", "runs", "-e", "value")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
PACKAGED = """
import wordbench as wb

class Packaged(wb.Trainer):
    name, takes, makes = "packaged", None, wb.WordVectors

    def fit(self, data, context):
        return wb.WordVectors(["a"], [[1]])
"""


class Cluster:
    def __init__(self, folder, wait_for, stack):
        self.folder, self.wait_for, self.stack, self.workers = folder, wait_for, stack, {}
        about = folder / "scheduler.json"
        self.start("scheduler", folder, "--port", "0", "--scheduler-file", about)
        wait_for(lambda: about.exists() and about.read_text().rstrip().endswith("}"))
        self.address = json.loads(about.read_text())["address"]

    def start(self, role, folder, *arguments, **environment):
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *arguments],
            cwd=folder,
            env=os.environ | environment,
            stderr=subprocess.DEVNULL,
        )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def add_workers(self, *names):
        kernels = os.environ.get("NUMBA_CACHE_DIR") or str(cache_folder() / "kernels")
        for name in names:
            home = self.folder / name
            (home / "site").mkdir(parents=True)
            self.workers[home] = self.start(
                "worker",
                home,
                *(self.address, "--no-nanny", "--nthreads", "1"),
                WORDBENCH_CACHE=str(home / "cache"),
                NUMBA_CACHE_DIR=kernels,  # shared only to spare two compilations
                PYTHONPATH=os.pathsep.join([*sys.path, str(home / "site")]),
            )
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(len(self.workers), timeout=60)

    def hanging(self):
        """Wait for a cell to hang. Return its worker's folder, and its processes."""
        notes = self.wait_for(lambda: [f for f in self.folder.glob("*/hanging") if f.read_text()])
        pids = [int(pid) for pid in notes[0].read_text().split()]
        notes[0].unlink()
        return notes[0].parent, pids


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, wait_for):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), wait_for, stack)
        cluster.add_workers("first", "second")
        yield cluster


def scores(rows):
    return {(r["key"], r["metric"]): r["value"] for r in rows if r["task"] != "resources"}


def values(rows):
    return [row["value"] for row in rows if row["task"] == "value"]


def start(cli, *arguments):
    return subprocess.Popen(
        cli.command(*arguments, "-f", "json"),
        cwd=cli.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_single_thread_results_equal_the_local_runs(cli, cluster, themed_text, themed_pairs):
    shutil.copy(themed_text, cli.folder / "text")
    sweep = ("run", "-t", "cbow[dim=[8,16]]", "-d", "text", "--threads", 1)
    sweep += ("-e", f"similarity[data={themed_pairs}]")
    local = cli.rows(*sweep, "--out", "local")
    remote = cli.rows(*sweep, "--out", "remote", "--scheduler", cluster.address)
    assert scores(remote) == scores(local)
    assert min(row["value"] for row in remote if row["metric"] == "spearman") > 0.5
    for model in cli.folder.glob("local/steps/*/model.wb"):
        fetched = cli.folder / "remote" / model.relative_to(cli.folder / "local")
        assert fetched.read_bytes() == model.read_bytes()
    assert {row["host"] for row in remote} == {socket.gethostname()}
    for home in cluster.workers:  # each took a cell, got the data, and kept nothing else
        assert len(list(home.glob("cache/prepared/[!.]*"))) == 2
        assert not list(home.glob("cache/visits/*"))


def test_plugin_files_their_helpers_and_named_files_travel(cli, cluster, tmp_path):
    (tmp_path / "factor").write_text("7")
    (tmp_path / "scaling.py").write_text("def scale(x, file): return x * int(file.read_text())")
    with (tmp_path / "toy.py").open("a") as plugin:
        plugin.write(
            "class Scaled(Value):\n    name = 'scaled'\n    file: Path\n"
            "    def evaluate(self, model, data, context):\n"
            "        import scaling\n"
            f"        assert not str([scaling, __file__, self.file]).count({str(tmp_path)!r})\n"
            "        return wb.Scores({'value': scaling.scale(model.value, self.file)})\n"
            "@wb.hookimpl(specname='register_tasks')\ndef more(register): register(Scaled)\n"
        )
    cli(*TOYS, "-t", "toy")  # so that the input model has to be sent
    remote = ("-t", "stacked", "-e", "scaled[file=factor]", "--scheduler", cluster.address)
    rows = cli.rows(*TOYS, *remote, "--threads", 1)
    assert [row["value"] for row in rows if row["metric"] == "value"] == [2000, 14000]


def test_a_missing_or_other_plugin_on_a_worker_is_a_clear_error(cli, cluster, tmp_path):
    installed = tmp_path / "site" / "packaged-1.dist-info"
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Name: packaged\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[wordbench]\npackaged = packaged_plugin\n")
    (tmp_path / "site" / "packaged_plugin.py").write_text(PACKAGED)

    def run(status):
        path = os.pathsep.join([*sys.path, str(tmp_path / "site")])
        arguments = (*TOYS, "-t", "packaged", "-t", "toy", "--scheduler", cluster.address)
        return cli.rows(*arguments, status=status, PYTHONPATH=path)

    rows = run(1)
    assert "cannot run packaged: it lacks its plugin" in rows[0]["reason"]
    assert "No module named 'packaged_plugin'" in rows[0]["reason"]
    assert values(rows) == [20]
    first, second = (home / "site" / "packaged_plugin.py" for home in cluster.workers)
    for file in (first, second):
        file.write_text(PACKAGED + "# older")
    assert "other code in the module packaged_plugin" in run(1)[0]["reason"]
    second.write_text(PACKAGED)
    run(0)


def test_ctrl_c_ends_the_cells_on_the_workers(cli, cluster, wait_for, is_gone):
    with start(cli, *TOYS, "-t", "toy[how=hang]", "--scheduler", cluster.address) as run:
        _, pids = cluster.hanging()
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    wait_for(lambda: all(map(is_gone, pids)))


def test_a_worker_killed_mid_cell_loses_nothing(cli, cluster, wait_for, is_gone):
    sweep = ("-t", "toy", "-e", "value[how=hang]", "--scheduler", cluster.address)
    with start(cli, *TOYS, *sweep) as run:
        home, pids = cluster.hanging()
        trained = sum(len(file.read_text()) for file in cluster.folder.glob("*/trained"))
        for each in cluster.workers:
            (each / "release").touch()
        cluster.workers.pop(home).kill()
        output, log = run.communicate(timeout=60)
    assert (run.returncode, values(json.loads(output))) == (0, [20, 20])
    assert "lost worker" in log
    assert trained == sum(len(file.read_text()) for file in cluster.folder.glob("*/trained"))
    wait_for(lambda: all(map(is_gone, pids)))


def test_the_default_cluster_is_on_loopback_and_dies_with_the_run(cli, wait_for, is_gone):
    arguments = (*TOYS, "-t", "toy[how=[well,hang]]", "--executor", "dask")
    with start(cli, *arguments) as run:
        wait_for(lambda: (cli.folder / "hanging").exists())
        process = psutil.Process(run.pid)
        listening = {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"}
        children = process.children(recursive=True)
        run.kill()
    assert listening == {"127.0.0.1"}
    wait_for(lambda: all(is_gone(child.pid) for child in children))
    (cli.folder / "release").touch()
    assert values(cli.rows(*arguments)) == [20, 20]


def test_a_host_ends_a_process_that_nobody_asks_after(monkeypatch, wait_for, is_gone):
    monkeypatch.setattr(visits, "LEASE_SECONDS", 0.5)
    before = set(psutil.Process().children())
    visits.ask("orphan", "begin")
    visits.ask("orphan", "start", Launch(threads=1))
    started = set(psutil.Process().children()) - before
    assert started
    wait_for(lambda: all(is_gone(each.pid) for each in started))


def test_a_scheduler_that_does_not_answer_is_named(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        quickly = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.2s"}
        done = cli(*TOYS, "-t", "toy", "--scheduler", address, status=2, **quickly)
    assert f"Cannot reach the scheduler {address}" in done.stderr
