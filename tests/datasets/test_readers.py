import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordbench import InputError, InputWarning
from wordbench.vectors.questions import Labelled, WordPairs
from wordbench_datasets.analogies import read_analogies
from wordbench_datasets.bags import UciFiles
from wordbench_datasets.graphs import EdgeList
from wordbench_datasets.labelled import read_labelled
from wordbench_datasets.lexicons import LexiconFile
from wordbench_datasets.pairs import read_pairs
from wordbench_datasets.rankings import read_rankings
from wordbench_datasets.tables import read_table


@pytest.mark.parametrize(
    "text",
    [
        "cat\tdog\t7.5\nnull\tnan\t1.25\nNA\ttrue\t3\n",
        "cat  dog 7.5 \r\n\r\nnull nan 1.25\r\nNA true 3",
        "cat dog 7,5\nnull nan 1,25\nNA true 3\n",
        "\ufeffWord 1;Word 2;Score\ncat;dog;7,5\nnull;nan;1,25\n;;\nNA;true;3\n",
        'w1,w2,sim\ncat,dog,"7,5"\n"null", nan,"1,25"\nNA,true,3\n',
        "My pairs,,\n\n,word1,word2,mean\n0,cat,dog,7.5\n1,null,nan,1.25\n2,NA,true,3\n",
        "# a comment\ncat\tdog\tN\t7.5\t1\nnull\tnan\tN\t1.25\t2\nNA\ttrue\tA\t3\t4\n",
        "pos,word1,word2,raters,score\nN,cat,dog,9,7.5\nN,null,nan,8,1.25\nA,NA,true,9,3\n",
        "w1,w2,n,score\ncat,dog,,7.5\nnull,nan,4,1.25\nNA,true,5,3\n",
        "w1,w2,rating_sd,rating_mean\ncat,dog,1,7.5\nnull,nan,4,1.25\nNA,true,5,3\n",
        "pos,first,second,score\nN,cat,dog,7.5\nN,null,nan,1.25\nA,NA,true,3\n",
        "```csv\ncat,dog,7.5\nnull,nan,1.25\nNA,true,3\n```\n",
        'word1,word2,score,note\rcat,dog,7.5,"two\r# lines"\rnull,nan,1.25,\rNA,true,3,\r',
        "7.5|cat|dog\n1.25|null|nan\n3|NA|true\n",
    ],
)
def test_pairs_as_people_save_them(file, text):
    expected = WordPairs(["cat", "null", "NA"], ["dog", "nan", "true"], [7.5, 1.25, 3])
    assert read_pairs(file(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat,dog,7,5\nsun,moon,1,25\n", "line 1: a comma may be a decimal mark"),
        ("a b 1\nc d high\ne f 2\ng h 3\n", "line 2: expected two words"),
        ("a b 1\nc d 2\ne f nan\ng h 3\n", "line 3"),
        ("w1,w2,score\na,b,#N/A\nc,d,2\ne,f,1\ng,h,3\n", "line 2: expected two words"),
        ("a;b;1,250\nc;d;950\n", "line 1: the comma in 1,250 may be"),
        ('a,b,1,"x\ny"\nc,d,2\ne,f,high\ng,h,3\n', "line 4"),
        ("just\nwords\n", "two words and a rating"),
        ("\n", "empty"),
    ],
)
def test_unclear_pairs_name_the_cause(file, text, message):
    with pytest.raises(InputError, match=message):
        read_pairs(file(text))


@pytest.mark.parametrize(
    "text",
    [
        ": sex\nman king woman queen\n: size\nbig bigger small smaller\n",
        "My questions\r\n\r\n: sex;;;\r\nman;king;woman;queen\r\n:size\r\nbig;bigger;small;smaller",
        "target,word3,word2,word1,type\nqueen,woman,king,man,sex\nsmaller,small,bigger,big,size",
        ",Type,Word1,Word2,Word3,Target\n0,sex,man,king,woman,queen\n1,size,big,bigger,small,smaller",
    ],
)
def test_analogies_as_people_save_them(file, text):
    assert list(read_analogies(file(text))) == [
        ("sex", ["man", "king", "woman"], ["queen"]),
        ("size", ["big", "bigger", "small"], ["smaller"]),
    ]


def test_pairs_of_one_relation_are_crossed(file):
    assert list(read_analogies(file("cat\tkitten/kit/\ndog\tpuppy\n"))) == [
        ("own", ("cat", "kitten", "dog"), ["puppy"]),
        ("own", ("dog", "puppy", "cat"), ["kitten", "kit"]),
    ]


