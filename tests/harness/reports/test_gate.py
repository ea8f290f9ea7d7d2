import json
import shutil
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from wordbench import InputError, Results
from wordbench.engine.stored import stored_results
from wordbench.gate.api import compare
from wordbench.reports.exports import Baseline

JITTER = np.array([-1, -0.5, 0, 0.5, 1])


def around(level, spread=0.002, turn=1):
    return (level + turn * spread * JITTER).tolist()


def judged(base, new, *limits, **options):
    return compare(Results(base), Results(new, runs=[{"suite": {"limits": limits}}]), **options)


def verdicts(*arguments, **options):
    return [each.verdict for each in judged(*arguments, **options).findings]


@pytest.mark.parametrize(
    ("metric", "base", "new", "verdict"),
    [
        ("accuracy", around(0.5), around(0.45), "worse"),
        ("accuracy", around(0.5), around(0.55), "better"),
        ("accuracy", around(0.5), around(0.495), "same"),
        ("accuracy", around(0.5, 0.1), around(0.47, 0.1), "inconclusive"),
        ("accuracy", around(0.5, 0.1), around(0.5, 0.1), "same"),
        ("accuracy", [0.5], [0.1], "inconclusive"),
        ("accuracy", around(0.5), [0.4], "worse"),
        ("accuracy", [0.5, 0.5], [0.4, 0.4], "worse"),
        ("perplexity", around(100, 1), around(110, 1), "worse"),
        ("train_seconds", around(10, 0.1), around(5, 0.1), "better"),
        ("train_seconds", around(0.001, 1e-5), around(0.002, 1e-5), "same"),
        ("coverage", [0.9, 0.9], [0.5, 0.5], "worse"),
    ],
)
def test_verdicts(rows, metric, base, new, verdict):
    sides = rows("a", metric, base), rows("a", metric, new)
    assert verdicts(*sides) == [verdict]
    assert judged(*sides).passed == (verdict != "worse")
    assert judged(*sides, strict=True).passed == (verdict in ("same", "better"))


@pytest.mark.parametrize("new", [0.48, 0.497])
def test_the_seeds_that_it_asks_for_are_the_fewest_that_decide(rows, new):
    def finding(seeds):
        noise = np.linspace(-1, 1, seeds)
        noise *= 0.02 / noise.std(ddof=1)
        sides = (rows("a", "accuracy", (level + noise).tolist()) for level in (0.5, new))
        return judged(*sides).findings[0]

    needed = finding(3).seeds_needed
    assert finding(needed - 1).verdict == "inconclusive" != finding(needed).verdict


def simulate(rows, trials, loss=0.0, slowdown=1.0, limits=()):
    """Yield the verdicts on 10 accuracies and 10 times, of which the first trainer's change."""
    random = np.random.default_rng(0)

    def side(loss, slowdown):
        found = []
        for number in range(10):
            accuracy = random.normal(0.5 - loss * (number == 0), 0.005, 5)
            seconds = 10 * (slowdown if number == 0 else 1) * random.normal(1, 0.05, 5)
            found += rows(f"v{number}", "accuracy", accuracy.tolist())
            found += rows(f"v{number}", "train_seconds", seconds.tolist())
        return found

    for _ in range(trials):
        yield verdicts(side(0, 1), side(loss, slowdown), *limits)


def test_false_alarms_are_rare_and_real_losses_are_caught(rows):
    trials = 500
    alarms = np.mean([bool({"worse", "better"} & set(each)) for each in simulate(rows, trials)])
    losses = np.mean([each[0] == "worse" for each in simulate(rows, trials, loss=0.02)])
    slowdowns = np.mean([each[1] == "worse" for each in simulate(rows, trials, slowdown=1.25)])
    print(f"false alarms {alarms:.1%}, losses caught {losses:.1%}, slowdowns {slowdowns:.1%}")
    assert alarms < 0.05
    assert min(losses, slowdowns) >= 0.9


