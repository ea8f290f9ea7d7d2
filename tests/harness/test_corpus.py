import json
import tracemalloc
import unicodedata
from collections import Counter

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from wordbench import InputError
from wordbench.corpus import layouts, tokenizer
from wordbench.corpus.corpus import LINE_END
from wordbench.corpus.datasets import TokenLists

TOKENS = ["words", "ascii", "spaces", "given"]


def spelt(corpus, spans=None):
    words = corpus.words()
    return [[words[i] for i in span] for span in spans or corpus.documents()]


def obvious_tokens(line):
    letter, alone = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}]]", r"[\p{Han}\p{Hiragana}]"
    inside = rf"(?:{letter}|\p{{M}})"
    word = rf"{letter}(?:['’_]?{inside})*|{alone}\p{{M}}*"
    found = regex.findall(word, line, flags=regex.VERSION1)
    return [unicodedata.normalize("NFC", token.lower().replace("’", "'")) for token in found]


@given(st.text("aB1'’_ .\néЖ\u0301हि語の😀𐐀", max_size=200), st.integers(1, 40))
def test_tokens_match_a_regular_expression_wherever_the_text_is_cut(
    prepared, monkeypatch, text, block
):
    monkeypatch.setattr(layouts, "BLOCK", block)
    monkeypatch.setattr(tokenizer, "BLOCK", block)
    text = f"first\n{text}\n"
    corpus = prepared(text)
    expected = [obvious_tokens(line) for line in text.split("\n")[:-1]]
    assert spelt(corpus) == expected
    counts = Counter(token for line in expected for token in line)
    assert dict(zip(corpus.words(), corpus.counts, strict=True)) == counts
    assert list(corpus.counts) == sorted(corpus.counts, reverse=True)


@pytest.mark.parametrize(
    ("text", "options", "tokens"),
    [
        ("Ёжик в ТУМАНЕ", {}, "ёжик в тумане"),
        ("हिन्दी भाषा।", {}, "हिन्दी भाषा"),
        ("Don’t ‘quote’ cafe\u0301 café", {}, "don't quote café café"),
        ("null NA nan true", {}, "null na nan true"),
        ("Zürich B12", {"tokens": "ascii"}, "z rich b"),
        ("<unk> U.S. a\u00a0b", {"tokens": "spaces", "case": "keep"}, "<unk> U.S. a\u00a0b"),
        ("\ufeffone\x1etwo", {}, "one two"),
    ],
)
def test_scripts_and_options(prepared, text, options, tokens):
    assert spelt(prepared(text, **options)) == [tokens.split(" ")]


def test_many_long_words_that_share_a_start_stay_apart(prepared):
    words = [f"abcdefghijklmnop{number}" for number in range(60_000)]
    assert spelt(prepared(" ".join(words * 2))) == [words * 2]


