"""The model-labelled ratings in labels/, and the open lexicons that help to extend them."""

from collections import defaultdict
from functools import cache
from importlib import resources
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from affspace.knowledge.names import normalize
from affspace.space import hourglass
from affspace.space.affect import COLUMNS, OPINION, POLARITY, POLE_COLUMNS, settle
from affspace.space.phrases import stems
from affspace.space.seeds import emotion_words, parse_rating

LABELS = Path(__file__).parent / "labels"
SCALE = 4  # labels run from -4 to 4

Ratings = dict[str, np.ndarray]  # each name's polarity, opinion and eight poles


def rows(*patterns: str) -> list[list[str]]:
    """The cells of the files in labels/ that match, without their headers."""
    paths = sorted(path for pattern in patterns for path in LABELS.glob(pattern))
    lines = (line for path in paths for line in path.read_text("utf-8").splitlines()[1:])
    return [line.split("\t") for line in lines if line.strip()]


def word_list(name: str) -> set[str]:
    """The entries of a file in labels/ that has one a line."""
    return set(map(normalize, (LABELS / name).read_text("utf-8").splitlines())) - {""}


def _read(*patterns: str) -> Ratings:
    """The concepts of some files. One that was labelled twice gets the mean."""
    found = defaultdict(list)
    for name, polarity, opinion, *emotion in rows(*patterns):
        poles = hourglass.poles(emotion[0]) if emotion and emotion[0] else [0] * 8
        found[normalize(name)].append([float(polarity) / SCALE, float(opinion) / SCALE, *poles])
    ratings = {}
    for name, given in found.items():
        ratings[name] = np.mean(given, axis=0, dtype=np.float32)
        ratings[name][2:] = max((row[2:] for row in given), key=max)
    return ratings


def labelled() -> Ratings:
    """Every labelled concept. A row of usage.tsv takes the place of any other."""
    ratings, usage = _read("words*.tsv", "phrases*.tsv", "emoji.tsv"), _read("usage.tsv")
    for name in usage.keys() - ratings.keys():
        # An inflection that is listed only for its opinion is as pleasant as its stem: "wars".
        stem = next((stem for stem in stems(name) if stem in ratings), None)
        if stem and not usage[name][POLARITY] and not usage[name][POLE_COLUMNS].any():
            usage[name] = np.where(np.arange(len(COLUMNS)) == OPINION, usage[name], ratings[stem])
    ratings |= usage
    for emotion, words in emotion_words().items():
        exact = np.array(parse_rating(emotion), np.float32)
        for word in words:
            ratings.setdefault(word, exact.copy())[2:] = exact[2:]
    return dict(zip(ratings, settle(np.array(list(ratings.values()))), strict=True))


def fitted_opinions() -> dict[str, float]:
    """Opinions that were fitted to whole sentences, which take the place of any other."""
    return {normalize(name): float(opinion) / SCALE for name, opinion, *_ in rows("fitted.tsv")}


def first_names() -> set[str]:
    """The first names of the 1990 United States census."""
    files = (resources.files("names") / f"dist.{sex}.first" for sex in ("female", "male"))
    return {line.split()[0].lower() for file in files for line in file.read_text().splitlines()}


@cache
def vader() -> dict[str, float]:
    """VADER's lexicon, from -1 to 1."""
    text = (resources.files("vaderSentiment") / "vader_lexicon.txt").read_text("utf-8")
    rows = (line.split("\t") for line in text.splitlines())
    return {normalize(word): float(mean) / 4 for word, mean, *_ in rows}


def textblob() -> dict[str, float]:
    """TextBlob's lexicon, as the mean over each word's senses."""
    root = ElementTree.fromstring(
        (resources.files("textblob") / "en/en-sentiment.xml").read_bytes()
    )
    senses = defaultdict(list)
    for word in root.iter("word"):
        senses[normalize(word.attrib["form"])].append(float(word.attrib["polarity"]))
    return {word: float(np.mean(values)) for word, values in senses.items()}