def test_limits(rows):
    sides = rows("a[k=1]", "accuracy", around(0.5)), rows("a[k=1]", "accuracy", around(0.47))
    wide = {"metric": "t.accuracy", "tolerance": 0.05}
    assert verdicts(*sides, wide) == ["same"]
    assert verdicts(*sides, {"metric": "acc*", "tolerance": "10%"}) == ["same"]
    assert verdicts(*sides, wide, {"metric": "*", "trainer": "a[k=1]", "tolerance": 0}) == ["worse"]
    assert verdicts(*sides, wide | {"floor": 0.48}) == ["worse"]
    assert judged(*sides, {"metric": "*", "floor": 0.48}).findings[0].reason.endswith("of 48%")
    assert verdicts(*sides, wide | {"ceiling": 0.46}) == ["worse"]
    assert verdicts(*sides, wide | {"floor": 0.46, "ceiling": 0.48}) == ["same"]


def test_a_floor_holds_for_a_hidden_metric_and_without_a_comparable_base(rows):
    new = rows("a", "top5", [0.3], headline=False, data_digest="other")
    assert verdicts(
        rows("a", "top5", [0.3], headline=False), new, {"metric": "top5", "floor": 0.4}
    ) == ["worse"]


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ({"metric": "acuracy", "floor": 0.1}, "Did you mean 'accuracy'"),
        ({"metric": "accuracy", "trainer": "b"}, "Check its trainer"),
        ({"metric": "accuracy", "tolerance": 2}, "shares run from 0 to 1"),
        ({"metric": "accuracy", "tolerance": "lots"}, "a percentage such as"),
        ({"metric": "accuracy", "floor": 0.5, "ceiling": 0.4}, "floor above its ceiling"),
    ],
)
def test_a_limit_that_would_guard_nothing_is_refused(rows, limit, message):
    with pytest.raises(InputError, match=message):
        judged(rows("a", "accuracy", [0.5]), rows("a", "accuracy", [0.5]), limit)


def test_failing_and_missing_cells_are_regressions(rows):
    a, b = rows("a", "accuracy", [0.5, 0.5]), rows("b", "accuracy", [0.5, 0.5])
    broken, other_task = rows("a", "accuracy", [0.5, "boom"]), rows("a", "top5", [1], task="u")
    assert judged(a, broken).findings[0].reason == "failed with seed 1: boom"
    assert verdicts(a, broken) == verdicts(a, rows("a", "accuracy", [0.5, None])) == ["worse"]
    assert verdicts(a + b, a) == verdicts(a + other_task, a) == ["same", "worse"]
    assert verdicts(a + rows("a", "top5", [1, 1]), a) == ["same", "worse"]
    assert verdicts(a, a + rows("b", "accuracy", ["boom"])) == ["same", "worse"]
    assert verdicts(a, a + b) == ["same", "not comparable"]
    assert judged(broken, broken).passed
    assert verdicts(broken, a)[0] == "better"


def test_a_run_that_was_cut_short_fails(rows):
    base = rows("a", "accuracy", [0.5, 0.5])
    cut = Results(base[:1], {base[0]["key"]: None}, runs=[{"steps": base}])
    assert compare(Results(base), cut).findings[0].reason == "missing: seed 1 did not finish"


@pytest.mark.parametrize(
    ("change", "quality", "time"),
    [
        ({"recipe": "new code", "params": {"an option": "that is new"}}, "worse", "worse"),
        ({"variant": "a[dim=100]"}, "worse", "worse"),
        ({"data": "elsewhere/corpus"}, "worse", "worse"),
        ({"machine": "other"}, "worse", "not comparable"),
        ({"threads": 8}, "worse", "not comparable"),
        ({"data_digest": "edited"}, "not comparable", "not comparable"),
        ({"task_digest": "version 2"}, "not comparable", "not comparable"),
    ],
)
def test_what_matches_across_versions(rows, change, quality, time):
    base = rows("a", "accuracy", around(0.5)) + rows("a", "train_seconds", around(1))
    new = rows("a", "accuracy", around(0.1)) + rows("a", "train_seconds", around(9))
    assert verdicts(base, [row | change for row in new]) == [quality, time]


def test_of_two_things_with_one_label_the_newer_is_judged(rows):
    old = rows("a", "accuracy", around(0.5))
    newer = rows("a", "accuracy", around(0.1), recipe="r", params={"k": 2}, time="2028")
    assert verdicts(old, newer + old) == ["worse"]