DOCUMENTS = [[["one", "two"], ["three"]], [["four"]]]
LAYOUTS = {
    "wiki": ('<doc id="1" title="x">\nOne two\nthree\n</doc>\n<doc id="2">\nfour\n</doc>\n', {}),
    "jsonl": ('{"text": "One two\\nthree"}\n\n{"id": 2, "text": "four"}', {}),
    "field": ('{"body": "One two\\nthree"}\n{"body": ["four"]}\n', {"field": "body"}),
    "paragraphs": ("\n\nOne two\nthree\n \n\n\nfour\n\n", {"documents": "paragraph"}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("suffix", "newline"), [("", "\n"), (".gz", "\r\n"), (".xz", "\r")])
def test_layouts_give_the_same_documents(prepared, tmp_path, layout, suffix, newline):
    text, options = LAYOUTS[layout]
    with xopen(tmp_path / f"corpus{suffix}", "wb", threads=0) as file:
        file.write(text.replace("\n", newline).encode())
    corpus = prepared(tmp_path / f"corpus{suffix}", **options)
    assert spelt(corpus) == [["one", "two", "three"], ["four"]]
    assert [line for line in spelt(corpus, corpus.lines()) if line] == DOCUMENTS[0] + DOCUMENTS[1]


def test_each_file_of_a_folder_is_a_document(prepared, tmp_path):
    (tmp_path / "b").mkdir()
    for name, text in {"a.txt": "one\ntwo", "b/c.txt": "three", ".DS_Store": "\0"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert spelt(prepared(tmp_path)) == [["one", "two"], ["three"]]


def test_token_lists_are_taken_as_they_are(prepared, tmp_path):
    documents = [["New York", "\n", "é"], [], ["a\rb"]]
    assert spelt(prepared(TokenLists.spool(iter(documents), tmp_path / "spool"))) == documents
    with pytest.raises(InputError, match="Document 2 is not a list of words"):
        TokenLists.spool([["a"], "a sentence"], tmp_path / "spool")


def test_held_out_documents_leave_the_counts(prepared):
    corpus = prepared("".join(f"w{n} all\n" for n in range(200)), held_out=0.1)
    train, test = spelt(corpus), spelt(corpus.split("test"))
    assert len(test) == 19
    assert sorted(train + test) == sorted([f"w{n}", "all"] for n in range(200))
    assert len(corpus.vocabulary()) == 182
    with pytest.raises(InputError, match="no test split"):
        corpus.for_training().split("test")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"ok\nok\ncaf\xe9\n", {}, "line 3.*encoding"),
        ("words".encode("utf-16"), {}, "UTF-16"),
        (b'{"text": "a"}\n{"text": \n', {}, "line 2: not valid JSON"),
        (b'{"texts": "a"}\n', {}, "line 1: there is no field 'text'.*'texts'"),
        (json.dumps([{"text": "a"}]).encode(), {}, "JSON Lines"),
        (b"a b c d", {"max_vocabulary": 3}, "max_vocabulary"),
        (b'{"text": ' + b"[" * 100_000, {}, "line 1: not valid JSON"),
        (b"\x1f\x8b\x08\x00cut short", {}, "corpus"),
    ],
    ids=range(8),
)
def test_bad_text_is_refused(prepared, tmp_path, content, options, message):
    (tmp_path / "corpus").write_bytes(content)
    with pytest.raises(InputError, match=message):
        prepared(tmp_path / "corpus", **options)


def test_memory_does_not_grow_with_one_long_line(prepared, tmp_path):
    stretch = " ".join(f"w{n}" for n in np.random.default_rng(0).integers(999, size=100_000)) + " "
    peaks = []
    for repeats in (5, 5, 50):
        (tmp_path / "line").write_text(stretch * repeats)
        tracemalloc.start()
        corpus = prepared(tmp_path / "line")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert corpus.token_count == 5_000_000
    assert peaks[2] < 1.2 * peaks[1]


def test_a_folders_name_labels_every_document_of_its_files(prepared, tmp_path):
    for name, text in {"x/a": "one\ntwo\n", "x/b": "", "y/c": "three\n\nfour"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(prepared(tmp_path, label="folder").labels()) == list("xxy")
    assert list(prepared(tmp_path, label="folder", documents="line").labels()) == list("xxyyy")


@given(st.binary(max_size=40) | st.text(max_size=40).map(str.encode), st.sampled_from(TOKENS))
def test_any_bytes_are_tokenised_or_refused(monkeypatch, content, tokens):
    monkeypatch.setattr(tokenizer, "BLOCK", 4)
    reader = tokenizer.Tokenizer(tokens, 100)
    try:
        ids = np.concatenate(list(reader.encode([content])))
    except InputError:
        assert content.decode(errors="ignore").encode() != content
    else:
        assert set(ids[ids < LINE_END]) == set(range(len(reader)))
        assert len(reader.normalised(lower=True)[1]) == len(reader)


@pytest.mark.parametrize("start", [b"", b'{"text": "'], ids=["plain", "jsonl"])
def test_a_token_of_100_mb_is_refused_with_the_limit(prepared, tmp_path, start):
    (tmp_path / "corpus").write_bytes(start + b"x" * 100_000_000 + b'"}')
    with pytest.raises(InputError, match=r"corpus: the token 'x+'.* limit of 65,536 bytes"):
        prepared(tmp_path / "corpus")
    (tmp_path / "corpus").unlink()
