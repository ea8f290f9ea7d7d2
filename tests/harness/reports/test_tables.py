import csv
import io
import re

import numpy as np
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


def test_mean_interval_and_best_in_each_direction():
    rows = (
        cell("one", 0, 0.5)
        + cell("one", 1, 0.7)
        + cell("two", 0, 0.2, 0.5)
        + cell("two", 1, 0.2, 0.5)
    )
    text = Terminal().render(Results(rows))
    assert line_of(text, "one") == ["one", "*60.0 ± 127.1", "1.00"]
    assert line_of(text, "two") == ["two", "~20.0", "*0.50"]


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


def test_pairing_tells_a_small_steady_loss_from_the_best_but_not_a_noisy_one(with_items):
    random = np.random.default_rng(0)
    best = np.tile(random.random(1000) < 0.5, (3, 1)).astype(float)
    steady, noisy = best.copy(), random.permuted(best[0])[None].repeat(3, axis=0)
    for scores in steady, noisy:
        scores[:, np.flatnonzero(scores[0])[:15]] = 0
    text = Terminal(baseline="best").render(with_items(best=best, steady=steady, noisy=noisy))
    assert re.fullmatch(r"\*\d\d.\d ± 3.1", line_of(text, "best")[1])
    assert re.fullmatch(r"\d\d.\d ± 3.1 \(-1.5†\)", line_of(text, "steady")[1])
    assert re.fullmatch(r"~\d\d.\d ± 3.1 \(-1.5\)", line_of(text, "noisy")[1])


def test_more_comparisons_ask_for_more_evidence(rows):
    pair = rows("a", "accuracy", [0.50, 0.51, 0.52]) + rows("b", "accuracy", [0.47, 0.48, 0.49])
    crowd = [row for n in range(5) for row in rows(f"c{n}", "accuracy", [0.4, 0.5, 0.6])]
    assert line_of(Terminal(baseline="a").render(Results(pair)), "b")[1] == "48.0 ± 2.5 (-3.0†)"
    assert (
        line_of(Terminal(baseline="a").render(Results(pair + crowd)), "b")[1]
        == "~48.0 ± 2.5 (-3.0)"
    )


def test_one_seed_of_training_is_never_significant_but_a_model_file_can_be(with_items):
    scores = {"a": np.arange(200.0)[None] % 2, "b": (np.arange(200)[None] % 4 == 1) * 1.0}
    assert "(-25.0)" in Terminal(baseline="a").render(with_items(**scores))
    assert "(-25.0†)" in Terminal(baseline="a").render(with_items(trained=False, **scores))


def test_costs_are_ratios_to_the_baseline_that_the_suite_or_the_call_names(rows):
    found = rows("a[x=1]", "train_seconds", [8, 8.1, 7.9]) + rows("b", "train_seconds", [2, 2, 2])
    results = Results(found, runs=[{"suite": {"baseline": "a"}}])
    assert line_of(Terminal().render(results), "b")[1] == "*2.00 (0.25x†)"
    assert line_of(Terminal(baseline="b").render(results), "a")[1].endswith("(4.00x†)")
    with pytest.raises(InputError, match=r"Did you mean 'a\[x=1\]'"):
        Terminal(baseline="a[x=2]").render(results)


def test_unlike_vocabularies_are_also_scored_on_their_common_items(with_items):
    wide, narrow = np.array([[1.0, 1, 1, 0, 0, 0]]), np.array([[1, 1, 0, np.nan, np.nan, np.nan]])
    text = Markdown().render(with_items(wide=wide, narrow=narrow))
    assert "t accuracy % (3 common)" in text
    assert re.findall(r"\*\*([\d.]+)\*\*", text) == ["1.00", "66.7", "1.00", "100.0"]
    assert "common" not in Markdown().render(with_items(one=narrow, two=narrow))


def test_rows_without_their_items_keep_their_interval(rows):
    text = Terminal().render(Results(rows("a", "accuracy", [0.5], item_error=0.01)))
    assert line_of(text, "a")[1] == "50.0 ± 2.0"


def test_times_from_unlike_machines_are_not_pooled(rows):
    found = rows("one", "accuracy", [0.5, 0.5]) + rows("one", "train_seconds", [1.0, 9.0])
    text = Terminal().render(Results([row | {"machine": "AB"[row["seed"]]} for row in found]))
    assert line_of(text, "one") == ["one", "50.0", "1.00", "9.00"]
    assert "Machine 2: B." in text


def test_a_repeated_cell_is_not_another_seed(rows):
    found = rows("a", "accuracy", [0.5, 0.6])
    assert Terminal().render(Results(found * 3)) == Terminal().render(Results(found))


def test_a_run_saved_without_its_resources_is_not_taken_for_model_files(rows):
    found = rows("a", "accuracy", [0.9], item_error=0.01) + rows("b", "accuracy", [0.1])
    assert "nothing is tested" in Terminal(baseline="a").render(Results(found))
    files = [row | {"time": None} for row in found]
    assert "(-80.0†)" in Terminal(baseline="a").render(Results(files))
