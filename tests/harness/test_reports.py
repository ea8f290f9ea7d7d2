import csv
import io
import re

import pytest

from wordbench import InputError, Results
from wordbench.reports.rows import Csv
from wordbench.reports.text import Latex, Markdown, Terminal
from wordbench.results import Outcome


def cell(variant, seed, accuracy, seconds=1.0, digest="d"):
    labels = {"trainer": variant, "params": {}, "variant": variant, "recipe": variant, "seed": seed}
    labels |= {"model": "vectors", "data": "corpus", "data_digest": digest, "threads": 1}
    labels |= {"held_out": False}
    labels |= {"task": "t", "task_label": "t", "task_digest": ""}
    common = {"section": None, "headline": True}
    figures = [
        {"metric": "accuracy", "value": accuracy, "unit": "share", "better": "higher", **common},
        {"metric": "time", "value": seconds, "unit": "s", "better": "lower", **common},
    ]
    outcome = Outcome(figures) if accuracy else Outcome(failed=True, reason="boom")
    return list(outcome.rows(labels))


def line_of(text, name):
    return re.split(r"\s{2,}", next(line for line in text.splitlines() if line.startswith(name)))


def test_mean_spread_and_best_in_each_direction():
    rows = (
        cell("one", 0, 0.5)
        + cell("one", 1, 0.7)
        + cell("two", 0, 0.2, 0.5)
        + cell("two", 1, 0.2, 0.5)
    )
    text = Terminal().render(Results(rows))
    assert line_of(text, "one") == ["one", "*60.0 ± 14.1", "1.00"]
    assert line_of(text, "two") == ["two", "20.0", "*0.50"]


def test_a_mean_with_a_failed_seed_says_so_and_is_never_best():
    text = Terminal().render(
        Results(cell("one", 0, 0.9) + cell("one", 1, None) + cell("two", 0, 0.2))
    )
    assert line_of(text, "one")[1] == "90.0 (1 of 2)"
    assert line_of(text, "two")[1] == "*20.0"
    assert "one, seed 1, t: boom" in text


def test_different_contents_under_one_name_get_their_own_tables():
    text = Terminal().render(Results(cell("one", 0, 0.5, digest="aaa") + cell("two", 0, 0.5)))
    assert text.count("vectors on corpus #") == 2


def test_metrics_can_be_chosen():
    results = Results(cell("one", 0, 0.5))
    assert line_of(Terminal(["t.acc*"]).render(results), "one") == ["one", "50.0"]
    with pytest.raises(InputError, match="Did you mean 'accuracy'"):
        Terminal(["acuracy"]).render(results)


def test_users_text_stays_text():
    results = Results(cell("=1+1|<script>_a_[x](y)\x1b", 0, 0.5))
    assert r"=1+1\|&lt;script&gt;\_a\_[x\](y)" in Markdown().render(results)
    assert r"=1+1\textbar{}\textless{}script\textgreater{}\_a\_" in Latex().render(results)
    assert "\x1b" not in Terminal().render(results)
    assert next(csv.DictReader(io.StringIO(Csv().render(results))))["trainer"].startswith("'=1+1")
