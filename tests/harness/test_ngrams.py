import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordbench.ngrams import Trigrams


@given(st.lists(st.text("abcd", max_size=9), max_size=9), st.integers(-1, 3), st.integers(-1, 3))
def test_chances_sum_to_one_in_any_context(prepared, lines, first, second):
    model = Trigrams.count(prepared("a a b b\n" + "".join(" ".join(line) + "\n" for line in lines)))
    words = np.arange(len(model.singles))
    chances = model.chances(np.full_like(words, first), np.full_like(words, second), words)
    assert chances.min() > 0
    assert chances.sum() == pytest.approx(1)


def test_a_chance_by_hand(prepared):
    model = Trigrams.count(prepared("a b c\na b c\na b a\n"), min_count=1)
    a, b, c = (np.array([model.words.index(word)]) for word in "abc")
    single = (1 + 1) / (6 + 5)  # c ends one of six distinct pairs, and five ids get one more
    pair = (1 - 0.75 + 0.75 * 2 * single) / 2
    assert model.chances(a, b, c) == pytest.approx((2 - 0.75 + 0.75 * 2 * pair) / 3)
