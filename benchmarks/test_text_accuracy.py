"""The text engine's accuracy on public sets, beside vaderSentiment. Nothing is fitted to them."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

from affspace import AffectiveSpace, AffectNet, Analyzer, category_seeds
from benchmarks import text_measures as measures


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer()


@pytest.fixture(scope="module")
def vader():
    module = pytest.importorskip("vaderSentiment.vaderSentiment")
    scores = module.SentimentIntensityAnalyzer().polarity_scores
    return lambda texts: np.array([scores(text)["compound"] for text in texts])


@pytest.fixture
def compare(analyzer, vader, record):
    """Record a set's figures, and return (macro-F1, accuracy) for us and for VADER."""

    def run(name, texts, signs):
        ours = measures.binary_score(signs, analyzer.polarity(texts))
        peer = measures.binary_score(signs, vader(texts))
        row = {"set": name, "texts": len(texts), "macro-F1": ours[0], "VADER's": peer[0]}
        record("text_polarity", row | {"errors gone (%)": errors_gone(ours[1], peer[1])})
        return ours, peer

    return run


def errors_gone(ours, peer):
    return 100 * (ours - peer) / (100 - peer)


def test_uci(compare, read_eval):
    scores = [compare(name, *measures.polarity_set(read_eval, name))[0] for name in measures.UCI]
    f1, accuracy = np.mean(scores, axis=0)
    assert f1 >= 87.5 and accuracy > 81.7


@pytest.mark.parametrize(("name", "target"), [("patient_feedback", 77), ("restaurants", 82)])
def test_feedback(compare, read_eval, name, target):
    assert compare(name, *measures.polarity_set(read_eval, name))[0][0] >= target


def test_other_kinds_of_text(compare):
    pytest.importorskip("nltk")
    try:
        sets = {name: measures.nltk_set(name) for name in ("movie_reviews", "twitter_samples")}
    except LookupError:
        pytest.skip("needs NLTK's movie_reviews and twitter_samples")
    ours, peer = np.array([compare(name, *data) for name, data in sets.items()])[:, :, 1].T
    assert all(ours > peer)
    assert errors_gone(ours.mean(), peer.mean()) >= 25


def test_terms(analyzer, vader, read_eval, record):
    texts, terms, signs = zip(*measures.mixed_terms(read_eval), strict=True)
    found = map(measures.term_polarity, map(analyzer.analyze, texts), terms)
    ours = measures.binary_score(np.array(signs), np.fromiter(found, float))[1]
    peer = measures.binary_score(np.array(signs), vader(texts))[1]
    record("text_parts", measure="term polarity, accuracy", n=len(signs), score=ours, VADER=peer)
    assert ours >= 75


@pytest.mark.parametrize(
    ("preset", "name", "target"),
    [("restaurant", "restaurants", 80), ("patient", "patient_feedback", 62)],
)
def test_categories(read_eval, record, preset, name, target):
    analyzer = Analyzer(categories=preset)
    names = [category for category in analyzer.category_names if category != "parking"]
    texts, truth = measures.category_set(read_eval, name, names)
    score = measures.category_score(analyzer, texts, truth, names)
    record("text_parts", measure=f"{preset} categories, macro-F1", n=len(texts), score=score)

    seeds = category_seeds(texts[::2], [names[index] for index in truth[::2]])
    learnt = measures.category_score(Analyzer(categories=seeds), texts[1::2], truth[1::2], names)
    measure = "the same, with CF-IOF seeds from the other half"
    record("text_parts", measure=measure, n=len(texts[1::2]), score=learnt)
    assert score >= target


def test_emotions(analyzer, read_eval, record):
    score, count = measures.emotion_score(analyzer, read_eval)
    record("text_parts", measure="six emotions, macro-F1", n=count, score=score)
    assert score >= 50


def test_concept_parsing(analyzer, read_eval, record):
    scores = measures.concept_score(analyzer, read_eval)
    count = len(read_eval("concept_parsing"))
    for name, score in zip(("precision", "recall"), scores, strict=True):
        record("text_parts", measure=f"concepts, {name}", n=count, score=score)
    assert min(scores) > 0


def test_table_3(data_dir, read_eval, record):
    """An answer is right if both its category and its polarity are."""
    rows = read_eval("patient_feedback")
    net = AffectNet.read(data_dir / "knowledge" / "conceptnet4_en.tsv.gz")
    spaces = {name: AffectiveSpace.build(net, name.lower()) for name in ("SVD", "SRHT")}
    scores = {}
    for name, space in (spaces | {"built-in": AffectiveSpace.load()}).items():
        analyzer = Analyzer(space, categories="patient")
        names = analyzer.category_names
        batch = analyzer.scan([row["text"] for row in rows])
        truth = [2 * names.index(row["category"]) + (row["polarity"] == "positive") for row in rows]
        guess = 2 * batch.category + (batch.polarity >= 0)
        scores[name] = [
            100 * f1_score(truth, guess, labels=[2 * code, 2 * code + 1], average="micro")
            for code in range(len(names))
        ]
    for code, category in enumerate(names):
        count = sum(row["category"] == category for row in rows)
        record(
            "table_3", {"category": category, "n": count} | {k: v[code] for k, v in scores.items()}
        )
    assert np.mean(scores["SRHT"]) > np.mean(scores["SVD"]) - 5
