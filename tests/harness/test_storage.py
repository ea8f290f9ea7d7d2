import json
import os
import subprocess

import pytest

RUN = ("run", "--plugin", "toy.py", "-d", "corpus.txt", "-t", "toy", "-e", "value", "-q")


@pytest.fixture(autouse=True)
def cache(project, monkeypatch):
    """A cache of the test's own, but for the kernels."""
    kernels = os.path.join(os.environ["WORDBENCH_CACHE"], "kernels")  # noqa: PTH118
    monkeypatch.setenv("NUMBA_CACHE_DIR", os.environ.get("NUMBA_CACHE_DIR", kernels))
    monkeypatch.setenv("WORDBENCH_CACHE", str(project / "cache"))
    return project / "cache"


def names(folder, pattern):
    return sorted(path.name for path in folder.glob(pattern))


def test_pruning_a_store_loses_only_what_an_option_names(cli, project, cache):
    store = cache / "store"
    cli(*RUN)
    (project / "corpus.txt").write_text("a b\n" * 30)
    rows = cli.rows(*RUN)
    steps = names(store, "steps/[!.]*")
    (store / "steps" / f".{'0' * 32}.draft").mkdir()
    (store / "steps" / "notes.txt").write_text("mine")
    assert "last 2 of 2 runs" in cli("store", "info").stdout

    cli("store", "prune", "--models", "all", "--results-older-than", 0, "--dry-run")
    cli("store", "prune")
    assert names(store, "steps/*") == sorted([*steps, "notes.txt"])
    assert len(names(store, "steps/*/model.wb")) == 2

    cli("store", "prune", "--models", "outdated")
    assert [path.parent.name for path in store.glob("steps/*/model.wb")] == [rows[-1]["key"]]

    first = min(store.glob("runs/*.json"))
    first.write_text(json.dumps(json.loads(first.read_text()) | {"time": "2020-01-01T00:00+00:00"}))
    cli("store", "prune", "--models", "all", "--results-older-than", 7)
    assert names(store, "steps/*") == sorted({row["key"] for row in rows} | {"notes.txt"})
    assert cli.rows("report") == rows

    more = cli.rows(*RUN, "-e", "value[how=print]")  # a new task brings the model back
    assert [row["value"] for row in more] == [30, *(row["value"] for row in rows)]
    assert len((project / "trained").read_text().splitlines()) == 3


def test_pruning_the_cache_spares_results_downloads_and_strangers_files(cli, cache):
    rows = cli.rows(*RUN)
    others = [
        cache / "downloads" / ("a" * 24),
        cache / "scratch" / "thesis",
        cache / "plugins" / "x",
    ]
    for folder in others:
        folder.mkdir(parents=True)
    assert "corpus.txt" in cli("cache", "info", "prepared").stdout
    assert "Compiled kernels" in cli("cache", "info").stdout
    cli("cache", "prune")
    (prepared,) = cache.glob("prepared/*")
    os.utime(prepared, (0, 0))
    cli("cache", "prune")
    assert not prepared.exists()
    cli("cache", "prune", "--older-than", 0)
    assert all(folder.exists() for folder in others)
    cli("cache", "prune", "downloads", "--older-than", 0)
    assert not others[0].exists()
    assert "wordbench store" in cli("cache", "prune", "store", status=2).stderr
    assert cli.rows("report") == rows


@pytest.mark.parametrize("ours", [True, False])
def test_a_folder_named_plugins_is_pruned_only_if_a_step_made_it(cli, cache, ours):
    if not ours:
        (cache / "plugins").mkdir(parents=True)
    cli(*RUN, "--debug")
    (cache / "plugins" / "notes.txt").touch()
    cli("cache", "prune", "plugins", "--older-than", 0, status=0 if ours else 2)
    assert (cache / "plugins" / "notes.txt").exists() != ours


def test_nothing_is_pruned_under_a_run(cli, project, wait_for):
    with subprocess.Popen(cli.command(*RUN, "-t", "toy[how=hang]"), cwd=project) as run:
        try:
            wait_for((project / "hanging").exists)
            for what in ("store", "cache"):
                assert "A run is using" in cli(what, "prune", status=2).stderr
        finally:
            run.kill()
