"""How right a space is: against Warriner's ratings, a benchmark like BACK, and withheld seeds."""

import zlib
from bisect import bisect_left
from collections import Counter

import numpy as np
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from affspace import AffectiveSpace, AffectNet, cf_iof, hourglass
from affspace.space.affect import unit
from affspace.space.phrases import segment
from affspace.space.seeds import Seeds, default_seeds, emotion_words

LEVEL_OF_TAG = {
    "excitement": "ecstasy",
    "joy": "joy",
    "relief": "serenity",
    "disappointment": "pensiveness",
    "sadness": "sadness",
    "grief": "grief",
    "curiosity": "interest",
    "optimism": "anticipation",
    "confusion": "distraction",
    "surprise": "surprise",
    "annoyance": "annoyance",
    "anger": "anger",
    "nervousness": "apprehension",
    "fear": "fear",
    "approval": "acceptance",
    "admiration": "admiration",
    "disgust": "disgust",
}
PLEASANTNESS = list(LEVEL_OF_TAG.values())[:6]
BUILDS = {"svd": ("svd", 0), "srht, refine=0": ("srht", 0), "srht, refine=1": ("srht", 1)}
EMOTION_WORDS = {word for words in emotion_words().values() for word in words}


def pearson(a, b):
    return float(np.corrcoef(a, b)[0, 1])


