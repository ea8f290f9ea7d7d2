import pickle
import struct
import warnings
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import wordbench
from wordbench import InputError, InputWarning, WordVectors
from wordbench.vectors import facebook, parsing, reading


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "vectors.bin").write_bytes(content)
        return reading.read_vectors(tmp_path / "vectors.bin")

    return load


def as_dict(model):
    return dict(zip(model.words, model.vectors.tolist(), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        b"a 1 2\nb 3 4\n",
        b"2 2\na 1 2\nb 3 4",
        b"2 2 \r\na 1 2 \r\nb 3 4 \r\n",
        b"\xef\xbb\xbf2 2\n\na\t1.0\t+2\n\nb  .3e1 40E-1\n\n",
        b"2 2\na " + struct.pack("<2f", 1, 2) + b"\nb " + struct.pack("<2f", 3, 4) + b"\n",
        b"2 2\na " + struct.pack("<2f", 1, 2) + b"b " + struct.pack("<2f", 3, 4),
    ],
)
def test_the_same_vectors_however_they_were_saved(load, content):
    assert as_dict(load(content)) == {"a": [1, 2], "b": [3, 4]}


def test_only_ascii_separates(load):
    assert load("a 1 2\n.\u00a0. 3 4\nx\u0085y 7 8\n".encode()).words == [
        "a",
        ".\u00a0.",
        "x\u0085y",
    ]


@pytest.mark.parametrize("header", [b"2 2\n", b""])
def test_a_word_with_a_space(load, header):
    with pytest.warns(InputWarning, match="route 66"):
        model = load(header + b"ok 1 2\nroute 66 3 4\n")
    assert as_dict(model) == {"ok": [1, 2], "route 66": [3, 4]}


@pytest.mark.parametrize("between", [b"", b"\n"])
def test_floats_that_hold_separators(load, between):
    values = b" \n \n\n \n "
    model = load(b"2 2\na " + values + between + b"b " + values + between)
    assert model.words == ["a", "b"]
    assert model.vectors.tobytes() == values * 2


def test_words_cut_inside_a_character_stay_apart(load):
    one = struct.pack("<f", 1)
    with pytest.warns(InputWarning, match="2 words") as caught:
        model = load(b"2 1\nab\xd0 " + one + b"\nab\xd1 " + one + b"\n")
    assert len(caught) == 1
    assert len(set(model.words)) == 2


