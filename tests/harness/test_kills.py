"""Kill a sweep at random moments. WORDBENCH_TEST_KILLS=50 is the full trial."""

import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress

import psutil

import wordbench
from wordbench.engine.store import Store
from wordbench.files import cache_folder

KILLS = int(os.environ.get("WORDBENCH_TEST_KILLS", "3"))
SUITE = """
data = "text"
threads = 1
seeds = {seeds}
trainers = ["skipgram[dim=16,epochs=10]", "sdlda[topics=8,iterations=60]"]
tasks = ["similarity[data=pairs.csv]", "perplexity"]
"""


def findings(folder):
    """Every score, and every model's bytes."""
    store = Store.open(folder)
    rows = store.results(store.runs()).rows
    assert all(row["status"] != "failed" for row in rows)
    scores = {(r["key"], r["metric"]): r["value"] for r in rows if r["task"] != "resources"}
    return scores | {f.parent.name: f.read_bytes() for f in folder.glob("steps/[!.]*/model.wb")}


def processes_in(folder):
    living = psutil.process_iter(["cwd", "status"])
    return [p for p in living if p.info["cwd"] == str(folder) and p.info["status"] != "zombie"]


def test_a_sweep_killed_at_random_resumes_to_the_same_results(
    cli, tmp_path, monkeypatch, themed_text, themed_pairs, wait_for
):
    shutil.copy(themed_text, tmp_path / "text")
    shutil.copy(themed_pairs, tmp_path)
    (tmp_path / "suite.toml").write_text(SUITE.format(seeds=1 + (KILLS > 10)))
    kernels = os.environ.get("NUMBA_CACHE_DIR") or str(cache_folder() / "kernels")
    monkeypatch.setenv("NUMBA_CACHE_DIR", kernels)
    wordbench.run(tmp_path / "suite.toml", out=tmp_path / "whole", quiet=True)
    expected = findings(tmp_path / "whole")
    chance, tally, span = random.Random(0), Counter(), 2.0

    while tally["kills"] < KILLS:  # each sweep starts from nothing, and is killed until it ends
        home = tmp_path / f"sweep{tally['sweeps']}"
        monkeypatch.setenv("WORDBENCH_CACHE", str(home / "cache"))
        Store.open(home / "store", create=True)
        while True:
            jobs, how = chance.choice([1, 2]), chance.choice([signal.SIGKILL] * 3 + [signal.SIGINT])
            run = subprocess.Popen(
                cli.command("run", "suite.toml", "--out", home / "store", "--jobs", jobs),
                cwd=tmp_path,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            started = time.monotonic()
            with suppress(subprocess.TimeoutExpired):
                assert run.wait(chance.uniform(0.1, span) if tally["kills"] < KILLS else 120) == 0
                span = max(span, time.monotonic() - started)
                break
            run.send_signal(how)
            run.wait(30)
            wait_for(lambda: not processes_in(tmp_path))
            assert findings(home / "store").items() <= expected.items()
            mid_step = any(home.glob("*/*/.*.draft"))
            tally.update(["kills", how.name, *["left a draft"] * mid_step])
        assert findings(home / "store") == expected
        tally["sweeps"] += 1
    print(dict(tally))
