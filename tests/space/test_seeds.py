import numpy as np
import pytest

from affspace.space.seeds import as_seeds

EXPECTED = {
    "good day": {"polarity": 0.5, "emotion": "joy"},
    "awful": {"polarity": -1, "emotion": "disgust"},
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "seeds.csv").write_bytes(text.encode())
        return as_seeds(tmp_path / "seeds.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "good day,0.5,joy\nawful,-1,disgust\n",
        "word\tpolarity\temotion\nGood_Day\t0.5\tJoy\n\nawful\t-1\tdisgust",
        "\ufeffSeeds;;\r\nWord;Emotion;Valence\r\ngood day;joy;0,5\r\nawful;disgust;-1\r\n;;\r\n",
        ",word,mark,feeling\n,good day,0.5,joy\n,awful,-1,disgust\n",
        "emotion,,polarity,concept\njoy,,0.5,good day\ndisgust,,-1,awful\n",
        "term,note,score,emotion\ngood day,x,.5,joy\nawful,,-1,disgust\nawful,,-1,disgust\n",
    ],
)
def test_a_file_as_people_save_it(read, text):
    found, expected = read(text), as_seeds(EXPECTED)
    assert found.names == expected.names
    np.testing.assert_array_equal(found.affect, expected.affect)


def test_what_a_rating_leaves_out_is_filled_in():
    ratings = {"a": 0.5, "b": "terror", "c": {"opinion": -0.5}, "d": {"trust": 0.25}}
    a, b, c, d = as_seeds(ratings).affect
    assert a[:2].tolist() == [0.5, 0.5]
    assert np.isnan(a[2:]).all()
    assert b[0] == pytest.approx(-0.78)
    assert (c[0], d[0]) == (-0.5, 0.25)


@pytest.mark.parametrize(
    "text, message",
    [
        ("good,0.5\nbad,-3\n", "line 2.*polarity must be between -1 and 1, got -3"),
        ("good,0.5\nbad,glum\n", "line 2.*'glum' is not an emotion"),
        ("good,0.5\nGood,0.6\n", "line 2.*already has a different rating"),
        ("good,0.5\nbad\n", "line 2.*there is no rating"),
        ("good,n/a\nbad,-1\n", "line 1.*'n/a' is not an emotion"),
        ("word,polarity\n", "no rating under the header"),
        ("word,score,valence\ngood,1,1\n", "more than one column could be the polarity"),
        ("just\nwords\n", "found no row of a name and a rating"),
    ],
)
def test_a_bad_file_names_the_line_and_the_cause(read, text, message):
    with pytest.raises(ValueError, match=f"seeds.csv.*{message}"):
        read(text)


@pytest.mark.parametrize(
    "ratings", [{"a": float("nan")}, {"a": {"size": 1}}, {"a": {"joy": -1}}, {" ": 1}, {"a": None}]
)
def test_a_bad_rating_names_its_seed(ratings):
    with pytest.raises((TypeError, ValueError), match=f"seed {next(iter(ratings))!r}"):
        as_seeds(ratings)
