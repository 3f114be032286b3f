import gzip
import math

import pytest

from affspace.knowledge.names import normalize, normalize_all
from affspace.knowledge.rows import MAX_LINE_LENGTH, read_ratings, read_rows


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Birthday_Party", "birthday party"),
        ("  X-Ray\u00a0 machine", "x-ray machine"),
        ("CAFE\u0301", "café"),
        ("can\u2019t stand", "can't stand"),
    ],
)
def test_spellings_of_a_name_agree(written, name):
    assert normalize(written) == name
    for other in ("", " _", "a|b", "ΟΔΟΣ", "\u0301\n"):
        assert normalize_all([other, written, other]) == [normalize(other), name, normalize(other)]


def test_line_numbers_count_skipped_and_quoted_lines(write):
    path = write('# note\n\n"a,\nb", c ,,\n,,\nd,"say ""e"""\n')
    assert list(read_rows(path)) == [(3, ["a,\nb", "c"]), (6, ["d", 'say "e"'])]


def test_a_stray_quote_in_a_tsv_swallows_nothing(write):
    rows = read_rows(write('"best\t1\nrest"\t2\n"a b"\t3\n'))
    assert [cells for _, cells in rows] == [['"best', "1"], ['rest"', "2"], ["a b", "3"]]


@pytest.mark.parametrize(
    "content",
    [
        "good,0.5\n;),-1\n",
        "Good\t+.5\n;)\t\u22121\n",
        '\ufeffsep=;\r\nword;score\r\ngood;0,5\r\n";)";-1\r\n',
        "My lexicon\n\nword,score\n-,-\ngood,0.5\nword,score\n;),-1",
        "word,score (-1.0 to 1.0)\ngood,0.5\n;),-1\n",
        "Source,our survey\n\nword,score\ngood,0.5\n;),-1\n",
        "score,word\n0.5,good\n-1,;)\n",
        ",word,score,note\n0,good,0.5,checked\n1,;),-1,\n",
        "good,0.5\rgood,0.5\r;),-1\r",
        gzip.compress(b"good|0.5\n;)|-1\n"),
    ],
)
def test_ratings_as_people_save_them(write, content):
    assert read_ratings(write(content)).values == {"good": [0.5], ";)": [-1.0]}


def test_ratings_keep_their_lines_and_gaps(write):
    ratings = read_ratings(write("Concept,Polarity,Opinion\ngood,1,0.5\nrain,-0.25\n"))
    assert ratings.lines == {"good": 2, "rain": 3}
    assert math.isnan(ratings.values["rain"][1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: found no row"),
        ("good,1\nbad,low\n", "line 2: expected a finite number, found 'low'"),
        ("word,score\nnice,high\ngood,1\n", "line 2: expected a finite number, found 'high'"),
        ("word,score\nnice,\ngood,1\n", "line 2: 'nice' has no rating"),
        ("nice,#DIV/0!\ngood,1\nbad,0\n", "line 1: expected a finite number"),
        ("good,1\nbad,nan\n", "line 2: expected a finite number"),
        ("good,1\nbad\n", "line 2: 'bad' has no rating"),
        ("good,1\nbad,-0,5\n", "line 2: expected 2 cells, found 3"),
        ("good,1\nGood,0\n", "line 2: 'good' has a different rating on line 1"),
        ("good,1\nbad,-4\n", "line 2: -4 is not between -2 and 2"),
        ("good;1,250\n", "line 1: '1,250' is ambiguous"),
        ("good,1\nfine,0.5\nTotal,1.5\n", "line 3: this looks like a row of totals"),
        ("1,1\n2,1\n", "line 1: expected a column of names"),
        ('good,1\n"bad,-1\nworse,-1\n', "line 2: a quote is unclosed"),
        ("good,1\ncafé,1\n".encode("cp1252"), "line 2: not UTF-8"),
        ("good,1\n".encode("utf-16-le"), "line 1: not UTF-8"),
        (gzip.compress(b"good,1\n" * 100)[:-9], "damaged gzip file"),
        pytest.param("x" * (MAX_LINE_LENGTH + 5), "line 1: longer than", id="long"),
    ],
)
def test_bad_ratings_name_the_file_line_and_cause(write, content, message):
    with pytest.raises(ValueError, match=rf"data\.csv(, |: ){message}"):
        read_ratings(write(content), limit=2)