def test_pairs_are_crossed_within_their_sections(file):
    text = "singular plural\n: many\ncat cats\ndog dogs\n: capital\nparis france\nrome italy\n"
    assert [section for section, _, _ in read_analogies(file(text))] == ["many"] * 2 + [
        "capital"
    ] * 2


def test_a_short_question_names_its_line(file):
    with pytest.raises(InputError, match="line 2: expected four words"):
        list(read_analogies(file("a b c d\ne f g\nh i j k\n")))


def test_a_mistyped_first_pair_is_not_lost_in_silence(file):
    with pytest.warns(InputWarning, match="line 1"):
        assert read_pairs(file("a b 7..5\nc d 2\ne f 1\n")).ratings == [2, 1]


def test_a_text_may_run_over_lines_but_stray_quotes_join_nothing(file):
    saved = 'text,label\n"Good,\n\n""very"" good",yes\nbad,no\n'
    assert read_labelled(file(saved)) == Labelled(['Good,  "very" good', "bad"], ["yes", "no"])
    raw = '"Good\tyes\nbad"\tno\n"\tno\n'
    assert read_labelled(file(raw)).texts == ['"Good', 'bad"', '"']


@pytest.mark.parametrize("above", ["Wort;Art\n", "Meine Liste\n\n", "word;label\nlost;\n"])
def test_a_row_that_is_no_item_is_passed_over_with_a_warning(file, above):
    with pytest.warns(InputWarning, match="line [12]"):
        found = read_labelled(file(f"{above}a;x\nb;x\nc;y\nd;y\n"))
    assert found == Labelled(list("abcd"), list("xxyy"))


def test_an_unquoted_comma_does_not_become_a_label(file):
    with pytest.raises(InputError, match="line 3: there are more fields"):
        read_labelled(file("text,label\nfine,yes\nwell, not bad,yes\n"))


def test_word_values(file):
    saved = "Counts\nWord;Count\nNA;1,5\nnull;1,250\nrare;#N/A\nna;2\n"
    assert LexiconFile(path=file(saved)).read().values == {"na": 1.5, "null": 1.25}


@pytest.mark.parametrize("count", ["1,234", "1,234,567", "1.234.567", "1\u00a0234"])
def test_thousands_are_never_misread(file, count):
    with pytest.raises(InputError, match="line 2"):
        LexiconFile(path=file(f"word\tcount\nthe\t{count}\ncat\t12\n")).read()


@given(
    st.lists(st.lists(st.text('ab ,;"\n#', max_size=5), min_size=3, max_size=3), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_what_the_csv_module_writes_comes_back(file, rows, separator, quoting):
    rows = [[f"x{field}y" for field in row] for row in rows]
    plain, text = [["a", "b", "c"]] * len(rows), io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows + plain)
    found = [line.fields for line in read_table(file(text.getvalue()), 3).lines]
    assert found == [[field.replace("\n", " ") for field in row] for row in rows] + plain


READERS = {
    "pairs": read_pairs,
    "analogies": lambda path: list(read_analogies(path)),
    "labels": read_labelled,
    "rankings": read_rankings,
    "values": lambda path: LexiconFile(path=path).read(),
    "edges": lambda path: EdgeList(path=path, labels=path).read(),
}
PIECES = [*'ab12.,;:|\t "\n\r#/%{}²-', "\n", "\t", "1:a", "word", "label", "source", "target"]


@pytest.mark.filterwarnings("ignore::wordbench.InputWarning")
@pytest.mark.parametrize("kind", READERS)
@given(st.lists(st.sampled_from(PIECES), min_size=8, max_size=60).map("".join))
def test_any_text_is_read_or_refused_by_name(file, kind, text):
    try:
        READERS[kind](file(text))
    except InputError as error:
        assert "own.txt" in str(error)


@given(st.lists(st.sampled_from([*"0123 \n\n,-.x", "9" * 20]), max_size=30).map("".join))
def test_any_bag_of_words_is_read_or_refused_by_name(prepared, file, text):
    try:
        corpus = prepared(UciFiles(path=file(f"3\n3\n2\n1 1 1\n{text}")))
    except InputError as error:
        assert "own.txt" in str(error)
    else:
        assert corpus.document_count == 3


def test_a_token_of_100_mb_is_refused_with_the_limit(file):
    path = file("a\tb\t1\n" + "x" * 100_000_000 + "\tb\t1\t1:a\n")
    for read in READERS.values():
        with pytest.raises(InputError, match=r"own\.txt, line 2: past the limit of 131,072"):
            read(path)
    path.unlink()
