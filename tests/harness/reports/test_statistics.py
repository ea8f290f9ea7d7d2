import numpy as np
import pytest
from scipy import stats

from wordbench import Metric, Results
from wordbench.items import item_error, of_sums
from wordbench.stats import Sample, Sampler, difference, holm, mean, on_common_items, ratio
from wordbench_tasks.similarity import Similarity, spearman_per_item


def samples(results):
    sample, scores = Sampler(results), [row for row in results.rows if row["task"] == "t"]
    names = dict.fromkeys(row["variant"] for row in scores)
    return [sample([row for row in scores if row["variant"] == name]) for name in names]


def test_seeds_alone_give_students_interval_and_welchs_test():
    one, other = [3.1, 2.7, 3.6, 3.3], [2.0, 2.9, 1.1, 2.4, 2.2, 1.7]
    assert mean(Sample(one)).interval() == pytest.approx(
        tuple(stats.ttest_1samp(one, 0).confidence_interval())
    )
    ours, welch = (
        difference(Sample(one), Sample(other)),
        stats.ttest_ind(one, other, equal_var=False),
    )
    assert ours.p_value() == pytest.approx(welch.pvalue)
    assert ours.interval() == pytest.approx(tuple(welch.confidence_interval()))


def test_a_lone_seed_borrows_the_other_sides_spread_and_two_tell_nothing():
    many = [2.0, 2.9, 1.1, 2.4]
    assert difference(Sample([5.0]), Sample(many)).p_value() == pytest.approx(
        stats.ttest_ind([5.0], many).pvalue
    )
    assert difference(Sample([5.0]), Sample([1.0])).p_value() == 1
    assert ratio(Sample([5.0]), Sample([1.0])).interval() == (0, np.inf)


def test_items_alone_give_the_paired_t_test(with_items):
    random = np.random.default_rng(0)
    first = random.normal(size=(1, 80))
    second = first + random.normal(0.05, 0.2, size=(1, 80))
    found = difference(*samples(with_items(a=first, b=second)))
    assert found.p_value() == pytest.approx(stats.ttest_rel(first[0], second[0]).pvalue, rel=1e-4)
    assert not found.over_seeds


@pytest.mark.parametrize(("of_seeds", "of_items"), [(0.5, 0), (0, 1), (0.15, 1)])
def test_intervals_cover_the_truth_whichever_source_of_noise_leads(with_items, of_seeds, of_items):
    random, hits = np.random.default_rng(1), []
    for _ in range(400):
        scores = {
            name: level
            + random.normal(0, of_seeds, (5, 1))
            + random.normal(0, of_items, (1, 200))
            + random.normal(0, 0.3, (5, 200))
            for name, level in (("a", 6), ("b", 4))
        }
        a, b = samples(with_items(**scores))
        intervals = [each.interval() for each in (mean(a), difference(a, b), ratio(a, b))]
        hits.append([low < t < high for (low, high), t in zip(intervals, (6, 2, 1.5), strict=True)])
    assert np.mean(hits, axis=0) == pytest.approx([0.955] * 3, abs=0.03)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


@pytest.mark.parametrize("levels", [1000, 1])
def test_spearmans_error_is_the_bootstraps(levels):
    random = np.random.default_rng(2)
    cosines = random.normal(size=300)
    pairs = np.column_stack([cosines, np.round(levels * (cosines + random.normal(size=300)))])
    rho = stats.spearmanr(pairs).statistic
    assert spearman_per_item(pairs).mean() == pytest.approx(rho)
    draws = stats.rankdata(pairs[random.integers(300, size=(3000, 300))], axis=1)
    resampled = stats.pearsonr(draws[..., 0], draws[..., 1], axis=1).statistic
    assert item_error(Similarity.metrics[0], pairs, rho) == pytest.approx(resampled.std(), rel=0.04)


def test_the_error_of_a_formula_of_sums_is_the_bootstraps():
    random = np.random.default_rng(3)
    tokens = random.integers(1, 200, 400)
    items = np.column_stack([-tokens * random.normal(7, 0.5, 400), tokens])

    def formula(likelihood, count):
        return np.exp(-likelihood / count)

    resampled = formula(*items[random.integers(400, size=(4000, 400))].sum(axis=1).T)
    found = item_error(Metric("p", per_item=of_sums(formula)), items, formula(*items.sum(axis=0)))
    assert found == pytest.approx(resampled.std(), rel=0.04)


def test_items_that_do_not_give_the_value_are_not_used():
    assert item_error(Metric("f1"), [0, 1, 1, 1], 0.5) is None
    assert item_error(Metric("f1"), [[0, 1], [1, 1]], 0.75) is None
    assert item_error(Metric("accuracy"), [0, 1, np.nan], 0.5) == pytest.approx(0.5)


def test_common_items_are_scored_anew_even_by_a_correlation(rows):
    random = np.random.default_rng(4)
    pairs = random.normal(size=(2, 50, 2)).astype(np.float32)
    pairs[0, :10, 0] = pairs[1, 45:, 0] = np.nan
    found = [
        rows(
            name, "spearman", [stats.spearmanr(own, nan_policy="omit").statistic], task="similarity"
        )
        for name, own in zip("ab", pairs, strict=True)
    ]
    items = {own[0]["key"]: {"spearman": each} for own, each in zip(found, pairs, strict=True)}
    again = on_common_items(list(map(Sampler(Results([], items=items.get)), found)))
    assert [each.mean for each in again] == pytest.approx(
        [stats.spearmanr(own[10:45]).statistic for own in pairs]
    )
