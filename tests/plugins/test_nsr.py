import numpy as np
import pytest
import torch
import transformers

import wordbench
from wordbench import InputError, errors
from wordbench.devices import resolve_device
from wordbench.ranking import transformer
from wordbench.ranking.data import Substitution, words_of
from wordbench.ranking.metrics import metrics, ranks_by, tallies
from wordbench_datasets.rankings import SemEval
from wordbench_nsr import features, lexical, pairwise, selection
from wordbench_nsr.learning import ordered_pairs
from wordbench_nsr.nsr import NeuralRanking, Nrr, Nsr
from wordbench_nsr.plus import ListRanker, NsrPlus

SENTENCE = "The physician gave him a potent remedy."
ITEM = Substitution.find(SENTENCE, "physician", ["doctor", "banana", "general practitioner"])


def test_pairs_stay_within_their_lists():
    pairs = sorted(zip(*ordered_pairs([2, 1, 3]), strict=True))
    assert pairs == [(0, 1), (1, 0), (3, 4), (3, 5), (4, 3), (4, 5), (5, 3), (5, 4)]


def test_gaussian_bins():
    values = np.array([[-50.0], [0.35], [0.4], [50.0]])
    bins = pairwise._encode(np, values, 0.0, 1.0, binning=True)
    centres = np.linspace(-0.05, 1.05, 12)
    heights = np.exp(-((values[1:3] - centres) ** 2) / (2 * 0.02**2))
    np.testing.assert_allclose(bins[1:3], heights / heights.sum(1, keepdims=True), atol=1e-3)
    assert bins[[0, 3]].argmax(axis=1).tolist() == [0, 11]


@pytest.mark.parametrize(
    "trainer",
    [
        Nsr(bert="off"),
        Nsr(bert="off", highway=False, labels="difference"),
        Nrr(),
        NeuralRanking(),
        NsrPlus(listwise=1, picker=False),
        NsrPlus(listwise=0, members=3, relative=True),
    ],
)
def test_each_network_learns_a_planted_order(context, trainer):
    values = np.random.default_rng(0).random((1600, 3), np.float32)
    ranks = ranks_by(values[:, 0] - values[:, 1] / 2, [4] * 400, 0)
    model = trainer.learn(values[:1200], [], ranks[:300], context)
    guessed = ranks_by(model.score_features(values[1200:], [], [4] * 100), [4] * 100, 0)
    assert metrics(tallies(guessed, ranks[300:]))["kappa"] > 0.8


def test_the_picker_learns_first_choices_that_the_order_of_the_rest_belies(context):
    values = np.random.default_rng(0).random((300, 8, 2), np.float32)
    firsts = values[..., 0] == values[..., 0].max(axis=1, keepdims=True)
    ranks = ranks_by((values[..., 1] + firsts).ravel(), [8] * 300, 0)
    found = {}
    for picker in (False, True):
        model = NsrPlus(picker=picker).learn(values.reshape(-1, 2), [], ranks, context)
        scores = model.score_features(values.reshape(-1, 2), [], [8] * 300)
        found[picker] = metrics(tallies(ranks_by(scores, [8] * 300, 0), ranks))
    assert found[False]["p_at_1"] < 0.6 < 0.9 < found[True]["p_at_1"]
    assert found[True]["kappa"] > found[False]["kappa"]


def test_a_model_without_a_picker_is_a_linear_score(tmp_path):
    weights = {"linear": np.array([-2], np.float32)}
    ListRanker(["length"], weights, False, np.array([4], np.float32)).save(tmp_path / "ranker.wb")
    ranked = wordbench.load(tmp_path / "ranker.wb").rank(SENTENCE, "potent", ["strong", "hard"])
    assert ranked == [("hard", 0.5), ("strong", -0.5)]


def test_a_feature_that_never_varied_in_training_has_no_say(context):
    values = np.random.default_rng(0).random((900, 2), np.float32)
    ranks = ranks_by(values[:, 0], [3] * 300, 0)
    steady = np.column_stack([values[:, 0], values[::3, 1].repeat(3)])
    model = NsrPlus().learn(steady, [], ranks, context)
    guessed = ranks_by(model.score_features(values, [], [3] * 300), [3] * 300, 0)
    assert metrics(tallies(guessed, ranks))["kappa"] > 0.99