def test_a_baseline_file_gives_the_verdicts_of_its_rows(rows, tmp_path):
    base = rows("a", "accuracy", [0.5, 1 / 3]) + rows("a", "train_seconds", around(1))
    base += rows("b", "accuracy", [0.5, "boom"], host="private") + rows("c", "accuracy", [0, None])
    (path := tmp_path / "base.json").write_text(Baseline().render(Results(base)))
    assert compare(path, Results(base)).render() == compare(Results(base), Results(base)).render()
    assert "private" not in path.read_text()
    path.write_text(path.read_text().replace('"values"', '"vals"'))
    with pytest.raises(InputError, match=r"base\.json is damaged"):
        compare(path, path)


def test_a_baseline_file_keeps_the_hidden_metrics_that_a_limit_fits_and_no_claims(rows, tmp_path):
    limits = [{"metric": "guarded", "tolerance": 0.01}]
    found = [
        row
        for metric in ("shown", "guarded", "hidden")
        for row in rows("a", metric, [0.5], headline=metric == "shown")
    ]
    suite = {"limits": limits, "whole": "mine", "claims": [{"says": "a wins"}]}
    path = tmp_path / "base.json"
    path.write_text(Baseline().render(Results(found, runs=[{"suite": suite}])))
    kept = stored_results(path)
    assert [row["metric"] for row in kept.rows] == ["shown", "guarded"]
    assert kept.suite == {"limits": limits}


def test_markdown_leads_with_regressions_keeps_text_as_text_and_fits_a_comment(rows):
    calm = [row for n in range(3000) for row in rows(f"v{n}", "accuracy", [0.5])]
    base, new = (rows("<b>|@you", "accuracy", around(level)) for level in (0.5, 0.4))
    lines = (text := judged(calm + base, calm + new).render("markdown")).splitlines()
    assert lines[0] == "### wordbench: Failed: 1 worse, 3000 same"
    cells = [cell.strip() for cell in lines[4].strip("|").split(" | ")]
    assert cells[:2] == ["**worse**", r"&lt;b&gt;\|@<!-- -->you"]
    assert cells[4:7] == ["50.0", "40.0", "-10.0 ± 0.2"]
    assert len(text) < 65_536


@pytest.fixture
def checkout(tmp_path, themed_text, themed_pairs):
    """A copy of the real skip-gram's package, with a suite."""
    package = Path(import_module("wordbench_embeddings").__file__).parent
    shutil.copytree(package, tmp_path / "checkout" / package.name)
    (tmp_path / "checkout/suite.toml").write_text(
        f'trainers = ["skipgram[dim=16]"]\ndata = ["{themed_text}"]\nseeds = 3\nthreads = 1\n'
        f'tasks = ["similarity[data={themed_pairs}]"]\n'
        '[[limits]]\nmetric = "train_seconds"\ntolerance = 60\n'
    )
    return tmp_path / "checkout"


def spoil(checkout):
    """Have skip-gram return its vectors under the wrong words."""
    with (checkout / "wordbench_embeddings/word2vec.py").open("a") as source:
        source.write(
            "\n_fit = Skipgram.fit\n"
            "def _spoilt(self, data, context):\n"
            "    model = _fit(self, data, context)\n"
            "    model.vectors[:] = model.vectors[::-1].copy()\n"
            "    return model\n"
            "Skipgram.fit = _spoilt\n"
        )


def test_the_gate_fails_a_spoilt_trainer_and_passes_it_restored(cli, checkout, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(checkout), prepend=":")
    source = checkout / "wordbench_embeddings/word2vec.py"
    sound, suite = source.read_text(), checkout / "suite.toml"
    (cli.folder / "base.json").write_text(cli("run", suite, "--out", "a", "-f", "baseline").stdout)
    spoil(checkout)
    cli("run", suite, "--out", "b")
    cli("compare", "base.json", "b", "-o", "verdicts.md", status=1)
    (line,) = [each for each in (cli.folder / "verdicts.md").open() if "**worse**" in each]
    assert "spearman" in line
    source.write_text(sound)
    cli("run", suite, "--out", "c")
    found = {each["metric"]: each for each in cli.rows("compare", "base.json", "c")}
    assert found["spearman"]["reason"] == "identical"
    assert found["train_seconds"]["tolerance"] == 60


