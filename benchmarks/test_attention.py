"""The attention classifier's accuracy, faithfulness and speed, on the second paper's data sets."""

import pickle
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline

from affspace import OntologyAttentionClassifier

SETS = {"Yelp": "uci_yelp", "Amazon": "uci_amazon", "IMDb": "uci_imdb"}
SETS |= {"subjectivity": "subjectivity"}
PAPERS_SENTENCES = (
    "The only thing I did like was the prime rib and the dessert section",
    "We'd definitely go back here again",
    "Will go back next trip out",
    "...least think to refill my water before I struggle to wave you over for 10 minutes",
)


def tf_idf(**options):
    return make_pipeline(TfidfVectorizer(), LogisticRegression(**options))


@pytest.fixture(scope="module")
def labelled(read_eval):
    @cache
    def read(name):
        rows = read_eval(SETS[name])
        return tuple(np.array([row[key] for row in rows], object) for key in ("text", "label"))

    return read


@pytest.fixture(scope="module")
def models(data_dir):
    default = OntologyAttentionClassifier(progress=False, random_state=0)
    paper = clone(default).set_params(
        ontology=str(data_dir / "knowledge" / "ontosenticnet.zip"),
        vectors=str(data_dir / "knowledge" / "glove.6B.50d.subset.txt.gz"),
        neutral_texts=str(data_dir / "eval" / "bbc_news.tsv"),
        inputs=("labels", "vectors"),
    )
    return {
        "default": default,
        "default, no ontology": clone(default).set_params(inputs=("vectors", "words", "engine")),
        "default, no engine": clone(default).set_params(inputs=("labels", "vectors", "words")),
        "built-in labels alone": clone(default).set_params(inputs=("labels",)),
        "paper": paper,
        "paper, no ontology": clone(paper).set_params(inputs=("vectors",)),
        "TF-IDF, logistic regression": tf_idf(C=10, max_iter=1000),
    }


def folds(model, texts, y):
    """Each fold's fitted model, with the texts and classes that it has not seen."""
    for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(texts, y):
        yield clone(model).fit(texts[train], y[train]), texts[test], y[test]


def test_accuracy(models, labelled, record):
    rows = {}
    for title, model in models.items():
        *uci, subjectivity = (
            100 * np.mean([fit.score(*test) for fit, *test in folds(model, *labelled(name))])
            for name in SETS
        )
        row = rows[title] = dict(zip(SETS, uci, strict=False))
        row |= {"UCI mean": np.mean(uci), "subjectivity": subjectivity}
        record("attention-accuracy", {"configuration": title} | row)
    assert rows["default"]["UCI mean"] >= 87
    assert rows["default"]["subjectivity"] >= 91


def test_faithfulness(models, labelled, record):
    ratios = {}
    for title in ("default", "paper"):
        for name in SETS:
            each = [fit.faithfulness(X) for fit, X, _ in folds(models[title], *labelled(name))]
            sizes = [result.n_texts for result in each]
            top, other, any_label, _ = np.average(each, axis=0, weights=sizes)
            ratios[title, name] = top / other
            row = {"configuration": title, "data": name, "texts": sum(sizes), "most attended": top}
            row |= {"random other": other, "ratio": top / other, "ratio to any": top / any_label}
            record("attention-faithfulness", row)
    assert min(ratios["default", name] for name in SETS) >= 2


def test_the_papers_sentences(models, labelled, record):
    texts, y = labelled("Yelp")
    # The sentences are from Yelp, where their spelling differs a little.
    middles = [sentence[5:30] for sentence in PAPERS_SENTENCES]
    unseen = [not any(middle in text for middle in middles) for text in texts]
    assert sum(unseen) <= len(texts) - len(PAPERS_SENTENCES)
    fitted = {t: clone(models[t]).fit(texts[unseen], y[unseen]) for t in ("paper", "default")}
    for number, sentence in enumerate(PAPERS_SENTENCES, 1):
        for title, model in fitted.items():
            why = model.explain(sentence)
            labels = [
                f"{label} {share:.0%}: {', '.join(map(str, why.evidence[label]))}"
                for label, share in why.attention.items()
            ]
            row = {"sentence": number, "configuration": title}
            row |= {"positive": f"{why.probabilities['1']:.0%}", "attention": "<br>".join(labels)}
            record("attention-sentences", row)


FIRST_FIT = """
import pickle, sys, time
model, texts, y = pickle.load(sys.stdin.buffer)
start = time.perf_counter()
model.fit(texts, y)
print(time.perf_counter() - start)
"""


def first_fit(model, texts, y):
    """The time of a new process's first fit, which reads every source and has nothing cached."""
    job = {"input": pickle.dumps((model, texts, y)), "capture_output": True, "check": True}
    return float(subprocess.run([sys.executable, "-c", FIRST_FIT], **job).stdout)


def test_speed(models, labelled, race, record):
    texts, y = labelled("subjectivity")
    baseline = tf_idf()
    peer = race({"peer": lambda: baseline.fit(texts, y)}, seconds=1)["peer"]

    def add(job, ours, theirs):
        row = {"job": job, "affspace (s)": ours, "TF-IDF (s)": theirs}
        record("attention-speed", row | {"times as long": ours / theirs})

    first = {title: first_fit(models[title], texts, y) for title in ("default", "paper")}
    for title, seconds in first.items():
        add(f"first fit of 10,000 sentences, {title}", seconds, peer)
    model = clone(models["default"]).fit(texts, y)
    pairs = [
        f"{a} {b}"
        for shift in range(1, 11)
        for a, b in zip(texts, np.roll(texts, shift), strict=True)
    ]
    tenfold = [pair[len(pair) // 4 : -len(pair) // 4] for pair in pairs], np.tile(y, 10)
    for job, ours, theirs in (
        ("predict 10,000", lambda: model.predict(texts), lambda: baseline.predict(texts)),
        ("explain 10,000", lambda: model.explain_all(texts), lambda: baseline.predict(texts)),
        ("explain one", lambda: model.explain(texts[0]), lambda: baseline.predict(texts[:1])),
        ("fit 10,000 again", lambda: model.fit(texts, y), lambda: baseline.fit(texts, y)),
        ("fit 100,000", lambda: model.fit(*tenfold), lambda: baseline.fit(*tenfold)),
    ):
        add(job, *race({"ours": ours, "peer": theirs}, rounds=2).values())
    assert first["default"] <= 15 * peer
