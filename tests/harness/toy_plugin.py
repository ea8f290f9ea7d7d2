"""A plugin whose trainer and task misbehave on request."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import wordbench as wb


@dataclass
class Number(wb.Model):
    kind = "numbers"

    value: float


def act(how, notes):
    with Path(notes).open("a") as file:
        file.write(f"{how} {os.getpid()}\n")
    if how == "raise":
        raise RuntimeError("it went wrong")
    if how == "segfault":
        ctypes.string_at(0)
    if how == "exit":
        sys.exit(3)
    if how == "oom":
        np.ones(1 << 55, np.uint8)
    if how == "print":
        print("chatter")
        os.write(1, b"more chatter\n")
    if how == "allocate":
        np.ones(200 << 20, np.uint8)
    if how == "child":
        code = "import time; memory = b'x' * (200 << 20); time.sleep(1)"
        subprocess.run([sys.executable, "-c", code])
    if how == "brief-child":
        subprocess.run(["dd", "if=/dev/zero", "of=/dev/null", "bs=120M", "count=1"])
    if how == "meet":  # ends only if another cell runs beside it
        Path(f"cores-{os.getpid()}").write_text(" ".join(map(str, os.sched_getaffinity(0))))
        while len(list(Path().glob("cores-*"))) < 2:
            time.sleep(0.02)
    if how == "killed":  # as the kernel does when memory runs out
        os.kill(os.getpid(), signal.SIGKILL)
    if how == "hoard":
        memory = np.ones(200 << 20, np.uint8)
        time.sleep(1.5)
        del memory
    if how == "hang" and not Path("release").exists():
        child = subprocess.Popen(["sleep", "600"])
        Path("hanging").write_text(f"{os.getpid()} {child.pid}")
        time.sleep(600)


class Toy(wb.Trainer):
    name, takes, makes = "toy", wb.Corpus, Number

    how: str = "well"

    def check(self, data):
        if self.how.startswith("early-"):
            act(self.how.removeprefix("early-"), "checked")

    def fit(self, data, context):
        act(self.how, "trained")
        assert "test" not in data.splits
        return Number(data.document_count + context.seed)


class Stacked(Toy):
    name = "stacked"

    def inputs(self):
        return {"first": wb.Input("corpus.txt", trainer="toy")}

    def fit(self, data, context):
        return Number(context.inputs["first"].value * 100)


class Value(wb.Task):
    name, scores, metrics = "value", Number, (wb.Metric("value"),)

    how: str = "well"

    def evaluate(self, model, data, context):
        act(self.how, "evaluated")
        return wb.Scores({"value": model.value})


class HeldOut(Value):
    name, takes, needs_test_split = "held-out", wb.Corpus, True

    def evaluate(self, model, data, context):
        return wb.Scores({"value": data.split("test").document_count})


@wb.hookimpl
def register_trainers(register):
    register(Toy)
    register(Stacked)


@wb.hookimpl
def register_tasks(register):
    register(Value)
    register(HeldOut)