TOY = """
import os, wordbench as wb
from mine import QUALITY
class Nothing(wb.Model):
    def state(self): return {}
class Toy(wb.Trainer):
    name, takes, makes = "toy", None, Nothing
    def fit(self, data, context):
        print(os.path.basename(os.getcwd()), context.seed, file=open("../turns", "a"))
        return Nothing()
class Quality(wb.Task):
    name, scores, metrics = "quality", Nothing, (wb.Metric("score"),)
    def evaluate(self, model, data, context): return wb.Scores({"score": QUALITY})
@wb.hookimpl
def register_trainers(register): register(Toy)
@wb.hookimpl
def register_tasks(register): register(Quality)
"""


def test_two_checkouts_take_turns_each_with_its_own_code(cli, tmp_path):
    for name, quality in ("old", 0.9), ("new", 0.5):
        (tmp_path / name / "src/mine").mkdir(parents=True)
        (tmp_path / name / "src/mine/__init__.py").write_text(f"QUALITY = {quality}")
        (tmp_path / name / "toy.py").write_text(TOY)
        (tmp_path / name / "s.toml").write_text('plugins="toy.py"\ntrainers="toy"\ntasks="quality"')
    found = cli.rows(
        "compare", "old", "new", "--run", "s.toml", "--seeds", 2, "-m", "score", status=1
    )
    assert [(f["base"], f["new"], f["verdict"]) for f in found] == [(0.9, 0.5, "worse")]
    assert (tmp_path / "turns").read_text().splitlines() == ["old 0", "new 0", "new 1", "old 1"]


def test_two_environments_with_the_same_code_say_so(cli, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("QUALITY = 1")
    (tmp_path / "toy.py").write_text(TOY.replace("../turns", "turns"))
    (tmp_path / "s.toml").write_text('plugins="toy.py"\ntrainers="toy"\ntasks="quality"')
    done = cli("compare", sys.prefix, sys.executable, "--run", "s.toml", "--seeds", 1)
    assert "Both sides ran the same code" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.json nowhere", "not a wordbench store"),
        ("a.json a.json -o a.json", "would change the input"),
        ("a.json a.json -f html", "no format 'html'"),
        ("a.json a.json --seeds 3", "go with --run"),
        ("a.json a.json --run quick", "not a checkout"),
        ("empty.json a.json", "no results"),
    ],
)
def test_wrong_calls(cli, rows, arguments, message):
    (cli.folder / "a.json").write_text(json.dumps(rows("a", "accuracy", [0.5])))
    (cli.folder / "empty.json").write_text("[]")
    assert message in cli("compare", *arguments.split(), status=2).stderr


def test_a_shrunken_vocabulary_is_no_improvement(rows):
    base = rows("a", "accuracy", around(0.3)) + rows("a", "coverage", [0.8] * 5)
    new = rows("a", "accuracy", around(0.6)) + rows("a", "coverage", [0.1] * 5)
    assert verdicts(base, new) == ["not comparable", "worse"]


def test_a_tolerance_brings_in_a_metric_that_is_no_headline(rows):
    sides = [rows("a", "extra", around(level), headline=False) for level in (0.9, 0.5)]
    assert verdicts(*sides) == []
    assert verdicts(*sides, {"metric": "extra", "tolerance": 0.01}) == ["worse"]


def test_scores_of_model_files_are_exact(cli, tmp_path):
    (tmp_path / "pairs").write_text("a b 1\na c 2\na d 3\n")
    for name, order in (("base.json", "dcb"), ("new.json", "bcd")):
        lines = (f"{word} 1 {slope}\n" for slope, word in enumerate("a" + order))
        (tmp_path / "vectors.txt").write_text("".join(lines))
        found = cli.rows("eval", "vectors.txt", "-e", "similarity[data=pairs]")
        (tmp_path / name).write_text(json.dumps(found))
    assert "1 worse" in cli("compare", "base.json", "new.json", status=1).stdout
