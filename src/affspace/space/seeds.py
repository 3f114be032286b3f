"""Seeds: the ratings from which affect spreads, the default ones or a user's own."""

import math
import os
from collections.abc import Mapping
from functools import cache
from importlib import resources
from itertools import takewhile
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from affspace.knowledge.names import normalize
from affspace.knowledge.rows import Row, is_number, line_error, parse_number, quote, read_rows
from affspace.space import hourglass
from affspace.space.affect import COLUMNS, Floats

Rating = float | str | Mapping[str, float | str]

_FIELDS = (*COLUMNS, "emotion")
_POLARITY_TITLES = ("polarity", "valence", "sentiment", "score", "rating", "value")
_NAME_TITLES = ("word", "words", "term", "concept", "name", "phrase", "token", "text")
_DATA = resources.files("affspace") / "data"


class Seeds(NamedTuple):
    """Distinct names, and a row of affect for each. Poles that were not rated are NaN."""

    names: list[str]
    affect: Floats


SeedSource = Mapping[str, Rating] | str | os.PathLike[str] | Seeds


def default_seeds() -> Seeds:
    """The model-labelled words and phrases that ship with the package."""
    with (_DATA / "seeds.npz").open("rb") as file, np.load(file) as arrays:
        names = arrays["names"].tobytes().decode().split("\n")
        return Seeds(names, arrays["hundredths"] / np.float32(100))


@cache
def emotion_words() -> dict[str, list[str]]:
    """Words that name each of the 24 emotions, the most exact first."""
    lines = (_DATA / "emotion_words.tsv").read_text("utf-8").splitlines()[1:]
    return {line.split("\t")[0]: line.replace("\t", " ").split() for line in lines}


def with_emotion_words(seeds: Seeds) -> Seeds:
    """Add the words that name the emotions, and give their poles to seeds that lack any."""
    row = {name: i for i, name in enumerate(seeds.names)}
    affect, added = seeds.affect.copy(), {}
    for emotion, words in emotion_words().items():
        values = parse_rating(emotion)
        for word in words:
            if word not in row:
                added[word] = values
            elif math.isnan(affect[row[word], 2]):
                affect[row[word], 2:] = values[2:]
    more = _collect(added)
    return Seeds(seeds.names + more.names, np.vstack([affect, more.affect]))


def as_seeds(source: SeedSource) -> Seeds:
    """Check a mapping of ratings, or read a file of them."""
    if isinstance(source, Seeds):
        return source
    if isinstance(source, str | os.PathLike):
        return _read_file(source)
    if not hasattr(source, "items"):
        raise TypeError(f"seeds must be a mapping or a path, got {type(source).__name__}")
    ratings: dict[str, list[float]] = {}
    for name, rating in source.items():
        try:
            _add(ratings, name, rating)
        except (TypeError, ValueError) as error:
            raise type(error)(f"seed {name!r}: {error}") from None
    return _collect(ratings)


def parse_rating(rating: Rating) -> list[float]:
    """The ten columns of a polarity, an emotion's name, or a mapping of fields."""
    if isinstance(rating, Mapping):
        fields: dict[str, Any] = dict(rating)
    else:
        fields = {"emotion" if isinstance(rating, str) else "polarity": rating}
    if not fields:
        raise ValueError("there is no rating")
    emotion = fields.pop("emotion", None)
    if not isinstance(emotion, str | None):
        raise TypeError(f"an emotion must be a name, got {emotion!r}")
    for field, value in fields.items():
        if field not in COLUMNS:
            raise ValueError(f"{field!r} is not one of {', '.join(_FIELDS)}")
        if not isinstance(value, Real):
            raise TypeError(f"{field} must be a number, got {value!r}")
        low = 0 if field in hourglass.POLES else -1
        if not low <= float(value) <= 1:
            raise ValueError(f"{field} must be between {low} and 1, got {float(value):g}")
    poles = hourglass.poles(emotion) if emotion else [0.0] * len(hourglass.POLES)
    poles = [fields.get(pole, value) for pole, value in zip(hourglass.POLES, poles, strict=True)]
    signed = [sign * value for sign, value in zip(hourglass.POLE_SIGNS, poles, strict=True)]
    polarity = fields.get("polarity", fields.get("opinion", max(signed) + min(signed)))
    if not emotion and fields.keys().isdisjoint(hourglass.POLES):
        poles = [math.nan] * len(poles)
    return [polarity, fields.get("opinion", polarity), *poles]


