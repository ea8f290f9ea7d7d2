"""Each check finds the mistake that it is there for, and says how to mend it."""

from unittest import SkipTest

import pytest

import wordbench
from wordbench.checks import CheckFailed, checks_of

SOUND = """
from dataclasses import dataclass
import numpy as np
import wordbench as wb

@dataclass
class Counts(wb.WordVectors):
    extra: dict

class Mine(wb.Trainer):
    name, takes, makes = "mine", wb.Corpus, wb.WordVectors
    dim: int = wb.option(4, "Length", ge=1)

    def fit(self, data, context):
        words = data.vocabulary().words
        vectors = np.random.default_rng(context.seed).normal(size=(len(words), self.dim))
        return Counts(words, vectors, {"a": 1})
"""
TASK = """
import numpy as np
import wordbench as wb

class Gap(wb.Task):
    name, scores, takes = "gap", wb.WordVectors, wb.WordPairs
    metrics = [wb.Metric("fit", "higher")]
    data: str = "wordsim353"

    def evaluate(self, model, data, context):
        (left, known), (right, _) = model.lookup(data.firsts), model.lookup(data.seconds)
        if not known.any():
            return wb.Scores({"fit": None}, reason="unknown")
        return wb.Scores({"fit": np.corrcoef((left * right).sum(axis=1), data.ratings)[0, 1]})
"""

OTHERS = """
from pathlib import Path
import wordbench as wb

class Pairs(wb.Dataset):
    name, gives, sources = "two-pairs", wb.WordPairs, []

    @classmethod
    def example(cls, folder):
        return cls()

    def read(self):
        return wb.WordPairs(["a", "b"], ["c", "d"], [1.0, 2.0])

class Count(wb.ReportFormat):
    name = "count"

    def render(self, results):
        return str(len(results.rows))

@wb.hookimpl
def register_datasets(register): register(Pairs)
@wb.hookimpl
def register_formats(register): register(Count)
@wb.hookimpl
def register_suites(register):
    (path := Path(__file__).with_name("mine.toml")).write_text("data = 'ptb'")
    register(path)
"""


def failures(tmp_path, source, only=""):
    (tmp_path / "plugin.py").write_text(source)
    found = {}
    for check in checks_of(tmp_path / "plugin.py"):
        try:
            if only in check.name:
                check()
        except CheckFailed as error:
            found[check.name.partition(": ")[2]] = str(error)
        except SkipTest:
            assert found
    return found


@pytest.mark.parametrize("source", [SOUND, TASK, OTHERS], ids=["trainer", "task", "others"])
def test_a_sound_plugin_passes(tmp_path, source):
    assert not failures(tmp_path, source)


