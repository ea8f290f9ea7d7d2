import subprocess

import numpy as np
import pytest

from wordbench import Results
from wordbench.gate.api import history


def over_commits(rows, metric, values, **fields):
    return [
        row
        for number, own in enumerate(values)
        for row in rows("a", metric, list(own), commit=f"c{number}", time=f"{number:03}", **fields)
    ]


def steps(found):
    return [(step.commit, step.verdict) for s in history(Results(found)).series for step in s.steps]


@pytest.mark.parametrize("seeds", [1, 3])
def test_steps_are_placed_and_noise_is_not_one(rows, seeds):
    random = np.random.default_rng(0)
    levels = np.repeat([0.5, 0.42, 0.6], [12, 10, 8])[:, None]
    noise = random.normal(0, 0.01, (100, 30, seeds))
    stepped = [steps(over_commits(rows, "accuracy", levels + each)) for each in noise]
    calm = [steps(over_commits(rows, "accuracy", 0.5 + each)) for each in noise]
    assert stepped.count([("c12", "worse"), ("c22", "better")]) >= 90
    assert calm.count([]) >= 95


def test_a_step_at_the_last_commit_is_found_and_one_without_known_noise_is_doubted(rows):
    assert steps(over_commits(rows, "train_seconds", [[1, 1.1, 0.9]] * 3 + [[2, 2.1, 1.9]])) == [
        ("c3", "worse")
    ]
    assert steps(over_commits(rows, "accuracy", [[0.5], [0.5], [0.7]])) == [("c2", "better?")]


def test_a_fall_in_coverage_is_a_step_for_the_worse(rows):
    found = over_commits(rows, "coverage", [[0.9, 0.9], [0.5, 0.5], [0.8, 0.8]])
    assert steps(found) == [("c1", "worse"), ("c2", "better")]


@pytest.mark.parametrize("field", ["machine", "data_digest", "threads"])
def test_another_machine_or_other_data_is_no_step(rows, field):
    found = over_commits(rows, "train_seconds", [[1, 1.1], [1.05, 1], [5, 5.1], [5.2, 5]])
    assert steps(found) == [("c2", "worse")]
    assert steps([row | {field: row["commit"] > "c1"} for row in found]) == []


PLUGIN = """
import wordbench as wb
class Nothing(wb.Model):
    def state(self): return {{}}
class Toy(wb.Trainer):
    name, takes, makes = "toy", None, Nothing
    def fit(self, data, context): return Nothing()
class Quality(wb.Task):
    name, scores, metrics = "quality", Nothing, (wb.Metric("score"),)
    def evaluate(self, model, data, context): return wb.Scores({{"score": {} + context.seed / 100}})
@wb.hookimpl
def register_trainers(register): register(Toy)
@wb.hookimpl
def register_tasks(register): register(Quality)
"""


def test_a_store_follows_gits_order_however_late_a_commit_was_run(cli):
    def git(*arguments):
        command = ["git", "-c", "user.name=n", "-c", "user.email=e@example.org", *arguments]
        return subprocess.check_output(command, cwd=cli.folder, text=True).strip()

    git("init", "-q")
    commits = []
    for quality in 0.9, 0.901, 0.5:
        (cli.folder / "toy.py").write_text(PLUGIN.format(quality))
        git("add", "toy.py")
        git("commit", "-qm", str(quality))
        commits.append(git("rev-parse", "--short=12", "HEAD"))
    for commit in reversed(commits):
        git("checkout", "-q", commit)
        cell = "--plugin", "toy.py", "-t", "toy", "-e", "quality"
        cli("run", *cell, "--seeds", 2, "--out", "runs", "--debug")
    found = cli.rows("history", "runs", "-m", "score")
    assert [(each["commit"], each["step"]) for each in found] == list(
        zip(commits, [None, None, "worse"], strict=True)
    )
    assert cli("history", "runs", "-m", "score").stdout.splitlines()[-1].startswith(commits[2])