def _add(ratings: dict[str, list[float]], name: str, rating: Rating) -> None:
    if not isinstance(name, str):
        raise TypeError("a name must be a string")
    if not (name := normalize(name)):
        raise ValueError("the name is empty")
    values = parse_rating(rating)
    # Lists compare by identity first, so the one `math.nan` equals itself here.
    if ratings.setdefault(name, values) != values:
        raise ValueError(f"{quote(name)} already has a different rating")


def _collect(ratings: dict[str, list[float]]) -> Seeds:
    affect = np.array(list(ratings.values()), np.float32).reshape(-1, len(COLUMNS))
    return Seeds(list(ratings), affect)


def _is_rating(cell: str) -> bool:
    try:
        return is_number(cell) or bool(hourglass.poles(cell))
    except ValueError:
        return False


def _is_header(cells: list[str]) -> bool:
    # "joy" may head a column or rate a word; a header has another field's name, or several poles.
    titles = [normalize(cell) for cell in cells[1:] if cell]
    if any(map(is_number, titles)):
        return False
    named = set(titles).intersection((*_POLARITY_TITLES, "opinion", "emotion"))
    return bool(named) or len(set(titles).intersection(hourglass.POLES)) > 1


def _name_first(rows: list[Row]) -> list[Row]:
    """Drop the empty columns, and bring one that a header gives to the names to the front."""
    used = sorted({i for _, cells in rows for i, cell in enumerate(cells) if cell})
    above = takewhile(lambda cells: not any(map(is_number, cells)), (cells for _, cells in rows))
    titled = (i for c in above for i, cell in enumerate(c) if normalize(cell) in _NAME_TITLES)
    name = next(titled, -1)
    used.sort(key=lambda i: i != name)
    arranged = [(line, [c[i] if i < len(c) else "" for i in used]) for line, c in rows]
    for _, cells in arranged:
        while not cells[-1]:
            cells.pop()
    return arranged


def _read_file(path: str | os.PathLike[str]) -> Seeds:
    rows = _name_first(list(read_rows(path)))
    starts = (i for i, (_, c) in enumerate(rows) if _is_header(c) or any(map(_is_rating, c[1:])))
    if (first := next(starts, None)) is None:
        raise line_error(path, rows[-1][0] if rows else 1, "found no row of a name and a rating")
    header = rows[first][1] if _is_header(rows[first][1]) else []
    # Above a table without a header, a row of several cells is a bad rating rather than a title.
    while not header and first and sum(map(bool, above := rows[first - 1][1])) > 1:
        if normalize(above[0]) in _NAME_TITLES:
            break
        first -= 1
    titles = [normalize(cell) for cell in header[1:]]
    if "polarity" not in titles:
        titles = ["polarity" if title in _POLARITY_TITLES else title for title in titles]
    if twice := [field for field in _FIELDS if titles.count(field) > 1]:
        raise line_error(path, rows[first][0], f"more than one column could be the {twice[0]}")
    ratings: dict[str, list[float]] = {}
    for line, cells in rows[first:]:
        try:
            if cells != header:
                _add(ratings, cells[0], _fields(cells[1:], titles))
        except ValueError as error:
            raise line_error(path, line, error) from None
    if not ratings:
        raise line_error(path, rows[first][0], "there is no rating under the header")
    return _collect(ratings)


def _fields(cells: list[str], titles: list[str]) -> dict[str, float | str]:
    """A row's ratings by field. Without a header they are polarity, opinion and an emotion."""
    if not titles:
        has_emotion = bool(cells) and not is_number(cells[-1])
        titles = list(COLUMNS[: min(2, len(cells) - has_emotion)]) + ["emotion"] * has_emotion
    if len(cells) > len(titles):
        raise ValueError(f"expected {len(titles) + 1} cells, found {len(cells) + 1}")
    return {
        title: cell if title == "emotion" else parse_number(cell)
        for title, cell in zip(titles, cells, strict=False)
        if cell and title in _FIELDS
    }
