import json
import pickle
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from affspace import OntologyAttentionClassifier
from affspace.attention import classifier, progress
from affspace.attention.encoder import INPUTS

MEALS = ["bad dinner", "wrong food", "fine dinner", "good food", "stock price"], [0, 0, 1, 1, 1]
ODD_TEXTS = ["", " _ ", "?!", "😀 İstanbul cafe\u0301\nwas\tawful", "\0\ud800 lovely", "x" * 5000]


def test_new_words_and_negation_are_understood(model):
    texts = ["A splendid hotel", "A dreadful hotel", "The soup was not lovely"]
    assert model.predict(texts).tolist() == ["good", "bad", "bad"]


def test_topics_are_learnt_from_the_texts_own_words():
    topics = {"a": "zorp blick fep", "b": "quax mibble dro", "c": "snerd wug tove"}
    rows = [
        (f"the {x} and {y}", t) for t, s in topics.items() for x, y in combinations(s.split(), 2)
    ]
    model = OntologyAttentionClassifier().fit(*zip(*rows, strict=True))
    assert model.predict(["wug", "a zorp", "dro here"]).tolist() == ["c", "a", "b"]
    assert model.predict_proba([]).shape == (0, 3)


def test_a_tiny_training_set_is_not_learnt_backwards():
    texts, y = ["zorp one", "blick two", "quax one", "dro two"], [0, 0, 1, 1]
    assert OntologyAttentionClassifier(inputs=["words"]).fit(texts, y).predict(texts).tolist() == y


@pytest.mark.parametrize("inputs", [c for n in (1, 2, 3) for c in combinations(INPUTS, n)])
def test_any_choice_of_inputs_learns_and_saves(reviews, tmp_path, inputs):
    model = OntologyAttentionClassifier(inputs=inputs).fit(*reviews)
    assert model.score(*reviews) == 1
    model.save(tmp_path / "m")
    assert model.load(tmp_path / "m").explain_all(ODD_TEXTS) == model.explain_all(ODD_TEXTS)


def test_the_papers_method_labels_bigrams_through_their_neighbours(toy):
    model = OntologyAttentionClassifier(**toy, neutral_texts=["Share price"]).fit(*MEALS)
    assert model.labels_ == ["anger#disgust", "joy#surprise", "neutral"]
    why = model.explain("A BAD  dinner; stock price, bad. Dinner")
    assert why.evidence == {
        "anger#disgust": [("BAD  dinner", 2, 13, "wrong food", False)],
        "neutral": [("stock price", 15, 26, "share price", False)],
    }
    assert why.without("neutral") == "A BAD  dinner; , bad. Dinner"


def test_the_papers_inputs_are_label_counts_and_the_mean_vector(toy):
    encoder = OntologyAttentionClassifier(**toy).fit(*MEALS)._fitted.encoder
    inputs = encoder.encode(["bad dinner, unknown wrong food"], print).inputs
    centre, scale = encoder.scaling
    assert inputs.evidence.tolist() == [[2, 0]]
    np.testing.assert_allclose(inputs.features / scale + centre, [[0.4, 0, 0.4, 0, 0]], atol=1e-6)


def test_explanations_agree_with_predictions_and_texts(model):
    texts = [*ODD_TEXTS, "Lovely staff, but the room was awful and the soup was awful"]
    for why, chances in zip(model.explain_all(texts), model.predict_proba(texts), strict=True):
        assert list(why.probabilities.values()) == chances.tolist()
        shares = list(why.attention.values())
        assert shares == sorted(shares, reverse=True)
        assert sum(shares) == pytest.approx(1 if shares else 0)
        for found in (found for label in why.attention for found in why.evidence[label]):
            assert why.text[found.start : found.end] == found.text
        assert json.loads(json.dumps(why.to_dict()))["prediction"] == why.prediction
    assert [found.text for found in next(iter(why.evidence.values()))] == ["awful", "awful"]
    assert "'awful'" in str(why)


