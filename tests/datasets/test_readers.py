import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordbench import InputError
from wordbench.vectors.questions import WordPairs
from wordbench_datasets.analogies import read_analogies
from wordbench_datasets.pairs import read_pairs


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "own.txt").write_bytes(text.encode())
        return tmp_path / "own.txt"

    return write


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


@pytest.mark.filterwarnings("ignore::wordbench.InputWarning")
@given(st.text('ab1.,;:\t "\n#/', max_size=60))
def test_any_text_is_read_or_refused_by_name(file, text):
    for read in (read_pairs, lambda path: list(read_analogies(path))):
        try:
            read(file(text))
        except InputError as error:
            assert "own.txt" in str(error)
