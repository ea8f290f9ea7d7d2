"""Find where each analogy's answer ranks.

Questions share few words, so one product gives those words' cosines with a block of the
vocabulary, and each question is then three row reads. Nothing is sorted: it is enough to count
the rivals that score as high as the answer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from wordbench import WordVectors
from wordbench.kernels import inline, kernel, run_threads, simd
from wordbench.kernels.simd import LANES
from wordbench.vectors.model import Matrix, unit_rows
from wordbench.vectors.questions import Analogies

Integers = NDArray[np.int64]

TOP = 10
_SHIFT = np.float32(1 + 2e-6)  # 3CosMul moves cosines to [0, 1] and adds 1e-6 below the line
_WORDS_AT_ONCE = 4096
_BLOCK = 512
_BLAS = ThreadpoolController()


class Questions(NamedTuple):
    prompts: Integers
    """For a, b and c: rows of the unit vectors that were multiplied."""
    rows: Integers
    """Rows of the model: for each question, those of a, b and c, then those of its answers."""
    bounds: Integers
    """For each question: where in `rows` it starts, where its answers start, and where it ends."""
    bars: Matrix
    """The best answer's score by 3CosAdd and by 3CosMul."""


def count_rivals(
    model: WordVectors, data: Analogies, candidates: int, threads: int
) -> tuple[Integers, NDArray[np.bool_]]:
    """Return each question's rivals by both methods (exact below `TOP`), and which are covered."""
    found = model.find(data.words, candidates)
    sizes = np.array([len(rows) for rows in found])
    word_starts = np.concatenate([[0], np.cumsum(sizes)])
    word_rows = np.array([row for rows in found for row in rows], np.int64)
    vectors, known = model.lookup(data.words, found)
    answerable = np.add.reduceat(sizes[data.answers], data.answer_starts[:-1])
    covered = known[data.prompts].all(axis=1) & (answerable > 0)

    rivals = np.full((len(covered), 2), TOP)
    pending = [np.flatnonzero(covered)] if covered.any() else []
    while pending:
        asked = pending.pop()
        used = np.bincount(data.prompts[asked].ravel(), minlength=len(sizes)) > 0
        if used.sum() > _WORDS_AT_ONCE:
            pending += np.array_split(asked, 2)
            continue
        questions = Questions(
            (np.cumsum(used) - 1)[data.prompts[asked]],
            np.empty(sizes[data.prompts[asked]].sum() + answerable[asked].sum(), np.int64),
            np.empty((len(asked), 3), np.int64),
            np.full((len(asked), 2), -np.inf, np.float32),
        )
        _list_rows(
            asked, data.prompts, data.answers, data.answer_starts, word_starts, word_rows, questions
        )
        rivals[asked] = _search(
            model.vectors[:candidates], unit_rows(vectors[used]), questions, threads
        )
    return rivals, covered


def _search(vocabulary: Matrix, words: Matrix, questions: Questions, threads: int) -> Integers:
    needed, places = np.unique(questions.rows, return_inverse=True)
    _set_bars(words, unit_rows(vocabulary[needed]), places, questions)
    cosines = [simd.aligned_zeros((len(words), _BLOCK + LANES)) for _ in range(threads)]
    rivals = np.zeros((threads, len(questions.bars), 2), np.int64)

    def search_block(thread: int, first: int) -> None:
        block = unit_rows(vocabulary[first : first + _BLOCK])
        np.matmul(words, block.T, out=cosines[thread][:, : len(block)])
        cosines[thread][:, len(block) :] = np.nan
        _count(cosines[thread], first, questions, rivals[thread])

    with _BLAS.limit(limits=1):
        run_threads(search_block, range(0, len(vocabulary), _BLOCK), threads)
    total: Integers = rivals.sum(axis=0)
    total[np.isinf(questions.bars)] = TOP  # the answer is one of the question's own words
    return total


@kernel
def _list_rows(
    asked: Integers,
    prompts: Integers,
    answers: Integers,
    answer_starts: Integers,
    word_starts: Integers,
    word_rows: Integers,
    questions: Questions,
) -> None:
    end = 0
    for i, question in enumerate(asked):
        accepted = answers[answer_starts[question] : answer_starts[question + 1]]
        for part in range(2):
            questions.bounds[i, part] = end
            for word in accepted if part else prompts[question]:
                for at in range(word_starts[word], word_starts[word + 1]):
                    questions.rows[end] = word_rows[at]
                    end += 1
        questions.bounds[i, 2] = end


@inline
def _dots(words: Matrix, prompt: Integers, answer: Matrix) -> tuple[float, float, float]:
    a = b = c = 0.0
    for at in range(len(answer)):
        a += words[prompt[0], at] * answer[at]
        b += words[prompt[1], at] * answer[at]
        c += words[prompt[2], at] * answer[at]
    return a, b, c


@kernel
def _set_bars(words: Matrix, answers: Matrix, places: Integers, questions: Questions) -> None:
    for i in range(len(questions.bars)):
        start, middle, end = questions.bounds[i]
        for at in range(middle, end):
            is_asked = False
            for own in range(start, middle):
                is_asked |= places[own] == places[at]
            if not is_asked:
                a, b, c = _dots(words, questions.prompts[i], answers[places[at]])
                # A hair lower, so that an exact tie counts against the answer however it rounds.
                questions.bars[i, 0] = max(questions.bars[i, 0], b - a + c - 1e-6)
                ratio = (b + 1) * (c + 1) / (a + _SHIFT)
                questions.bars[i, 1] = max(questions.bars[i, 1], ratio * (1 - 1e-6))


@kernel
def _count(cosines: Matrix, first: int, questions: Questions, rivals: Integers) -> None:
    width = cosines.shape[1]
    for i in range(len(rivals)):
        if rivals[i, 0] >= TOP and rivals[i, 1] >= TOP:
            continue
        a, b, c = questions.prompts[i]
        add_bar, mul_bar = questions.bars[i]
        by_add = by_mul = 0
        for at in range(0, _BLOCK, LANES):
            to_a = simd.load(cosines, a * width, at)
            to_b = simd.load(cosines, b * width, at)
            to_c = simd.load(cosines, c * width, at)
            by_add += simd.count_at_least(to_b - to_a + to_c, add_bar)
            by_mul += simd.count_at_least((to_b + 1.0) * (to_c + 1.0), (to_a + _SHIFT) * mul_bar)
        if by_add or by_mul:  # the question's own words and its answers are no rivals
            start, _, end = questions.bounds[i]
            for at in range(start, end):
                column = questions.rows[at] - first
                if 0 <= column < _BLOCK and _is_first(questions.rows, start, at):
                    x, y, z = cosines[a, column], cosines[b, column], cosines[c, column]
                    one = np.float32(1)
                    by_add -= y - x + z >= add_bar
                    by_mul -= (y + one) * (z + one) >= (x + _SHIFT) * mul_bar
        rivals[i, 0] += by_add
        rivals[i, 1] += by_mul


@inline
def _is_first(rows: Integers, start: int, at: int) -> bool:
    for earlier in range(start, at):  # noqa: SIM110, as numba has no generators here
        if rows[earlier] == rows[at]:
            return False
    return True