def pole_of(level):
    return hourglass.POLES[hourglass.EMOTIONS.index(level) // 3]


def strongest_pole(concept):
    return max(concept.emotions, key=concept.emotions.get) if any(concept.emotions.values()) else ""


def seeds_without(names):
    seeds = default_seeds()
    rows = [i for i, name in enumerate(seeds.names) if name not in names]
    return Seeds([seeds.names[i] for i in rows], seeds.affect[rows])


def a_fifth(names):
    return {name for name in names if zlib.crc32(name.encode()) % 5 == 0} - EMOTION_WORDS


@pytest.fixture(scope="module")
def net(data_dir):
    return AffectNet.read(data_dir / "knowledge" / "conceptnet4_en.tsv.gz")


@pytest.fixture(scope="module")
def valence(read_eval):
    return {row["term"].lower(): float(row["valence"]) for row in read_eval("warriner")}


@pytest.fixture(scope="module")
def back(read_eval):
    """Each level's 50 concepts of highest CF-IOF, among those that are clearly its own.

    In place of BACK's human screening, a concept must occur under its tag at least three times,
    and at least five times as densely as in all the comments.
    """
    known = set(AffectiveSpace.load())
    rows = [row for row in read_eval("goemotions_train") if row["label"].isalpha()]
    documents = [[c for c in segment(row["text"].lower(), known) if c in known] for row in rows]
    tags = [row["label"] for row in rows]
    weights = cf_iof(documents, tags)
    pairs = Counter((c, tag) for each, tag in zip(documents, tags, strict=True) for c in each)
    overall, sizes = Counter(), Counter()
    for (concept, tag), count in pairs.items():
        overall[concept] += count
        sizes[tag] += count
    total, levels = sizes.total(), {}
    for tag, level in LEVEL_OF_TAG.items():
        own = [
            concept
            for concept, weight in weights[tag].items()
            if pairs[concept, tag] >= max(3, 5 * sizes[tag] * overall[concept] / total)
            and weight
            >= max(w.get(concept, 0) for t, w in weights.items() if pairs[concept, t] > 2)
        ]
        levels |= dict.fromkeys(own[:50], level)
    clear = {
        concept
        for concept, level in levels.items()
        if sum(
            pairs[concept, t] for t, each in LEVEL_OF_TAG.items() if pole_of(each) == pole_of(level)
        )
        >= overall[concept] / 2
    }
    return levels, clear


def test_built_in_polarity(valence, record):
    space = AffectiveSpace.load()
    found = [space[word].polarity if word in space else 0 for word in valence]
    r = pearson(found, list(valence.values()))
    known = np.mean([word in space for word in valence])
    record("model_valence", words=len(valence), known=known, r=r)
    assert r >= 0.75


def test_built_in_poles(back, record):
    space, (levels, clear) = AffectiveSpace.load(), back
    shares = {}
    for name, concepts in (("all", levels), ("clearly emotional", clear)):
        right = [strongest_pole(space[c]) == pole_of(levels[c]) for c in concepts]
        shares[name] = np.mean(right)
        record("model_poles", concepts=name, n=len(right), right=shares[name])
    assert shares["clearly emotional"] >= 0.5


def test_projections_agree_with_people(net, valence, record):
    words = sorted(valence.keys() & net.concepts)
    truth, unrated = [valence[word] for word in words], seeds_without(valence)
    unseeded = [word for word in words if word not in EMOTION_WORDS]
    fifth = sorted(a_fifth(words))
    cases = {"all seeds": (None, words), "a fifth withheld": (seeds_without(set(fifth)), fifth)}
    cases["all withheld"] = unrated, unseeded
    results = {}
    for method, refine in [*BUILDS.values(), ("gaussian", 1), ("sparse", 1)]:
        row = results[method, refine] = {}
        for case, (seeds, tested) in cases.items():
            space = AffectiveSpace.build(net, method, refine=refine, seeds=seeds)
            truth = [valence[word] for word in tested]
            row[case] = pearson([space[word].polarity for word in tested], truth)
        record("space_valence", {"method": method, "refine": refine, "words": len(words), **row})
    for case, r in results["srht", 1].items():
        assert r >= results["svd", 0][case] - 0.01
    assert results["srht", 1]["all seeds"] >= 0.55
    assert results["srht", 1]["a fifth withheld"] >= 0.55


def test_table_2(net, back, record):
    """Each concept gets the level of the nearest of the six medoids of pleasantness."""
    levels, clear = back
    tested = sorted((levels.keys() & net.concepts) - EMOTION_WORDS)
    seeds, columns = seeds_without(levels), {}
    for build, (method, refine) in BUILDS.items():
        space = AffectiveSpace.build(net, method, refine=refine, seeds=seeds)
        centres = unit(np.array([space[space.medoids[level]].vector for level in PLEASANTNESS]))
        given = {c: PLEASANTNESS[(centres @ space[c].vector).argmax()] for c in tested}
        right = {lv: [given[c] == lv for c in tested if levels[c] == lv] for lv in PLEASANTNESS}
        right["all six"] = sum(right.values(), [])
        pleasant = [c for c in tested if levels[c] in PLEASANTNESS]
        right["sign"] = [pole_of(given[c]) == pole_of(levels[c]) for c in pleasant]
        right["pole of eight"] = [
            strongest_pole(space[c]) == pole_of(levels[c]) for c in tested if c in clear
        ]
        columns[build] = right
    for level, results in columns["svd"].items():
        shares = {build: np.mean(right[level]) for build, right in columns.items()}
        record("space_table_2", {"level": level, "concepts": len(results), **shares})
    assert np.mean(columns["srht, refine=1"]["all six"]) > 1 / 6


def test_geometry(net, valence, record):
    words = sorted(valence.keys() & net.concepts)
    rows, truth = np.searchsorted(net.concepts, words), np.array([valence[w] for w in words])
    plain = TruncatedSVD(2, random_state=0).fit_transform(normalize(net.matrix))
    record("space_geometry", space="assertions alone", axis=abs(pearson(plain[rows, 0], truth)))
    glad = ["beautiful day", "birthday party"]
    for build, (method, refine) in BUILDS.items():
        space = AffectiveSpace.build(net, method, refine=refine)
        directions = unit(space.vectors[rows])
        sides = unit(np.array([directions[side].mean(axis=0) for side in (truth > 7, truth < 3)]))
        day, party, guilty = unit(np.array([space[c].vector for c in [*glad, "feel guilty"]]))
        joy, sadness = unit(np.array([space[c].vector for c in ("joy", "sadness")]))
        figures = {
            "axis": abs(pearson(space.vectors[rows, 0], truth)),
            "pleasant, unpleasant": sides[0] @ sides[1],
            "joy, sadness": joy @ sadness,
            "day, party": day @ party,
            "day, guilty": day @ guilty,
            "party, guilty": party @ guilty,
        }
        record("space_geometry", {"space": build, **figures})
        assert min(space[name].polarity for name in glad) > 0 > space["feel guilty"].polarity
        assert day @ party > max(day @ guilty, party @ guilty)
        assert figures["pleasant, unpleasant"] < -0.5
        assert method != "svd" or figures["axis"] > 0.5


def test_infer_on_withheld_phrases(net, record):
    """The phrases are taken out of the graph and the seeds, and then inferred."""
    seeds, graph = default_seeds(), net.graph().maximum(0)
    labels = {n: a[0] for n, a in zip(seeds.names, seeds.affect, strict=True) if " " in n}
    degree = dict(zip(net.concepts, np.diff(graph.indptr), strict=True))
    linked = sorted(a_fifth(name for name in net.concepts if " " in name and degree[name] >= 5))
    withheld = labels.keys() | linked
    gone = np.array([name in withheld for name in net.concepts])
    rest = AffectNet(net.edges.select(~gone[net.edges.head] & ~gone[net.edges.tail]))
    space = AffectiveSpace.build(rest, seeds=seeds_without(withheld))

    def words_of(phrase):
        return [space[word] for word in phrase.split() if word in space]

    rated = [phrase for phrase, label in labels.items() if abs(label) >= 0.25 and words_of(phrase)]
    truth = np.array([labels[phrase] for phrase in rated])
    row, directions = {name: i for i, name in enumerate(space)}, unit(space.vectors)
    rivals = {
        "infer": lambda phrase: [space.infer(phrase)],
        "mean of the words": words_of,
    }
    results = {}
    for name, parts in rivals.items():
        found = np.array([np.mean([part.polarity for part in parts(p)]) for p in rated])
        ranks = []
        for phrase in filter(words_of, linked):
            cosines = directions @ np.mean([part.vector for part in parts(phrase)], axis=0)
            others = (net.concepts[i] for i in graph[bisect_left(net.concepts, phrase)].indices)
            true = [
                row[c] for c in others if c in row and set(c.split()).isdisjoint(phrase.split())
            ]
            if true:
                ranks.append(np.mean(cosines[::20] < cosines[true, None]))
        results[name] = {"phrases": len(rated), "r": pearson(found, truth)}
        results[name] |= {"sign": np.mean(found * truth > 0), "linked": len(ranks)}
        record("space_infer", {"method": name, **results[name], "AUC": np.mean(ranks)})
    assert results["infer"]["r"] > max(0.5, results["mean of the words"]["r"])
