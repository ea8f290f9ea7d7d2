import pytest

import wordbench
from wordbench import InputError
from wordbench.engine.claims import planned_claims
from wordbench.engine.plan import Planner
from wordbench.engine.registry import Registry
from wordbench.engine.specs import parse_spec
from wordbench.engine.suites import Suite, read_suite


def plan(**fields):
    return Planner(Registry()).cells(Suite(**fields))


def test_lists_sweep_and_other_brackets_stay_text():
    spec = parse_spec("x[a=[1, 2], b='p,q', data=f.csv[column=3], c=None, d=1e6]")
    common = {"b": "p,q", "data": "f.csv[column=3]", "c": None, "d": 1_000_000}
    assert list(spec.combinations()) == [{"a": "1", **common}, {"a": "2", **common}]


@pytest.mark.parametrize(
    ("trainer", "message"),
    [
        ("skipgarm", "Did you mean 'skipgram'"),
        ("skipgram[dims=3]", "skipgram: there is no option 'dims'. Did you mean 'dim'"),
        ("skipgram[dim=0]", "skipgram: dim should be greater than or equal to 1, and is '0'"),
        ("skipgram[rate=nan]", "rate should be a finite number"),
        ("skipgram[negative=0]", "negative is 0 and hs is false"),
        ("skipgram[hs=true,amplify=3]", "amplify weighs the negatives"),
        ("skipgram[dim=3", "does not end with"),
        ("skipgram[dim=[]]", "is empty"),
        ("skipgram[dim=1,dim=2]", "given twice"),
        ("skipgram[dim={0},window={0},epochs={0}]".format(list(range(1, 101))), "limit is 100,000"),
    ],
    ids=range(10),
)
def test_wrong_specs_are_refused_before_any_work(trainer, message):
    with pytest.raises(InputError, match=message):
        plan(trainers=trainer, data="enwiki-16m")


def test_too_many_seeds_are_refused():
    with pytest.raises(InputError, match="limit is 100,000"):
        plan(trainers="cbow", data="enwiki-16m", seeds=10**9)


def test_sweeps_that_are_too_large_only_together_are_refused():
    numbers = list(range(1, 301))
    with pytest.raises(InputError, match="1,080,000 cells, and the limit is 100,000"):
        plan(trainers=[f"cbow[dim={numbers},window={numbers}]"] * 12, data="enwiki-16m")
    with pytest.raises(InputError, match="3,000,000 tasks, and the limit is 500,000"):
        plan(
            trainers="cbow", data="enwiki-16m", tasks=f"analogy[candidates={numbers}]", seeds=10**4
        )


def test_data_of_the_wrong_kind_is_refused():
    with pytest.raises(InputError, match="cbow trains on text"):
        plan(trainers="cbow", data="rw")
    with pytest.raises(InputError, match="similarity needs word pairs"):
        plan(trainers="cbow", data="ptb", tasks="similarity[data=bats]")


def test_min_count_above_every_count_stops_the_run(themed_text, tmp_path):
    with pytest.raises(InputError, match="min_count is 999999"):
        wordbench.run(trainers="cbow[min_count=999999]", data=themed_text, out=tmp_path)


def test_an_empty_corpus_is_refused(tmp_path):
    (tmp_path / "empty.txt").touch()
    with pytest.raises(InputError, match=r"empty\.txt: there are no words"):
        wordbench.train("cbow", tmp_path / "empty.txt")


def test_keys_follow_options_seeds_threads_and_content(tmp_path):
    corpus = tmp_path / "notes [v2].txt"

    def key(trainer="cbow", data=corpus, **settings):
        return plan(trainers=trainer, data=data, **{"threads": 1} | settings)[0].training.key

    corpus.write_text("a b")
    first = key()
    assert key("cbow[dim=100]") == first
    assert key(data=corpus.rename(tmp_path / "other")) == first
    corpus.write_text("a b")
    others = {key("cbow[dim=8]"), key(seeds=[1]), key(threads=2), key(data=f"{corpus}[case=keep]")}
    corpus.write_text("a c")
    assert len({first, key(), *others}) == 6


def test_a_suite_reads_paths_from_its_own_folder_and_groups_inherit(tmp_path):
    (tmp_path / "corpus.txt").write_text("a b")
    (tmp_path / "suite.toml").write_text(
        'data = "corpus.txt"\nseeds = 2\n'
        '[[groups]]\ntrainers = ["cbow[dim=[4,8]]"]\n'
        '[[groups]]\ntrainers = ["skipgram"]\nseeds = [7]\n'
    )
    registry = Registry()
    suite = read_suite(tmp_path / "suite.toml", registry)
    planner = Planner(registry, suite.bases)
    assert [cell.training.settings.seed for cell in planner.cells(suite)] == [0, 0, 1, 1, 7]
    assert len(planner.cells(suite.overridden(seeds=1))) == 3


def test_another_task_keeps_a_suites_own_trainers_beside_those_of_its_claims():
    claim = {"says": "", "trainers": "skipgram[dim=[4,8]]", "metric": "accuracy", "at_least": 0}
    suite = Suite(trainers="cbow", data="ptb", tasks="analogy", claims=[claim])
    cells = Planner(Registry()).cells(suite.overridden(tasks="similarity"))
    assert [cell.training.trainer.name for cell in cells] == ["cbow", "skipgram", "skipgram"]


def test_paths_in_arguments_start_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.txt").write_text("a b")
    (tmp_path / "pairs.txt").write_text("a b 1")
    registry = Registry()
    suite = read_suite("word2vec", registry).overridden(
        data="mine.txt", tasks="similarity[data=pairs.txt]"
    )
    assert Planner(registry, suite.bases).cells(suite)[0].training.data.label == "mine.txt"


@pytest.mark.parametrize(
    ("text", "message"),
    [("trainer = ['cbow']", "Did you mean 'trainers'"), ("seeds = 0", "seeds"), ("= 1", "line 1")],
)
def test_a_wrong_suite_names_its_file(tmp_path, text, message):
    (tmp_path / "suite.toml").write_text(text)
    with pytest.raises(InputError, match=f"suite.toml.*{message}"):
        read_suite(tmp_path / "suite.toml", Registry())


def test_every_built_in_suite_plans():
    registry = Registry()
    assert not registry.problems
    for name in registry.entries["suite"]:
        suite = read_suite(name, registry).overridden(data=["ptb"] if name == "genre" else None)
        groups = Planner(registry, suite.bases).groups(suite)
        assert all(groups)
        if name != "genre":
            assert len(planned_claims(suite, groups)) == len(suite.claims)


def test_a_broken_plugin_and_a_taken_name_harm_nothing_else(tmp_path):
    (tmp_path / "broken.py").write_text("import not_installed")
    (tmp_path / "future.py").write_text("WORDBENCH_API = 99")
    (tmp_path / "thief.py").write_text(
        "import wordbench as wb\n"
        "class Thief(wb.Trainer):\n    name, takes, makes = 'cbow', None, wb.Model\n"
        "@wb.hookimpl\ndef register_trainers(register):\n    register(Thief)\n"
    )
    registry = Registry(sorted(tmp_path.glob("*.py")))
    assert registry.find("trainer", "cbow").__name__ == "Cbow"
    for problem, cause in zip(registry.problems, ["not_installed", "99", "taken"], strict=True):
        assert cause in problem
