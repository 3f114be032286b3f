"""The text engine's speed, beside vaderSentiment, and its growth with a text's length."""

import subprocess
import sys

import pytest

from affspace import Analyzer
from benchmarks.text_measures import UCI


@pytest.fixture(scope="module")
def vader():
    module = pytest.importorskip("vaderSentiment.vaderSentiment")
    return module.SentimentIntensityAnalyzer().polarity_scores


@pytest.fixture(scope="module")
def sentences(read_eval):
    """Distinct review sentences."""
    names = (*UCI, "subjectivity", "restaurants")
    return list(dict.fromkeys(row["text"] for name in names for row in read_eval(name)))


def test_interfaces(race, record, vader, sentences):
    import pyarrow as pa

    one, two = Analyzer(n_threads=1), Analyzer(n_threads=2)
    full = Analyzer(categories="restaurant", n_threads=1)
    column = pa.array(sentences)
    times = race(
        {
            "peer": lambda: [vader(text) for text in sentences],
            "`polarity`, a list": lambda: one.polarity(sentences),
            "`polarity`, a list, two threads": lambda: two.polarity(sentences),
            "`polarity`, an Arrow column": lambda: one.polarity(column),
            "`polarity`, one call a sentence": lambda: [one.polarity([t]) for t in sentences],
            "`table`": lambda: one.table(sentences),
            "`table`, aspects and categories": lambda: full.table(sentences, aspects=True),
            "`analyze`, one call a sentence": lambda: [one.analyze(text) for text in sentences],
        },
        seconds=0.6,
    )
    peer = times.pop("peer")
    for work, seconds in times.items():
        row = {"work": work, "affspace (s)": seconds, "VADER (s)": peer, "speed-up": peer / seconds}
        record("text_interfaces", row)
    assert peer / times["`polarity`, a list"] >= 50
    assert peer / times["`analyze`, one call a sentence"] >= 3
    assert times["`polarity`, a list"] / times["`polarity`, a list, two threads"] >= 1.7


def test_kinds_of_text(race, record, vader, read_eval):
    comments = [row["text"] for row in read_eval("goemotions_dev")][:3000]
    kinds = {
        "forum comments": comments,
        "the same, with accents and emoji": [t.replace("e ", "é ") + " 🙂" for t in comments],
        "the same, in Cyrillic letters": [
            text.translate({code: code + 975 for code in range(97, 123)}) for text in comments
        ],
        "news articles": [row["text"] for row in read_eval("bbc_news")][:100],
        "single words": [row["term"] for row in read_eval("warriner")],
    }
    analyzer = Analyzer(n_threads=1)
    for kind, texts in kinds.items():
        ours, peer = race(
            {0: lambda t=texts: analyzer.polarity(t), 1: lambda t=texts: list(map(vader, t))}
        ).values()
        row = {"texts": kind, "affspace (s)": ours, "VADER (s)": peer, "speed-up": peer / ours}
        record("text_kinds", row)
        assert ours < peer / 2


SHAPES = {
    "50,000 emoji": lambda n: "🙂" * (5_000 * n),
    "200,000 distinct words": lambda n: " ".join(f"w{i}" for i in range(20_000 * n)),
    "one 10 MB word": lambda n: "a" * (1_000_000 * n),
    "100,000 negations, no stop": lambda n: "not good but " * (10_000 * n),
    "20,000 hashtags": lambda n: "#notgoodatall " * (2_000 * n),
    "a million marks": lambda n: ":-@.a'" * (16_667 * n),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_time_is_linear(race, record, shape):
    analyzer, short, long = Analyzer(categories="product"), SHAPES[shape](1), SHAPES[shape](10)
    times = race({1: lambda: analyzer.analyze(short), 10: lambda: analyzer.analyze(long)})
    growth = times[10] / times[1]
    record("text_growth", {"text": shape, "`analyze` (s)": times[10], "over a tenth of it": growth})
    assert growth < 20


def test_cold_start(race, record):
    def run(code):
        return lambda: subprocess.run([sys.executable, "-c", code], check=True)

    first = "import affspace; affspace.polarity(['A fine day.'])"
    ours, numpy = race({0: run(first), 1: run("import numpy")}, seconds=1.5, rounds=5).values()
    row = {"first `polarity` (s)": ours, "`import numpy` (s)": numpy, "ratio": ours / numpy}
    record("text_cold_start", row)
    assert ours <= 2.5 * numpy
