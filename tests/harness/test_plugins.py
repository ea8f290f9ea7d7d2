import subprocess
import sys

import wordbench
from wordbench.fingerprint import fingerprint

NOTEBOOK = """
import helper
import wordbench as wb
from dataclasses import dataclass

SCALE = {scale}

@dataclass
class Number(wb.Model):
    value: float

def size(data):
    return sum(SCALE for word in data.words() if word not in {{"the", "of", "and"}})

class Sized(wb.Trainer):
    name, takes, makes = "sized", wb.Corpus, Number
    offset: int = 0

    def fit(self, data, context):
        print(file=open("trained", "a"))
        return Number(size(data) + helper.BONUS + self.offset)

class Value(wb.Task):
    name, scores, metrics = "value", Number, [wb.Metric("value")]

    def evaluate(self, model, data, context):
        return wb.Scores({{"value": model.value}})

for trainer in (Sized, Sized(offset=0)):
    frame = wb.run(trainers=trainer, tasks=Value, data="corpus.txt", out="runs", quiet=True)
print(frame.value[0])
"""
TWIN = """
from dataclasses import dataclass
import wordbench as wb

@dataclass
class Shared(wb.WordVectors):
    def __len__(self):
        return {0}

class Twin(wb.Trainer):
    name, takes, makes = "twin{0}", None, wb.WordVectors

    def fit(self, data, context):
        return Shared(["a"], [[1]])

class Size(wb.Task):
    name, scores, metrics = "size{0}", wb.WordVectors, [wb.Metric("size")]

    def evaluate(self, model, data, context):
        return wb.Scores({{"size": len(model)}})
"""


def test_a_notebooks_classes_run_again_only_when_what_they_use_changes(project):
    def run(scale, bonus):
        (project / "helper.py").write_text(f"BONUS = {bonus}")
        command = [sys.executable, "-B", "-c", NOTEBOOK.format(scale=scale)]
        value = subprocess.check_output(command, cwd=project)
        return float(value), len((project / "trained").read_text())

    assert run(1, 0) == run(1, 0) == (2, 1)
    assert run(3, 0) == (6, 2)
    assert run(3, 100) == (106, 3)


def test_two_plugins_may_name_their_model_classes_alike(tmp_path):
    files = [tmp_path / f"twin{number}.py" for number in (1, 2)]
    for number, file in enumerate(files, 1):
        file.write_text(TWIN.format(number))
    frame = wordbench.run(trainers=["twin1", "twin2"], tasks="size1", plugins=files, debug=True)
    assert frame.query("metric == 'size'").value.tolist() == [1, 2]


def test_list_reports_broken_plugins_and_the_rest_work(cli, project):
    (project / "broken.py").write_text("print('hello')\nraise SystemExit('no')")
    (project / "bad.toml").write_text("seeds = 0")
    (project / "suites.py").write_text(
        "import wordbench\n@wordbench.hookimpl\ndef register_suites(register): register('bad.toml')"
    )
    (project / "copy.py").write_text((project / "toy.py").read_text())
    files = [f"--plugin={name}.py" for name in ("broken", "toy", "copy", "suites")]
    listed = cli("list", *files).stdout
    assert "PROBLEM: SystemExit: no (broken.py, line 2)" in listed
    assert "PROBLEM: the trainer name 'toy' is taken by toy" in listed
    assert "broken: bad.toml: seeds" in listed
    assert cli.rows("run", *files, "-t", "toy", "-d", "corpus.txt", "-e", "value")[0]["value"] == 20


def test_only_imports_for_types_are_left_out_of_a_key(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("for_types", "otherwise", "negated"):
        (tmp_path / f"{name}.py").touch()
    (tmp_path / "guarded.py").write_text(
        "if typing.TYPE_CHECKING: import for_types\nelse: import otherwise\n"
        "if not TYPE_CHECKING: import negated\n"
    )
    assert fingerprint("guarded").files.keys() == {"guarded", "otherwise", "negated"}
