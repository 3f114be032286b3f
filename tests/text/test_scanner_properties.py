"""What holds for any text. AFFSPACE_FUZZ sets how many texts are tried."""

import math
import os
import random
import re

import numpy as np
import pyarrow as pa
import pytest

from affspace import Analyzer, hourglass

COUNT = int(os.environ.get("AFFSPACE_FUZZ", "3000"))
PIECES = re.split(
    " ",
    "not never no but too very if wish only enough and or the my a of could be been like well free "
    "good bad love hate awful GREAT sooooo waste time let down long wait small room battery life "
    "More better much can't won’t it's staff's Joy der und ist 5 3.5 10/10 #notgoodatall @me www. "
    "a.com http:// x@y :) :-( <3 :D ^_^ 😀 ❤️ 👍🏽 \u200d \ufe0f é e\u0301 ß İ 中 \ud800 \udfff "
    "\0 \n \t . , ! ? ... - ( ) ' * /",
)


def random_text(rng):
    kind = rng.random()
    if kind < 0.1:
        return "".join(chr(rng.randrange(rng.choice([128, 0x800, 0x110000]))) for _ in range(40))
    if kind < 0.15:
        return rng.choice(["", "#"]) + rng.choice(PIECES) * rng.randrange(400)
    count = rng.randrange(600 if kind < 0.17 else 20)
    return "".join(rng.choice(PIECES) + rng.choice(["", " ", " ", " "]) for _ in range(count))


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer(categories="product", lexicon={"small room": 0.3, "ß": -1}, n_threads=2)


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(0)
    return [random_text(rng) for _ in range(COUNT)]


def test_every_result_is_consistent(analyzer, texts):
    for text in texts:
        result = analyzer.analyze(text)
        assert -1 <= result.negative <= result.polarity <= result.positive <= 1
        total = math.fsum(concept.contribution for concept in result.concepts)
        assert total == pytest.approx(result.polarity, abs=1e-9), ascii(text)
        assert all(0 <= c.start < c.end <= len(text) for c in result.concepts + result.aspects)
        assert all(-1 <= item.polarity <= 1 for item in result.aspects + result.categories)
        assert all(0 <= strength <= 1.000001 for strength in result.emotions.values())
        if result.emotion and result.label != "neutral":
            sign = hourglass.POLE_SIGNS[hourglass.EMOTIONS.index(result.emotion) // 3]
            assert sign * result.polarity >= 0


def test_batches_on_threads_equal_single_calls(analyzer, texts):
    results = [analyzer.analyze(text) for text in texts]
    batch = analyzer.scan(texts, aspects=True, concepts=True)
    assert analyzer.polarity(texts).tolist() == [result.polarity for result in results]
    assert batch.poles.tolist() == [list(result.emotions.values()) for result in results]
    for spans, kind, value in (
        (batch.concepts, "concepts", "contribution"),
        (batch.aspects, "aspects", "polarity"),
    ):
        names = [spans.terms[code] for code in spans.term]
        expected = [
            (x.name, x.start, x.end, getattr(x, value)) for r in results for x in getattr(r, kind)
        ]
        assert list(zip(names, spans.start, spans.end, spans.polarity, strict=True)) == expected


def test_an_arrow_column_of_broken_utf8_is_safe(analyzer):
    rng = random.Random(1)
    cells = [b" good ".join(rng.randbytes(rng.randrange(9)) for _ in "abc") for _ in range(COUNT)]
    batch = analyzer.scan(pa.array(cells).view(pa.string()), aspects=True, concepts=True)
    assert np.all(abs(batch.polarity) <= 1)


def test_case_and_apostrophes_do_not_change_the_sign(analyzer):
    texts = ["it wasn't good", "we didn't hate it", "they won't be disappointed"]
    expected = np.sign(analyzer.polarity(texts))
    for change in (
        str.upper,
        str.title,
        *(lambda t, m=m: t.replace("'", m) for m in ("’", "`", "")),
    ):
        np.testing.assert_array_equal(np.sign(analyzer.polarity(map(change, texts))), expected)