@pytest.mark.parametrize(
    ("source", "right", "wrong", "check", "advice"),
    [
        (SOUND, "import numpy", "import nompy", "loads", "'nompy' (plugin.py, line 3)"),
        (SOUND, '"mine"', '"cbow"', "loads", "taken by embeddings"),
        (SOUND, 'name, takes, makes = "mine",', "takes, makes =", "loads", "'name'"),
        (SOUND, "(wb.Trainer)", "", "loads", "offers nothing"),
        (SOUND, "wb.Corpus,", "wb.TextDataset,", "loads", "takes should be a subclass of"),
        (SOUND, "wb.Corpus, wb.WordVectors", "None, 'vectors'", "loads", "and is 'vectors'"),
        (TASK, '[wb.Metric("fit", "higher")]', '["fit"]', "loads", "should be a list such as"),
        (SOUND, "words = data", "exit(0); words = data", "protocol", "line 15): SystemExit"),
        (SOUND, "words = data", "words = self.kept = data", "protocol", "sets self.kept"),
        (SOUND, '{"a": 1}', '{"a": np.int8(1)}', "save and load", "Saving failed: TypeError"),
        (TASK, "[0, 1]}", '[0, 1]}, items={"words": data.firsts}', "finite scores", "to float"),
        (OTHERS, "return cls()", "cls()", "options", "should return a Pairs"),
        (OTHERS, "Pairs, []", "Pairs, [Path('absent')]", "prepares", "absent does not exist"),
        (OTHERS, "return str(", "return bytes(", "renders", "should return text"),
        (OTHERS, "'ptb'", "'ptd'", "resolves", "Did you mean 'ptb'"),
        (SOUND, '"mine"', '"mine[2]"', "options", "cannot be written in a spec"),
        (SOUND, "option(4,", "option(0,", "options", "dim should be greater"),
        (SOUND, 'Counts(words, vectors, {"a": 1})', "vectors", "protocol", "Return a WordVectors"),
        (SOUND, "Counts(words,", "Counts(range(len(words)),", "protocol", "should hold strings"),
        (SOUND, "words, vectors,", "words, vectors * np.nan,", "protocol", "line 17"),
        (SOUND, "context.seed", "", "seeding", "context.seed"),
        (SOUND, "data.vocabulary().words", "list(set(data.words()))", "seeding", "sort any set"),
        (SOUND, '{"a": 1}', '{"a": {1, 2}}', "save and load", "from_state"),
        (SOUND, '{"a": 1}', "{1: 1}", "save and load", "keys of extra"),
        (SOUND, '{"a": 1}', '{"a": {1: 1}}', "save and load", "changed the model's extra"),
        (TASK, '"wordsim353"', '"wordsim335"', "default data", "Did you mean 'wordsim353'"),
        (TASK, '"wordsim353"', '"ptb"', "default data", "ptb is not that"),
        (TASK, "not known.any()", "False", "finite scores", "None is for no score"),
        (TASK, ', reason="unknown"', "", "finite scores", "Say why"),
        (TASK, '{"fit": np', '{"fat": np', "finite scores", "do not declare"),
        (TASK, "[0, 1]}", "[0, 1] + np.random.rand()}", "seeding", "context.seed"),
        (TASK, '"higher"', '"lower"', "metric directions", "Correct `better`"),
        (TASK, '"higher"', '"up"', "metric directions", 'Use "higher"'),
        (TASK, '"fit"', '"mean_error"', "metric directions", 'better="lower"'),
    ],
    ids=lambda value: value[:20] if "\n" not in value else "",
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_mistake_is_found_with_advice(tmp_path, monkeypatch, source, right, wrong, check, advice):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    assert right in source
    assert advice in failures(tmp_path, source.replace(right, wrong), check)[check]


def test_a_run_stores_sections_named_by_numbers_beside_a_task_that_was_refused(tmp_path):
    files = {
        "sound.py": SOUND.replace("wb.Corpus", "None").replace("data.vocabulary().words", "['a']"),
        "numbered.py": TASK.replace('reason="unknown"', 'sections={np.int64(0): {"fit": 0.5}}'),
        "refused.py": TASK.replace('"gap"', '"other"').replace('[wb.Metric("fit", "higher")]', "1"),
    }
    for name, source in files.items():
        (tmp_path / name).write_text(source)
    plugins = [tmp_path / name for name in files]
    frame = wordbench.run(trainers="mine", tasks="gap", plugins=plugins, out=tmp_path, debug=True)
    assert frame.query("section == '0'").value.tolist() == [0.5]
    assert "0.500" in wordbench.report(frame, metrics=["fit:0"])


def test_the_command_exits_with_1_and_blames_one_check(cli, tmp_path):
    (tmp_path / "plugin.py").write_text(SOUND.replace("self.dim)", "self.dims)"))
    output = cli("plugin", "check", "plugin.py", status=1).stdout
    assert "FAILED  trainer mine: protocol\n          fit failed (plugin.py, line 16)" in output
    assert "2 passed, 1 failed, 3 skipped" in output


@pytest.mark.parametrize("kind", ["trainer", "task", "dataset"])
def test_a_new_package_passes_its_checks(cli, kind):
    cli("plugin", "new", "my-idea", "--kind", kind)
    assert "0 failed, 0 skipped" in cli("plugin", "check", "my-idea").stdout


@pytest.mark.parametrize(
    ("name", "message"),
    [("cbow", "is taken"), ("tasks", "is taken"), ("My Plugin", "lower-case"), ("old", "exists")],
)
def test_a_new_package_replaces_nothing(cli, tmp_path, name, message):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "pyproject.toml").write_text("mine")
    assert message in cli("plugin", "new", name, status=2).stderr
    assert (tmp_path / "old" / "pyproject.toml").read_text() == "mine"
