"""The analyzer's arguments, inputs and results."""

import json
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from affspace import AffectiveSpace, AffectNet, Analyzer, analyze, category_seeds, polarity

TEXTS = ["Lovely soup, rude waiter.", None, "", "Caffè was awful 😡", "We sat by the window."]


@pytest.fixture(scope="module")
def restaurant():
    return Analyzer(categories="restaurant")


@pytest.mark.parametrize(
    "convert",
    [
        tuple,
        iter,
        lambda texts: np.array(texts, dtype=object),
        lambda texts: np.array(texts, dtype=object).repeat(2)[::2],
        lambda texts: np.ma.masked_equal(np.array([str(text) for text in texts]), "None"),
        lambda texts: pd.Series(texts, dtype=object, index=range(9, 4, -1)),
        lambda texts: pd.Series(texts, dtype="string[python]"),
        lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
        lambda texts: pd.Series(texts, dtype="category"),
        pd.Index,
        pl.Series,
        lambda texts: pl.Series(texts, dtype=pl.Categorical),
        pa.array,
        lambda texts: pa.array(["x", *texts], pa.large_string())[1:],
        lambda texts: pa.array(texts, pa.string_view()),
        lambda texts: pa.array(texts).dictionary_encode(),
        lambda texts: pa.chunked_array([texts[:2], [], texts[2:]], pa.string()),
    ],
)
def test_every_kind_of_column_gives_the_same(convert):
    expected = [np.nan if text is None else analyze(text).polarity for text in TEXTS]
    np.testing.assert_array_equal(polarity(convert(TEXTS)), expected)


def test_a_bare_string_is_one_text():
    assert polarity("Lovely soup").tolist() == [analyze("Lovely soup").polarity]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["fine", 3], "row 1 is of type int"),
        ([b"fine"], "row 0 is of type bytes"),
        (pa.array([1]), "row 0 is of type int"),
        (pd.DataFrame({"text": ["fine"]}), "one column"),
        (pa.table({"text": ["fine"]}), "one column"),
        ({"text": ["fine"]}, "one column"),
        (None, "one column"),
    ],
)
def test_other_input_is_refused(texts, message):
    with pytest.raises(TypeError, match=message):
        polarity(texts)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"neutral_band": 1}, "neutral_band"),
        ({"n_threads": 0}, "n_threads"),
        ({"lexicon": {"zesty": 3}}, "from -1 to 1"),
        ({"lexicon": {"zesty": float("nan")}}, "from -1 to 1"),
        ({"lexicon": {"one. two": 1}}, "inside one sentence"),
        ({"categories": "hotel"}, "neither a preset"),
        ({"categories": {"food": []}}, "list of strings"),
        ({"categories": {str(n): ["food"] for n in range(300)}}, "at most 256"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        Analyzer(**arguments)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("texts", [TEXTS, []])
def test_frames_take_the_table(restaurant, make, texts):
    assert len(make(restaurant.table(texts, aspects=True))) == len(texts)


def test_the_table_agrees_with_single_calls(restaurant):
    table = restaurant.table(TEXTS, aspects=True)
    for row, text in enumerate(TEXTS):
        cells = {name: column[row] for name, column in table.items()}
        if text is None:
            assert all(cell is None or np.isnan(cell) for cell in cells.values())
            continue
        result = restaurant.analyze(text)
        for name in ("polarity", "label", "emotion", "positive", "negative"):
            assert cells[name] == getattr(result, name)
        assert tuple(cells[name] for name in result.sentics._fields) == result.sentics
        assert cells["category"] == next((c.name for c in result.categories), None)
        assert [a["polarity"] for a in cells["aspects"]] == [a.polarity for a in result.aspects]


def test_threads_can_share_an_analyzer(restaurant):
    texts = [text for text in TEXTS if text] * 200
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(restaurant.analyze, texts)) == list(map(restaurant.analyze, texts))


def test_pickling_keeps_the_arguments():
    analyzer = Analyzer(categories={"drink": ["tea"]}, lexicon={"tea": -1}, neutral_band=0.3)
    assert pickle.loads(pickle.dumps(analyzer)).analyze("Tea") == analyzer.analyze("Tea")


