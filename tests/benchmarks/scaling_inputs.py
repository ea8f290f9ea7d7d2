"""Seeded files of any size for each reader. A size counts tokens, or rows."""

import json

import numpy as np

from wordbench import WordVectors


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


def word_values(path, random, count):
    write(path, (f"w{row}\t{value}" for row, value in enumerate(random.random(count).tolist())))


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
