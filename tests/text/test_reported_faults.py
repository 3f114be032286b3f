"""Faults of the kinds that users have reported against other sentiment tools.

Each row of reported_faults.tsv is a test. The two on timing are in benchmarks/test_text_speed.py.
"""

import ast
import csv
import math
import multiprocessing
import os
import pickle
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import affspace
from affspace import AffectiveSpace, Analyzer, analyze, polarity

with open(Path(__file__).with_name("reported_faults.tsv"), encoding="utf-8", newline="") as file:
    ROWS = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
INPUT = {row["kind"]: row["input"] for row in ROWS}
PLAIN = [row for row in ROWS if not row["expected"].startswith("behaviour")]
TIMED = {"slow_on_emoji_flood", "quadratic_long_text"}


@pytest.fixture
def text(request):
    """The input of the row that the test is named after."""
    return INPUT[request.node.name.removeprefix("test_")]


def run_python(code, **environment):
    command = [sys.executable, "-c", f"import affspace\n{code}"]
    return subprocess.check_output(command, env=os.environ | environment, text=True).strip()


def test_every_row_has_a_test():
    covered = {name.removeprefix("test_") for name in globals()} | {row["kind"] for row in PLAIN}
    assert INPUT.keys() - covered == TIMED


@pytest.mark.parametrize("row", PLAIN, ids=lambda row: row["kind"])
def test_label(row):
    result = analyze(row["input"])
    if comparison := re.fullmatch("(.*) than <(.*)>", row["expected"]):
        other = analyze(comparison[2]).polarity
        assert {
            "more positive": result.polarity > other,
            "less positive": result.polarity < other,
            "stronger": result.polarity / other > 1,
        }[comparison[1]]
    else:
        assert result.label == row["expected"]


def test_negated_emotion(text):
    result = analyze(text)
    assert result.label == "negative"
    assert result.emotions["joy"] == 0
    assert result.emotion not in ("serenity", "joy", "ecstasy")


def test_unstable_output_keys(text):
    first, second = (list(analyze(each).emotions) for each in ast.literal_eval(text))
    assert first == second == list(affspace.hourglass.POLES)


def test_long_text_saturates():
    once = "The tea was lovely. The scone was stale. "
    assert analyze(once * 200).polarity == pytest.approx(analyze(once).polarity)


def test_nondeterministic(text):
    code = f"print(affspace.analyze({text!r}).to_dict())"
    assert run_python(code, PYTHONHASHSEED="1") == run_python(code, PYTHONHASHSEED="2")


def test_batch_differs_from_single(text):
    texts = ast.literal_eval(text)
    assert polarity(texts).tolist() == [analyze(each).polarity for each in texts]


def test_pandas_series():
    column = pd.Series(["Lovely tea.", "Vile coffee."], index=[7, 3])
    assert np.sign(polarity(column)).tolist() == [1, -1]


def test_missing_cells():
    scores = polarity(["Lovely tea.", float("nan"), None, pd.NA])
    assert scores[0] > 0
    assert np.isnan(scores).tolist() == [False, True, True, True]


def test_empty_text(text):
    assert {analyze(each).label for each in ast.literal_eval(text)} == {"neutral"}


def test_serialisation_workers(text):
    texts, analyzer = ast.literal_eval(text), Analyzer()
    assert len(pickle.dumps(analyzer)) < 1000
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        assert pool.map(analyzer.analyze, texts) == [analyzer.analyze(each) for each in texts]


def test_very_large_batch():
    polarity("A fine day.")
    tracemalloc.start()
    scores = polarity(f"A fine day {number}." for number in range(1_000_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(scores) == 1_000_000
    assert peak < 3 * scores.nbytes  # the texts together would take nine times that


def test_model_reloaded_per_call(text, monkeypatch):
    first = analyze(text)
    monkeypatch.setattr(AffectiveSpace, "load", None)
    assert all(analyze(text) == first for _ in range(1000))


def test_missing_runtime_download(text, tmp_path):
    code = (
        "import sys\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and sys.exit(event))\n"
        f"print(affspace.analyze({text!r}).label)"
    )
    assert run_python(code, HOME=str(tmp_path), USERPROFILE=str(tmp_path)) == "positive"
    assert not list(tmp_path.iterdir())


def test_locale_encoding(text):
    code = f"print(affspace.analyze({text!a}).label)"
    assert run_python(code, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0") == "positive"


def test_custom_lexicon(text):
    before = analyze(text)
    result = Analyzer(lexicon={"clean sheet": 0.9}).analyze(text)
    (reason,) = (concept for concept in result.concepts if "clean" in concept.text)
    assert (reason.text, reason.valence) == ("clean sheet", pytest.approx(0.9))
    assert analyze(text) == Analyzer().analyze(text) == before != result


def test_lexicon_file_blank_line(text, tmp_path):
    path = tmp_path / "lexicon.tsv"
    path.write_text(ast.literal_eval(text))
    assert Analyzer(lexicon=path).analyze("zesty").concepts[0].valence == pytest.approx(0.6)


def test_neutral_class(text):
    assert analyze(text).label == "neutral"
    assert analyze("A decent meal.").label == "positive"
    assert Analyzer(neutral_band=0.9).analyze("A decent meal.").label == "neutral"


def test_mixed_versus_neutral(text):
    result = analyze(text)
    assert result.mixed
    assert result.positive > 0.2 and result.negative < -0.2
    assert not analyze("The door is grey.").mixed


def test_per_word_explanation(text):
    result = analyze(text)
    reasons = {c.text.split()[-1]: c for c in result.concepts}
    assert reasons["comfortable"].negated and reasons["comfortable"].contribution < 0
    assert not reasons["lovely"].negated and reasons["lovely"].contribution > 0
    assert math.fsum(c.contribution for c in result.concepts) == pytest.approx(result.polarity)


def test_unknown_concept(text):
    space = AffectiveSpace.load()
    assert space.infer(text).polarity == space.infer(text.replace(" ", "_")).polarity < 0
    assert analyze(text).polarity == analyze(text.replace(" ", "_")).polarity < 0


def test_sentence_not_just_concept(text):
    words = {word for concept in analyze(text).concepts for word in concept.name.split()}
    assert {"birthday", "beach"} <= words


def test_several_aspects(text):
    signs = [(aspect.term, np.sign(aspect.polarity)) for aspect in analyze(text).aspects]
    assert signs == [("screen", 1), ("keyboard", -1)]


def test_repeated_aspect_term(text):
    found = [(a.term, a.start, np.sign(a.polarity)) for a in analyze(text).aspects]
    assert found == [("battery", text.find("battery"), -1), ("battery", text.rfind("battery"), 1)]


def test_span_offsets(text):
    result = analyze(text)
    assert result.concepts and result.aspects
    assert all(text[c.start : c.end] == c.text for c in result.concepts)
    assert [text[a.start : a.end] for a in result.aspects] == ["Café staff"]


def test_opinion_word_as_aspect(text):
    assert [aspect.term for aspect in analyze(text).aspects] == ["dessert", "terrace"]