def test_a_lexicon_wins_over_the_model_and_obeys_the_rules():
    analyzer = Analyzer(
        lexicon={"Sick": 0.8, "crash": 0, "on_fleek": 0.7, "🦆": -0.6, "waste": 0.5}
    )
    texts = ["That was sick", "It crashed", "not on fleek", "🦆", "a waste of time"]
    assert np.sign(analyzer.polarity(texts)).tolist() == [1, 0, -1, -1, 1]


def test_a_lexicon_of_other_languages_and_emoji_sequences():
    analyzer = Analyzer(lexicon={"muy bueno": 0.8, "Хорошо": 0.8, "❤️‍🩹": -0.6})
    assert np.sign(analyzer.polarity(["muy bueno", "ХОРОШО", "❤️‍🩹", "❤️"])).tolist() == [1, 1, -1, 1]


def test_a_generator_of_long_texts_is_read_in_bounded_memory():
    polarity("load the model")
    tracemalloc.start()
    scores = polarity(f"Lovely {number}" + " " * 1_000_000 for number in range(150))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert scores.min() > 0 and peak < 60e6


def test_a_lexicon_keeps_a_word_in_its_category():
    analyzer = Analyzer(categories="restaurant", lexicon={"lasagna": -0.5})
    (category,) = analyzer.analyze("Lasagna").categories
    assert category.name == "food" and category.polarity < 0


def test_categories_reach_past_their_seeds_and_keep_their_own_polarity():
    analyzer = Analyzer(
        categories={"food": ["bread", "soup", "meal"], "staff": ["waiter", "nurse"]}
    )
    found = analyzer.analyze("The waitress was rude but the soup was lovely").categories
    assert {c.name: c.polarity > 0 for c in found} == {"food": True, "staff": False}
    assert analyzer.analyze("It is a triangle").categories == []


def test_a_seed_that_the_space_lacks_is_a_keyword():
    analyzer = Analyzer(categories={"billing": ["acmepay"], "app": ["dark mode toggle"]})
    for text, name in ("AcmePay is awful", "billing"), ("Nice dark mode toggles", "app"):
        result = analyzer.analyze(text)
        assert (result.categories[0].name, result.polarity) == (name, analyze(text).polarity)


@pytest.mark.parametrize(
    "content",
    [
        "food\tbread\tsoup\nstaff\twaiter\n",
        "\ufeffMy topics\r\n\r\nCategory;Seed\r\nfood;Bread\r\nFood;soup\r\nstaff;waiter\r\n",
        'food,"bread, soup"\nstaff,waiter',
        ",food,bread,soup\n,staff,waiter,\n",
        "seed,note,category\nbread,new,food\nsoup,,food\nwaiter,new,staff\n",
    ],
)
def test_a_category_file_as_people_save_it(tmp_path, content):
    path = tmp_path / "categories.csv"
    path.write_bytes(content.encode())
    expected = {"food": ["bread", "soup"], "staff": ["waiter"]}
    assert Analyzer(categories=path).__getstate__()["categories"] == expected


def test_seeds_from_examples():
    texts = ["The good soup", "Good soup and bread", "The good waiter", None]
    seeds = category_seeds(texts, ["food", "food", "staff", "staff"])
    assert seeds == {"food": ["soup", "bread"], "staff": ["waiter"]}
    with pytest.raises(ValueError, match="sets the texts labelled 'a' apart"):
        category_seeds(["soup", "soup"], ["a", "b"])


def test_affect_comes_from_the_given_space(tmp_path):
    net = AffectNet.from_triples([("blorp", "Causes", "glee"), ("lovely", "Causes", "woe")])
    AffectiveSpace.build(net, seeds={"glee": "joy", "woe": "grief"}).save(tmp_path / "own.space")
    analyzer = Analyzer(tmp_path / "own.space")
    assert np.sign(analyzer.polarity(["blorp", "not blorp", "lovely"])).tolist() == [1, -1, -1]


def test_results_print_and_keep_text_as_text():
    result = analyze("<script>alert(1)</script> \x1b[2J is not lovely")
    assert "negative" in repr(result) and "negated" in str(result)
    assert "\x1b" not in str(result)
    assert "<script>" not in result._repr_html_()
    assert json.loads(json.dumps(result.to_dict()))["polarity"] == result.polarity
