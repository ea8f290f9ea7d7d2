import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordbench
from wordbench import InputError
from wordbench.ranking.metrics import metrics, tallies
from wordbench_baselines.rankers import LengthRanker
from wordbench_datasets.rankings import RankingsFile, SemEval, read_rankings
from wordbench_tasks.semeval import SemEval12


def organisers_ranks(path):
    """Read lines like `Sentence 2 rankings: {clear} {light, well-lit}`."""
    return [
        {
            word.strip(): rank
            for rank, group in enumerate(re.findall(r"\{(.*?)\}", line), 1)
            for word in group.split(", ")
        }
        for line in path.read_text().splitlines()
        if line.strip()
    ]


@pytest.mark.parametrize(("name", "kappa"), [("NC", 0.0502), ("RAND", 0.0164), ("SF", 0.3986)])
def test_kappa_of_the_organisers_baselines(mirror, name, kappa):
    gold = organisers_ranks(mirror / "semeval2012/trial/substitutions.gold-rankings")
    system = organisers_ranks(mirror / f"semeval2012/baselines-trial/{name}-out-trial")
    ours = [[ranked[word] for word in truth] for ranked, truth in zip(system, gold, strict=True)]
    found = metrics(tallies(ours, [list(truth.values()) for truth in gold]))
    assert found["kappa"] == pytest.approx(kappa, abs=5e-5)


def test_the_gold_order_and_web_counts_score_as_published(mirror, tmp_path):
    gold = [sorted(ranks) for ranks in SemEval().read().ranks("test")]
    best = metrics(tallies([range(1, len(each) + 1) for each in gold], gold))
    assert best == pytest.approx({"p_at_1": 1, "pearson": 0.9685, "kappa": 0.937}, abs=5e-4)
    frame = wordbench.run(trainers="frequency", data="semeval12", tasks="semeval12", out=tmp_path)
    assert list(frame.value[:3]) == pytest.approx([0.580, 0.600, 0.427], abs=0.015)


@given(st.lists(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 4)), min_size=1), max_size=6))
def test_metrics_match_their_definitions(instances):
    instances = [[(1, 1), (2, 2)], *instances]
    system, gold = ([[pair[side] for pair in each] for each in instances] for side in (0, 1))
    found = metrics(tallies(system, gold))
    pooled = np.corrcoef(np.concatenate(system), np.concatenate(gold))[0, 1]
    assert found["pearson"] == pytest.approx(pooled)
    verdicts = np.sign(
        [np.subtract(a, b) for each in instances for a, b in itertools.combinations(each, 2)]
    )
    tied, agreeing = (verdicts == 0).mean(), (verdicts[:, 0] == verdicts[:, 1]).mean()
    chance = tied**2 + (1 - tied) ** 2 / 2
    assert found["kappa"] == pytest.approx((agreeing - chance) / (1 - chance))


class FirstListed(wordbench.Ranker):
    def score(self, substitutions, device):
        assert {len(item) for item in substitutions} == {4}  # no ranks come with them
        return np.concatenate([-np.arange(len(item.candidates)) for item in substitutions])


@pytest.mark.parametrize("model", [LengthRanker(0), FirstListed()])
def test_the_gold_order_of_a_file_is_hidden(tmp_path, context, model):
    rows = (f"case {n} is hard\thard\t3\t1:w\t2:x\t3:y\t4:z\n" for n in range(2000))
    (tmp_path / "own").write_text("".join(rows))
    values = SemEval12().evaluate(model, RankingsFile(path=tmp_path / "own").read(), context).values
    margins = values.pop("p_at_1_margin"), values.pop("pearson_margin")
    variances = np.array([0.25 * 0.75, 1 / 3])  # of one instance, in a random order of four
    assert margins == pytest.approx(1.96 * np.sqrt(variances / 2000), rel=0.05)
    assert values == pytest.approx(
        {"p_at_1": 0.25, "pearson": 0, "kappa": 0, "overlap": 0}, abs=0.04
    )


def test_a_trainer_gets_no_test_split(mirror):
    data = SemEval().read()
    assert (len(data.ranks()), len(data.ranks("test"))) == (300, 1710)
    assert list(data.for_training().splits) == ["train"]


@pytest.mark.parametrize(("name", "shared", "size"), [("benchls", 426, 929), ("nnseval", 78, 239)])
def test_overlap_with_the_training_sentences(mirror, name, shared, size):
    data = SemEval().read()
    seen = [item.sentence_digest for split in data.splits for item in data.substitutions(split)]
    frame = wordbench.evaluate(LengthRanker(-1, seen=seen), f"semeval12[data={name}]")
    assert frame.query("metric == 'overlap'").value.item() == pytest.approx(shared / size, abs=0.02)


@pytest.mark.parametrize(
    "text",
    [
        "It is , hard , very hard .\thard\t6\t1:tough\t2:not easy\n",
        "\ufeffMy data\r\n\r\nsentence\ttarget\tat\tranks\r\n"
        "It is , hard , very hard .\thard\t7\t2:not easy\t1:tough\t\t\r\n",
        '"It is , hard , very hard ."\t"hard"\t6\t1:tough\t"2:not easy"\n',
        '"It is , hard , very hard .",hard,6,1:tough,2:not easy\n',
    ],
)
def test_rankings_as_people_save_them(tmp_path, text):
    (tmp_path / "own").write_bytes(text.encode())
    ((before, target, after, candidates, ranks),) = read_rankings(tmp_path / "own")
    assert (before, target, after) == ("It is , hard , very", "hard", ".")
    assert dict(zip(candidates, ranks, strict=True)) == {"tough": 1, "not easy": 2}


@pytest.mark.parametrize(
    ("row", "message"),
    [("a b\tc\t0\t1:x", "line 2: the target 'c'"), ("a b\ta\t0\t1:x\ty", "line 2: expected")],
)
def test_bad_rankings_name_their_line(tmp_path, row, message):
    (tmp_path / "own").write_text(f"a b\ta\t0\t1:x\n{row}\n")
    with pytest.raises(InputError, match=message):
        read_rankings(tmp_path / "own")
