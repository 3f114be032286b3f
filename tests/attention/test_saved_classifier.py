import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

from affspace import AffectiveSpace, OntologyAttentionClassifier

load = OntologyAttentionClassifier.load


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, header=(), **changes):
    with np.load(path) as archive:
        arrays = dict(archive) | changes
    fields = json.loads(arrays["header"].tobytes()) | dict(header)
    arrays["header"] = np.frombuffer(json.dumps(fields).encode(), np.uint8)
    with open(path, "wb") as file:
        np.savez(file, **arrays)


@pytest.mark.parametrize("y", [[3, 7], [False, True], ["no", "yes"]])
def test_a_saved_classifier_needs_none_of_its_sources(toy, tmp_path, y):
    texts, news = ["bad dinner", "fine food, stock price"], tmp_path / "news.txt"
    news.write_text("share price\n")
    model = OntologyAttentionClassifier(**toy, neutral_texts=news, random_state=1).fit(texts, y)
    model.save(tmp_path / "model")
    news.unlink()
    loaded = load(tmp_path / "model")
    assert loaded.classes_.dtype == model.classes_.dtype
    assert loaded.explain_all(texts) == model.explain_all(texts)
    assert clone(loaded).fit(texts, y).explain_all(texts) == model.explain_all(texts)


def test_the_built_in_space_is_shared_or_else_read_from_the_file(model, saved):
    assert load(saved)._fitted.encoder.space is AffectiveSpace.load()
    rewrite(saved, header={"space": 1})  # as if the built-in space had changed since
    loaded, text = load(saved), "A splendid view, but not a tasty soup"
    assert loaded._fitted.encoder.space is not AffectiveSpace.load()
    assert loaded.explain(text) == model.explain(text)


def test_a_classifier_saved_by_the_first_release_opens_and_saves_again(tmp_path):
    # Never replace this file. Its space is tiny, and there "zorp" is joyful and "blick" disgusting.
    old = load(Path(__file__).with_name("version_1.classifier"))
    old.save(tmp_path / "again")
    for model in (old, load(tmp_path / "again")):
        good, bad = model.explain_all(["The cake was zorp", "The cake was blick"])
        assert (good.prediction, bad.prediction) == ("good", "bad")
        assert [found.text for found in good.evidence["joy"]] == ["zorp"]
        assert [found.text for found in bad.evidence["disgust"]] == ["blick"]


def test_a_truncated_or_altered_file_is_refused(saved):
    whole = saved.read_bytes()
    at = whole.index(b"wonderful")
    for content in (b"", b"text", whole[:-30], whole[:at] + b"W" + whole[at + 1 :]):
        saved.write_bytes(content)
        with pytest.raises(ValueError, match="not a saved classifier, or a damaged one"):
            load(saved)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"bias": np.array([print], object)}, "damaged"),
        ({"bias": np.array([np.nan, 0])}, "damaged"),
        ({"bias": np.zeros(1)}, "do not fit together"),
        ({"term_counts": np.array([[10**6], [0], [1]])}, "do not fit together"),
        ({"header": {"labels": []}}, "do not fit together"),
        ({"header": {"version": 2}}, "newer affspace"),
        ({"header": {"space": 1}, "space": np.zeros(9, np.uint8)}, "do not fit together"),
    ],
)
def test_a_file_with_wrong_parts_is_refused(saved, changes, message):
    rewrite(saved, **changes)
    with pytest.raises(ValueError, match=message):
        load(saved)