def test_shares_and_rivals_by_hand(monkeypatch):
    items = [ITEM, ITEM._replace(candidates=["alone"])]
    chances = np.array([[0.2, 0.1], [0.1, 0.3], [0.1, 0.5], [1e-9, 1]])
    vectors = np.array([[2, 0], [0, 1], [3, 4], [1, 1], [9, 9], [9, 9]])
    made = {"bert": np.log(chances), "gpt2": np.log(chances), "vectors": vectors}
    monkeypatch.setattr(features, "feature", lambda name, *rest: made[name])
    assert features._compute("share:bert", items, "cpu")[:, 2] == pytest.approx(
        [0.5, 0.25, 0.25, 1]
    )
    assert features._compute("share:gpt2", items, "cpu")[:, 2] == pytest.approx([0.2, 0.3, 0.5, 1])
    assert features._compute("rivals", items, "cpu") == pytest.approx([0.3, 0.4, 0.7, 0], abs=1e-6)


def test_words_keep_their_marks():
    assert words_of("बहुत अच्छा!") == ["बहुत", "अच्छा"]
    assert words_of("Nai\u0308ve well-lit it’s") == ["naïve", "well", "lit", "it's"]


@pytest.mark.parametrize("preset", [Nrr, NeuralRanking])
def test_presets_describe_their_options(preset):
    for name, field in preset.model_fields.items():
        assert field.description == Nsr.model_fields[name].description


def test_the_weighted_cosine_learns_which_dimensions_matter(context, monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(1500, 8))
    monkeypatch.setattr(features, "feature", lambda *arguments: vectors)
    terms = features.cosine_terms([ITEM._replace(candidates=list("abcd"))] * 300, "cpu")
    matter = np.array([1, 1, 1, 1, 0, 0, 0, 0], np.float32)
    truth = features.weighted_cosines(terms, matter)
    candidate, target = vectors[5, :4], vectors[1201, :4]
    assert truth[5] == pytest.approx(
        candidate @ target / np.linalg.norm([candidate, target], axis=1).prod()
    )
    plain = features.weighted_cosines(terms, np.ones(8, np.float32))[:, None]
    learnt = Nsr().learn(plain, terms, ranks_by(truth, [4] * 300, 0), context).weights["bert"]
    assert learnt[:4].min() > learnt[4:].max()


@pytest.mark.parametrize(("family", "related"), [("average", 550), ("max", 1000), ("sum", 1100)])
def test_frequency_mixes_in_the_stems_family(monkeypatch, family, related):
    counts = {"foolishness": 100, "foolish": 1000, "the": 10**6}
    monkeypatch.setattr(lexical, "_values", lambda name: counts)
    monkeypatch.setattr(lexical, "_by_stem", lexical._by_stem.__wrapped__)
    item = ITEM._replace(candidates=["Foolishness", "the foolishness", "qqq"])
    mixed = np.log10(1 + 0.75 * 100 + 0.25 * related)
    assert lexical.frequency([item], family, "0.25", "rarest") == pytest.approx([mixed, mixed, 0])


def test_bert_agrees_with_a_plain_call_whatever_shares_its_batch():
    tokenizer = transformers.AutoTokenizer.from_pretrained(transformer.BERT)
    plain = transformers.AutoModelForMaskedLM.from_pretrained(transformer.BERT)
    with torch.no_grad():
        masked = tokenizer(SENTENCE.replace("physician", "[MASK]"), return_tensors="pt")
        expected = plain(**masked).logits[0, 2].log_softmax(0)[tokenizer.vocab["doctor"]]
        filled = tokenizer(SENTENCE.replace("physician", "doctor"), return_tensors="pt")
        layers = plain(**filled, output_hidden_states=True).hidden_states[-4:]
    items = [ITEM, Substitution.find("word " * 5000 + "[MASK] end", "end", ["finish"])]
    scores = transformer.log_probabilities(transformer.BERT, items, "cpu")[:, 0]
    assert scores[0] == pytest.approx(expected.item(), abs=0.15)
    assert scores[0] > scores[1] + 5
    vector = torch.tensor(transformer.embeddings(transformer.BERT, items, "cpu")[0]).float()
    assert torch.cosine_similarity(vector, torch.cat(layers, 2)[0, 2], 0) > 0.999


