import pytest
from scipy import stats

import wordbench
from wordbench import InputError

PLUGIN = """
from dataclasses import dataclass
import wordbench

@dataclass
class Number(wordbench.Model):
    value: float

class Constant(wordbench.Trainer):
    name, takes, makes = "constant", None, Number
    level: float = 1

    def fit(self, data, context):
        if self.level < 0:
            raise ValueError("negative")
        return Number(self.level + 0.1 * context.seed)

class Read(wordbench.Task):
    name, scores, metrics = "read", Number, (wordbench.Metric("value"),)

    def evaluate(self, model, data, context):
        return wordbench.Scores({"value": model.value})

@wordbench.hookimpl
def register_trainers(register):
    register(Constant)

@wordbench.hookimpl
def register_tasks(register):
    register(Read)
"""


@pytest.fixture
def suite(tmp_path):
    def write(*claims, seeds=3):
        (tmp_path / "numbers_plugin.py").write_text(PLUGIN)
        text = f'plugins = ["numbers_plugin.py"]\ntasks = "read"\nseeds = {seeds}\n'
        for says, levels, rest in claims:
            text += f'[[claims]]\nsays = "{says}"\ntrainers = "constant[level={levels}]"\n{rest}\n'
            text += "" if "metric" in rest else 'metric = "value"\n'
        (tmp_path / "suite.toml").write_text(text)
        return tmp_path / "suite.toml"

    return write


def verdicts(path, **options):
    frame = wordbench.run(path, out=path.parent / "store", debug=True, quiet=True, **options)
    lines = wordbench.report(frame, "markdown").partition("**claims**")[2].splitlines()
    cells = [[each.strip() for each in line.split("|")[1:-1]] for line in lines if "|" in line]
    return {each[0]: each[1:] for each in cells[2:]}


def test_the_verdict_follows_the_interval(suite):
    found = verdicts(
        suite(
            ("higher", [2, 1], 'at_least = 0\npublished = "<b>"\ndiffers = "Other data."'),
            ("lower", [2, 1], "at_most = 0"),
            ("a little higher", [1.1, 1], "at_least = 0"),
            ("the same", [1.1, 1], "at_least = -0.5\nat_most = 0.5"),
            ("half", [1, 2], 'measure = "ratio"\nat_most = 0.7'),
        )
    )
    assert {says: cells[3] for says, cells in found.items()} == {
        "higher": "reproduced",
        "lower": "not reproduced",
        "a little higher": "inconclusive",
        "the same": "reproduced",
        "half": "reproduced",
    }
    low, high = stats.ttest_ind([2, 2.1, 2.2], [1, 1.1, 1.2], equal_var=False).confidence_interval()
    measured = f"2.1 against 1.1: +1.0 [{low:+.3g}, {high:+.3g}]"
    assert found["higher"] == ["&lt;b&gt;", measured, "≥ +0.0", "reproduced", "Other data."]


def test_one_seed_decides_nothing(suite):
    assert verdicts(suite(("higher", [9, 1], "at_least = 0")), seeds=1)["higher"][3:] == [
        "inconclusive",
        "One seed is too few.",
    ]


def test_other_trainers_get_no_verdict(suite):
    assert not verdicts(suite(("higher", [2, 1], "at_least = 0")), trainers="constant[level=[4,3]]")


def test_a_cell_that_left_the_suite_is_missing_from_a_reused_store(suite, tmp_path):
    options = {"out": tmp_path / "store", "debug": True, "quiet": True}
    base = wordbench.run(suite(("higher", [2, 1], "at_least = 0")), **options)
    wordbench.run(suite(("higher", [3, 1], "at_least = 0")), **options)
    found = wordbench.compare(base, tmp_path / "store").findings
    assert [each.variant for each in found if each.reason == "missing"] == ["constant[level=2]"]


def test_a_failed_cell_decides_nothing(suite, cli):
    shown = cli("run", suite(("higher", [1, -1], "at_least = 0"), seeds=2), status=1).stdout
    assert "inconclusive" in shown and "A cell failed" in shown


@pytest.mark.parametrize(
    ("levels", "rest", "message"),
    [
        ([1, 2, 3], "at_least = 0", "should compare two trainers"),
        ([1, 2], "", "at_least or at_most"),
        ([1, 2], "at_least = 1\nat_most = 0", "not above"),
        ([1, 2], 'at_least = 0\nmetric = "valeu"', "Did you mean 'value'"),
    ],
)
def test_a_faulty_claim_is_refused_before_any_work(levels, rest, message, suite, tmp_path):
    with pytest.raises(InputError, match=message):
        verdicts(suite(("faulty", levels, rest)))
    assert not (tmp_path / "store" / "steps").exists()
