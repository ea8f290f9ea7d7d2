import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from wordbench import Results
from wordbench.reports.exports import BiggerIsBetter, PytestBenchmark, SmallerIsBetter


def python(folder, *arguments):
    command = [sys.executable, "-P", "-m", *arguments]
    # pytest-benchmark saves nothing where it sees the marks of a parallel run.
    alone = {name: value for name, value in os.environ.items() if "XDIST" not in name}
    return subprocess.run(command, cwd=folder, env=alone, capture_output=True, text=True).stdout


def test_pytest_benchmark_loads_the_export(rows, tmp_path):
    found = rows("a", "train_seconds", [2.0, 3.0, 7.0]) + rows("a", "accuracy", [0.5, 0.6, 0.7])
    text = PytestBenchmark().render(Results(found + rows("b", "train_seconds", [1.0])))
    (tmp_path / "saved.json").write_text(text)
    table = python(tmp_path, "pytest_benchmark", "compare", "saved.json")
    line = re.sub(r"\(.*?\)", "", re.search(r"^a on corpus(.*)", table, re.MULTILINE)[1]).split()
    assert line[:5] == ["2.0000", "7.0000", "4.0000", "2.6458", "3.0000"]
    assert "b on corpus" in table
    assert json.loads(text)["benchmarks"][0]["extra_info"]["t.accuracy"] == pytest.approx(0.6)


def test_the_github_action_gets_a_file_for_each_direction(rows):
    found = rows("a", "accuracy", [0.25, 0.75]) + rows("a", "perplexity", [90.0])
    results = Results(found + rows("a", "coverage", [1.0]) + rows("b", "accuracy", ["boom"]))
    assert json.loads(BiggerIsBetter().render(results)) == [
        {"name": "a on corpus: t.accuracy", "unit": "share", "value": 0.5, "range": "± 3.18"}
    ]
    assert json.loads(SmallerIsBetter().render(results)) == [
        {"name": "a on corpus: t.perplexity", "unit": "perplexity", "value": 90}
    ]


def test_the_fixture_times_training_alone_and_lets_a_test_assert_on_quality(tmp_path):
    (tmp_path / "test_mine.py").write_text("""
import time, wordbench as wb
def plugins(fails=False):
    class Nothing(wb.Model):
        def state(self): return {}
    class Toy(wb.Trainer):
        name, takes, makes = "toy", None, Nothing
        def fit(self, data, context):
            assert not fails, "it went wrong"
            return Nothing()
    class Quality(wb.Task):
        name, scores, metrics = "quality", wb.Model, (wb.Metric("score"),)
        def evaluate(self, model, data, context): return wb.Scores({"score": context.seed})
    return Toy, None, Quality
def test_good(benchmark_trainer):
    scores = benchmark_trainer(*plugins(), seeds=2)
    assert scores["score"] == scores["quality.score"] == 0.5
def test_broken(benchmark_trainer):
    benchmark_trainer(*plugins(fails=True), seeds=1)
""")
    printed = python(tmp_path, "pytest", "--benchmark-json=saved.json", "--basetemp=temporary")
    assert "1 failed, 1 passed" in printed
    assert "seed 0: training failed: AssertionError: it went wrong" in printed
    (good,) = json.loads((tmp_path / "saved.json").read_text())["benchmarks"]
    assert good["stats"]["rounds"] == 2
    assert good["stats"]["mean"] == pytest.approx(good["extra_info"]["resources.train_seconds"])


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_documented_workflow_passes_actionlint():
    page = (Path(__file__).parents[3] / "docs/regressions.md").read_text()
    (workflow,) = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    done = subprocess.run(["actionlint", "-"], input=workflow, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