def test_the_article_follows_the_candidate():
    model = transformer.load(transformer.BERT, "cpu")
    item = Substitution.find(SENTENCE, "potent", [])
    assert model.tokenizer.decode(model.parts(item, "effective")[0]).endswith(" an")


@pytest.fixture
def own_rankings(tmp_path):
    rows = [
        "The physician came .\tphysician\t1\t1:doctor\t2:physician\t3:medical practitioner",
        "They commence now .\tcommence\t1\t1:start\t2:begin\t3:commence\t4:inaugurate",
        "An enormous dog .\tenormous\t1\t1:big\t2:large\t3:enormous\t4:gargantuan",
        "We purchase food .\tpurchase\t1\t1:buy\t2:obtain\t3:purchase\t4:requisition",
    ]
    (tmp_path / "own.tsv").write_text("\n".join(rows))
    return tmp_path / "own.tsv"


def test_train_then_rank_and_propose(cli, tmp_path, own_rankings):
    cli(
        "train",
        "nsr-plus[features=wordfreq+shape+bert+rivals]",
        "-d",
        own_rankings,
        "-o",
        "ranker.wb",
    )
    candidates = ["efficacious", "strong", "very zorbly"]
    printed = cli("rank", "ranker.wb", SENTENCE, "potent", *candidates).stdout
    assert printed.startswith("strong\t")
    model = wordbench.load(tmp_path / "ranker.wb")
    assert "doctor" in [word for word, _ in model.rank(SENTENCE, "physician")[:3]]
    assert model.rank(SENTENCE, "potent remedy", ["cure"])[0][0] == "cure"
    with pytest.raises(InputError, match="'pot' does not occur"):
        model.rank(SENTENCE, "pot", candidates)
    with pytest.raises(InputError, match="proposals should be at least 1"):
        model.rank(SENTENCE, "potent", proposals=0)
    with pytest.raises(InputError, match="proposes no word"):
        model.rank("He lived from 1931 to 1987 .", "1987", proposals=1)


def test_nsr_with_real_bert_is_seeded_and_survives_saving(tmp_path, own_rankings):
    spec = "nsr[frequency=false,simple_wiki=false,ngram=false,lexicon=false,length=true]"
    wordbench.train(spec, own_rankings, threads=1, quiet=True).save(tmp_path / "ranker.wb")
    again = wordbench.train(spec, own_rankings, threads=1, quiet=True)
    assert np.array_equal(
        wordbench.load(tmp_path / "ranker.wb").score([ITEM], "cpu"), again.score([ITEM], "cpu")
    )
    assert again.weights["bert"].std() > 0
    frame = wordbench.evaluate(again, f"semeval12[data={own_rankings}]").set_index("metric")
    assert (frame.value["p_at_1"], frame.value["overlap"]) == (1, 1)


def test_features_of_a_set_are_computed_once(monkeypatch):
    items = [ITEM._replace(after=str(number)) for number in range(60)]
    first = features.feature("length", items, "cpu")
    monkeypatch.setattr(lexical, "length", None)
    assert np.array_equal(features.feature("length", items, "cpu"), first)


def test_without_the_extra_the_error_gives_the_command(monkeypatch, own_rankings):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install '\.\[neural\]'"):
        wordbench.train("nsr", own_rankings)


@pytest.mark.skipif(resolve_device("auto") == "cuda", reason="there is a GPU")
def test_an_absent_gpu_is_an_error(own_rankings):
    with pytest.raises(InputError, match="no GPU"):
        wordbench.train("nsr", own_rankings, device="cuda")


@pytest.mark.parametrize("shuffle", [None, 1])
def test_no_target_word_is_in_two_folds(mirror, shuffle):
    data = SemEval().read().for_training()
    uses = {
        (item.target.lower(), fold)
        for item, fold in zip(data.substitutions(), selection.folds_of(data, shuffle), strict=True)
    }
    assert len(uses) == len({target for target, _ in uses})
    assert len({fold for _, fold in uses}) == selection.FOLDS