def test_the_first_of_a_repeated_word_is_kept(load):
    with pytest.warns(InputWarning, match="'a'") as caught:
        assert as_dict(load(b"3 2\na 1 0\na 0 1\nb 5 5\n")) == {"a": [1, 0], "b": [5, 5]}
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"3 2\na 1 2\n", "promises 3 rows, and there are 1"),
        (b"1 2\na 1 2\nb 1 2\n", "promises 1 rows, and there are 2"),
        (b"1000000000000 2\na 1 2\n", "1,000,000,000,000 rows, and there are 1"),
        (b"2 2\na " + bytes(8) + b"b " + bytes(5), "promises 2 rows, and there are 1"),
        (b"2 2\na 1 2 3\nb 1 2 3\n", "promises 2 numbers a row, not 3"),
        (b"a 1 2\nb 1 2\nc 1", "line 3: 1 numbers"),
        (b"2 2\na 1 2\nb nan 2\n", "line 3: 'nan'"),
        (b"a 1 2\n\nb 1e40 2\n", "line 3: '1e40'"),
        (b"1 1\na " + struct.pack("<f", np.inf), "entry 1"),
        (b"2 2\na " + bytes(12) + b"\nb " + bytes(12), "4 bytes follow the 2 rows of 2"),
        (b"2 2\ra 1 2\rb 3 4\r", "end in CR"),
        (b"<!DOCTYPE html><html>", "a web page"),
        (pickle.dumps({"a": 1}), "a pickle"),
        (b"just some prose\n", "not a file of word vectors"),
        (b"", "not a file of word vectors"),
    ],
)
def test_bad_files_are_refused(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


@given(st.binary(max_size=60) | st.text("ab 01.e-\n", max_size=60).map(str.encode), st.booleans())
def test_any_bytes_load_or_are_refused(load, content, header):
    with warnings.catch_warnings(action="ignore"):
        try:
            model = load(b"2 2\n" * header + content)
        except InputError as error:
            assert "vectors.bin" in str(error)
        else:
            assert np.isfinite(model.vectors).all()


FINITE = st.floats(width=32, allow_nan=False, allow_infinity=False)


@given(
    arrays(np.float32, st.tuples(st.just(4), st.integers(2, 9)), elements=FINITE),
    st.sampled_from([".bin", ".vec", ".glove", ".wb", ".bin.gz", ".txt.xz"]),
)
def test_every_format_brings_the_values_back_exactly(tmp_path, vectors, suffix):
    model = WordVectors(["nan", "Жук", "7", "a|b"], vectors)
    model.save(tmp_path / f"model{suffix}")
    assert as_dict(wordbench.load(tmp_path / f"model{suffix}")) == as_dict(model)


@pytest.mark.parametrize("suffix", [".bin", ".vec"])
def test_files_pass_to_and_from_gensim(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(reading, "_BLOCK", 10_000)
    vectors = np.random.default_rng(0).normal(size=(900, 17))
    model = WordVectors([f"é{n}" for n in range(900)], vectors)
    model.save(tmp_path / f"ours{suffix}")
    theirs = KeyedVectors.load_word2vec_format(tmp_path / f"ours{suffix}", binary=suffix == ".bin")
    theirs.save_word2vec_format(str(tmp_path / "theirs"), binary=suffix == ".bin")
    assert theirs.index_to_key == model.words
    assert as_dict(wordbench.load(tmp_path / "theirs")) == as_dict(model)


@pytest.mark.parametrize("word", ["new york", "a\nb", "\ud800", "é" * 40_000], ids=range(4))
def test_a_word_that_the_format_cannot_hold_leaves_the_old_file(tmp_path, word):
    (tmp_path / "model.bin").write_text("old")
    model = WordVectors([word], [[1.0]])
    with pytest.raises(InputError, match=repr(word[:80]).replace("\\", "\\\\")):
        model.save(tmp_path / "model.bin")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    model.save(tmp_path / "model.wb")
    assert wordbench.load(tmp_path / "model.wb").words == [word]


@pytest.mark.parametrize(
    "start", [b"", b"a 1 2\n" * 60, b"2 2\na " + bytes(8)], ids=["first", "text", "binary"]
)
def test_a_word_of_100_mb_is_refused_with_the_limit(load, tmp_path, start):
    with pytest.raises(InputError, match="limit of 65,536 bytes"):
        load(start + b"x" * 100_000_000 + b" 1 2\n")
    (tmp_path / "vectors.bin").unlink()


NUMBERS = st.from_regex(r"[+-]?[0-9]{0,25}\.?[0-9]{0,25}([eE][+-]?[0-9]{0,3})?", fullmatch=True)


@given(st.lists(NUMBERS | st.text("1.e+-x", min_size=1, max_size=6), min_size=1, max_size=20))
def test_the_kernel_reads_numbers_as_python_does(fields):
    for field in fields:
        vectors, spans = np.empty((1, 1), np.float32), np.empty((1, 2), np.int64)
        data = np.frombuffer(f"a {field}\n".encode(), np.uint8)
        rows, _ = parsing.parse_rows(data, 0, vectors, spans)
        try:
            with np.errstate(over="ignore"):
                expected = np.float32(float(field))
        except ValueError:
            expected = np.nan
        assert rows == np.isfinite(expected)
        assert not rows or vectors[0, 0] == pytest.approx(expected, rel=2e-7, abs=1e-44)


@pytest.mark.parametrize("name", ["lee_fasttext_new.bin", "toy-model.bin"])
def test_a_fasttext_model_equals_gensims(monkeypatch, name):
    monkeypatch.setattr(reading, "_BLOCK", 500)
    monkeypatch.setattr(facebook, "_BLOCK", 500)
    ours, theirs = wordbench.load(datapath(name)), load_facebook_vectors(datapath(name))
    assert ours.words == theirs.index_to_key
    words = [word for word in [*ours.words, "unheard"] if word != "</s>"]
    np.testing.assert_allclose([ours[word] for word in words], theirs[words], atol=1e-5)


@pytest.mark.parametrize(("size", "what"), [(200, "291 words"), (6500, "391 rows")])
def test_a_cut_fasttext_model_gives_both_counts(load, size, what):
    with pytest.raises(InputError, match=rf"promises {what}, and there are \d"):
        load(Path(datapath("crime-and-punishment.bin")).read_bytes()[:size])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["fasttext", "wordbench"])
@given(st.lists(st.tuples(st.integers(4, 700), st.integers(0, 255)), max_size=4), st.integers(4))
def test_a_damaged_model_loads_or_is_refused(tmp_path, kind, changes, size):
    path = tmp_path / "model"
    WordVectors(["a", "b"], np.ones((2, 60))).save(path)
    source = Path(datapath("crime-and-punishment.bin")) if kind == "fasttext" else path
    content = bytearray(source.read_bytes())
    for at, value in changes:
        content[at] = value
    path.write_bytes(content[:size])
    try:
        model = wordbench.load(path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert len(model) == (291 if kind == "fasttext" else 2)


def test_an_early_fasttext_model_is_named():
    from gensim.test.utils import datapath

    with pytest.raises(InputError, match="before 2017"):
        wordbench.load(datapath("lee_fasttext.bin"))
