"""The public text sets, and how an analyzer is scored on each."""

import re
from collections import defaultdict

import numpy as np
from sklearn.metrics import f1_score

SIGNS = {"positive": 1, "negative": -1, "1": 1, "0": -1}
UCI = ("uci_yelp", "uci_amazon", "uci_imdb")
SIX_EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")


def by_text(rows, column):
    values = defaultdict(set)
    for row in rows:
        values[row["text"]].add(row[column])
    return values


def polarity_set(read_eval, name):
    """The texts of one polarity, and their signs."""
    rows = read_eval(name)
    if name == "restaurants":
        pairs = [(text, *s) for text, s in by_text(rows, "polarity").items() if len(s) == 1]
    else:
        pairs = [(row["text"], row.get("label") or row["polarity"]) for row in rows]
    pairs = [(text, SIGNS[label]) for text, label in pairs if label in SIGNS]
    return [text for text, _ in pairs], np.array([sign for _, sign in pairs])


def nltk_set(name):
    """Whole film reviews, or tweets without the emoticons that label them, and their signs."""
    from nltk import corpus as corpora
    from nltk.sentiment.util import HAPPY, SAD

    corpus = getattr(corpora, name)
    if name == "movie_reviews":
        sides = [[corpus.raw(file) for file in corpus.fileids(side)] for side in ("pos", "neg")]
    else:
        faces = "|".join(map(re.escape, sorted(HAPPY | SAD, key=len, reverse=True)))
        emoticon = re.compile(rf"(?!://)(?:{faces})(?:(?<=[()])[()]*|(?!\w))")
        tweets = (corpus.strings(f"{side}_tweets.json") for side in ("positive", "negative"))
        sides = [[emoticon.sub(" ", tweet) for tweet in side] for side in tweets]
    return sides[0] + sides[1], np.repeat([1, -1], [len(side) for side in sides])


def binary_score(signs, scores):
    """Macro-F1 and accuracy of the scores' signs, with zeros in whichever class does better."""
    guesses = (np.where(scores == 0, zero, np.sign(scores)) for zero in (1, -1))
    return max(
        (100 * f1_score(signs, guess, average="macro"), 100 * np.mean(signs == guess))
        for guess in guesses
    )


def mixed_terms(read_eval):
    """(text, term, sign) for the terms of sentences that have terms of both signs."""
    rows = [row for row in read_eval("restaurant_terms") if row["polarity"] in SIGNS]
    signs = by_text(rows, "polarity")
    return [(r["text"], r["term"], SIGNS[r["polarity"]]) for r in rows if len(signs[r["text"]]) > 1]


def term_polarity(analysis, term):
    """The polarity of the aspects that overlap a term, or the text's if none does."""
    start = analysis.text.find(term)
    found = [a.polarity for a in analysis.aspects if a.start < start + len(term) and start < a.end]
    return sum(found) or analysis.polarity


def category_set(read_eval, name, categories):
    """The texts with exactly one of the categories, with its index."""
    named = {t: c & set(categories) for t, c in by_text(read_eval(name), "category").items()}
    pairs = [(text, categories.index(*found)) for text, found in named.items() if len(found) == 1]
    return [text for text, _ in pairs], np.array([index for _, index in pairs])


def category_score(analyzer, texts, truth, categories):
    """Macro-F1 of the best-scoring category. A text with none of them counts as wrong."""
    columns = [analyzer.category_names.index(name) for name in categories]
    scores = analyzer.scan(texts).category_scores[:, columns]
    guess = np.where(scores.any(axis=1), scores.argmax(axis=1), -1)
    return 100 * f1_score(truth, guess, labels=range(len(categories)), average="macro")


def emotion_score(analyzer, read_eval):
    """Macro-F1 of the strongest of six poles. A text with none of them counts as wrong."""
    rows = [row for row in read_eval("goemotions_dev") if row["label"] in SIX_EMOTIONS]
    guesses = []
    for row in rows:
        poles = analyzer.analyze(row["text"]).emotions
        best = max(SIX_EMOTIONS, key=poles.get)
        guesses.append(best if poles[best] else "none")
    truth = [row["label"] for row in rows]
    return 100 * f1_score(truth, guesses, labels=SIX_EMOTIONS, average="macro"), len(rows)


def concept_score(analyzer, read_eval):
    """Precision and recall of the concepts' names, as exact strings."""
    hits = found = wanted = 0
    for row in read_eval("concept_parsing"):
        names = {concept.name for concept in analyzer.analyze(row["text"]).concepts}
        truth = set(row["concepts"].split("|"))
        hits, found, wanted = hits + len(names & truth), found + len(names), wanted + len(truth)
    return 100 * hits / found, 100 * hits / wanted