def test_a_phrase_stands_for_its_words(model):
    evidence = model.explain("An ice cream").evidence
    assert [found.text for each in evidence.values() for found in each] == ["ice cream"]


def test_removing_the_most_attended_words_moves_the_prediction_most(model):
    result = model.faithfulness(
        ["The film was awful", "A lovely room", "", "The phone is horrible"]
    )
    assert result.n_texts == 3
    assert result.most_attended > result.any > 2 * result.other


def test_a_texts_result_does_not_depend_on_its_batch(model, reviews, monkeypatch):
    texts = reviews[0][::5] + ODD_TEXTS
    together = model.predict_proba(texts)
    monkeypatch.setattr(classifier, "_BATCH_CHARACTERS", 1)
    np.testing.assert_allclose(model.predict_proba(iter(texts)), together, atol=1e-5)


def test_the_chart_has_a_bar_a_label_and_keeps_text_as_text(model, tmp_path):
    pytest.importorskip("matplotlib")
    why = model.explain("$\\frac$ <b>\x07 lovely staff but awful soup")
    axes = why.plot(tmp_path / "why.svg")
    assert [bar.get_width() for bar in axes.patches] == list(why.attention.values())
    assert [tick.get_text() for tick in axes.get_yticklabels()] == list(why.attention)
    assert ElementTree.parse(tmp_path / "why.svg").getroot().tag.endswith("svg")
    assert not model.explain("").plot().patches


def test_scikit_learns_tools_take_it(reviews, model):
    search = GridSearchCV(OntologyAttentionClassifier(), {"inputs": [INPUTS, INPUTS[:2]]}, cv=2)
    assert search.fit(np.array(reviews[0]), reviews[1]).best_score_ == 1
    copy = pickle.loads(pickle.dumps(model))
    assert copy.explain("awful soup") == model.explain("awful soup")
    with pytest.raises(NotFittedError):
        OntologyAttentionClassifier().predict(["a text"])


@pytest.mark.parametrize("enabled", [True, False])
def test_long_training_shows_progress(toy, monkeypatch, capsys, enabled):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    OntologyAttentionClassifier(**toy, progress=enabled).fit(*MEALS)
    assert ("nearest words" in capsys.readouterr().err) == enabled


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({}, "ab", [0, 1], "not a single string"),
        ({}, ["a", None], [0, 1], r"X\[1\] must be a string"),
        ({}, ["a", "b"], [0], "inconsistent numbers"),
        ({}, ["a", "b"], [0, 0], "from 2 to 1,000 classes"),
        ({}, ["a", "b"], ["x", None], r"y\[1\] must be a class label"),
        ({}, ["a", "b"], np.array(["x", 1], object), "mixes text and numbers"),
        ({}, ["a", "b"], [0.5, 0.7], "continuous"),
        ({"inputs": "words"}, ["a", "b"], [0, 1], "inputs must be"),
        ({"ontology": {"one": "joy"}}, ["a", "b"], [0, 1], "no entry of two words"),
        ({"vectors": {"a": [1], "b": [1, 2]}}, ["a", "b"], [0, 1], "all of one length"),
        ({"vectors": 3}, ["a", "b"], [0, 1], "vectors must be a path"),
        ({"neutral_texts": ["word"]}, ["a", "b"], [0, 1], "no bigram"),
    ],
)
def test_bad_arguments_name_the_cause(options, X, y, message):
    with pytest.raises((TypeError, ValueError), match=message):
        OntologyAttentionClassifier(**options).fit(X, y)


@pytest.mark.parametrize(
    ("y", "dtype"),
    [([3, 7], object), ([True, False], object), ([3, 7], "Int64"), ([True, False], "boolean")],
)
def test_classes_from_pandas_keep_their_type(y, dtype):
    texts = ["wonderful", "terrible"]
    model = OntologyAttentionClassifier().fit(texts, pd.Series(y, dtype=dtype))
    assert repr(model.predict(texts).tolist()) == repr(y)
