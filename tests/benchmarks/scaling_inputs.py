"""Seeded files of any size for each reader. A size counts tokens, rows, variants or commits."""

import copy
import itertools
import json
import struct

import numpy as np

from wordbench import Corpus, WordVectors
from wordbench.corpus.datasets import TextFiles
from wordbench.engine.store import OUTCOME_FILE, Store
from wordbench.files import write_json
from wordbench.resources import Resources
from wordbench.results import Outcome
from wordbench.vectors.conditional import ConditionalVectors, Examples
from wordbench.vectors.facebook import MARK
from wordbench_tasks.similarity import Similarity

from .test_reports import figures


def words(random, count, vocabulary=50_000):
    ranks = (vocabulary ** random.random(count)).astype(int)  # Zipf's law
    return [f"w{rank}" for rank in ranks.tolist()]


def lines(random, tokens, length=100):
    drawn = words(random, tokens)
    return [" ".join(drawn[start : start + length]) for start in range(0, tokens, length)]


def rows(random, count, columns):
    return zip(*(words(random, count) for _ in range(columns)), strict=True)


def write(path, texts):
    path.write_text("".join(f"{text}\n" for text in texts))


def text(path, random, tokens):
    write(path, lines(random, tokens))


def distinct_words(path, random, count):
    write(path, (f"Word{number}" for number in random.permutation(count).tolist()))


def jsonl(path, random, tokens):
    write(
        path, (json.dumps({"text": each, "label": len(each) % 3}) for each in lines(random, tokens))
    )


def wiki(path, random, tokens):
    write(path, (f'<doc id="1">\n{each}\n</doc>' for each in lines(random, tokens)))


def text_and_its_model(path, random, tokens):
    """The model is untrained, and the text is prepared outside the cache."""
    text(path, random, tokens)
    prepared, read_as = path.with_name("prepared"), (tokens, 1, 3, False)
    prepared.mkdir()
    TextFiles(path=path).prepare(prepared)
    known = Examples.of(Corpus.open(prepared), *read_as).words
    values = random.standard_normal((len(known), 100), np.float32)
    model = ConditionalVectors(known, values, read_as, "l2", np.ones(len(known)))
    model.output_vectors = values
    model.save(path.with_name("model"))


def folder(path, random, files):
    path.mkdir()
    for number, line in enumerate(lines(random, 100 * files)):
        (path / f"{number}.txt").write_text(line)


def bags(path, random, count):
    entries = zip(range(count), random.integers(1, 50_000, count).tolist(), strict=True)
    body = (f"{number // 100 + 1} {word} 2" for number, word in entries)
    write(path, [count // 100 + 1, 50_000, count, *body])


def pairs(path, random, count):
    write(path, (f"{a},{b},{len(a + b)}.5" for a, b in rows(random, count, 2)))


def analogies(path, random, count):
    write(path, map(" ".join, rows(random, count, 4)))


def labels(path, random, count):
    write(path, (f"{word},c{len(word)}" for word in words(random, count)))


def phrases(path, random, count):
    write(path, (f"{each},c{len(each) % 2}" for each in lines(random, 20 * count, 20)))
    write(path.with_name("buckets"), ["w1,c0", "w2,c0", "w3,c1", "w4,c1"])


def queries(path, random, count):
    write(path, (f"w{a} - w{b} + w29" for a, b in random.integers(29, size=(count, 2)).tolist()))


def word_values(path, random, count):
    write(path, (f"w{row}\t{value}" for row, value in enumerate(random.random(count).tolist())))


def word_list_and_rankings(path, random, count):
    word_values(path.with_name("list"), random, 10 * count)
    rankings(path, random, count)


def rankings(path, random, count):
    sentences = lines(random, 20 * count, 20)
    write(path, (f"{each}\t{each.split()[3]}\t3\t1:big\t2:large\t3:vast" for each in sentences))


def edges(path, random, count):
    ends = random.integers(count // 20, size=(count, 2)).tolist()
    write(path, (f"{first} {second}" for first, second in ends))


def labelled_graph(path, random, count):
    edges(path, random, count)
    write(path.with_name("labels"), (f"{node} c{node % 5}" for node in range(count // 20)))


def vectors(path, random, count, format="word2vec-text"):
    values = random.standard_normal((count, 100), np.float32)
    WordVectors([f"w{row}" for row in range(count)], values).save(path, format)


def binary_vectors(path, random, count):
    vectors(path, random, count, "word2vec-binary")


def facebook_vectors(path, random, count):
    """It has as many buckets as words."""
    settings = struct.pack("<13id", 12, 100, *[1] * 7, count, 3, 6, 100, 0)
    entries = b"".join(b"w%d" % row + bytes(10) for row in range(count))
    vocabulary = struct.pack("<3i2q", count, count, 0, count, -1) + entries
    rows = random.standard_normal((2 * count, 100), np.float32)
    matrix = struct.pack("<?2q", False, *rows.shape) + rows.tobytes()
    path.write_bytes(MARK + settings + vocabulary + matrix)


def store(path, random, variants, commits=1):
    """Each variant has five seeds at each commit, with random scores and costs."""
    opened = Store.open(path, create=True)
    for commit in range(commits):
        steps = []
        for dim, seed, task in itertools.product(
            range(variants), range(5), (Similarity, Resources)
        ):
            variant, key = f"skipgram[dim={dim}]", f"{path.name}-{commit}-{len(steps)}"
            step = {"trainer": "skipgram", "params": {"dim": dim}, "variant": variant, "key": key}
            step |= {"recipe": f"{variant}{path.name}{commit}", "model": "word vectors"}
            step |= {"data": "text8", "data_digest": "d", "held_out": False, "task_params": {}}
            step |= dict.fromkeys(("task", "task_label", "task_digest", "task_recipe"), task.name)
            steps.append(step | {"seed": seed, "threads": 1, "device": "cpu"})
            outcome = Outcome(figures(task, random), provenance={"machine": "m"})
            opened.step_folder(key).mkdir(parents=True)
            (opened.step_folder(key) / OUTCOME_FILE).write_text(json.dumps(vars(outcome)))
        run = {"time": f"{2000 + commit}-01-01T00:00:00", "commit": f"c{commit}", "steps": steps}
        write_json(path / "runs" / f"{commit:06}.json", run | {"suite": {}, "command": None})


def two_stores(path, random, variants):
    """They have the same figures, so that the comparison passes."""
    store(path.with_name("base"), copy.deepcopy(random), variants)
    store(path, random, variants)


def commits(path, random, count):
    store(path, random, 2, count)
