"""Read the categories that users name, and their seeds."""

import os
from collections.abc import Iterable, Mapping

from affspace.knowledge.names import normalize
from affspace.text.grammar import read_sections

Categories = str | os.PathLike[str] | Mapping[str, Iterable[str]]

MOST_CATEGORIES = 256

_CATEGORY_TITLES = ("category", "categorie", "name", "topic", "theme")
_SEED_TITLES = ("seed", "word", "keyword", "term", "concept")


def _presets() -> dict[str, dict[str, list[str]]]:
    presets: dict[str, dict[str, list[str]]] = {}
    for header, seeds in read_sections("categories.txt"):
        preset, category = header.split(": ")
        presets.setdefault(preset, {})[category] = [seed.decode() for seed in seeds]
    return presets


def _first_filled(cells: list[str]) -> int:
    return next(at for at, cell in enumerate(cells) if cell)


def _read_file(path: str | os.PathLike[str]) -> dict[str, list[str]]:
    """Read rows of a category and its seeds. A category may have many rows, or many seeds a row."""
    from affspace.knowledge.rows import line_error, quote, read_rows

    rows = list(read_rows(path))
    categories: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    column = min(
        (_first_filled(cells) for _, cells in rows if sum(map(bool, cells)) > 1), default=0
    )
    unused: set[int] = set()
    for line, cells in rows:
        titles = [normalize(cell).removesuffix("s") for cell in cells]
        if not categories and sum(map(bool, cells)) < 2:
            continue  # a title
        named = [at for at, title in enumerate(titles) if title in _CATEGORY_TITLES]
        seeded = {at for at, title in enumerate(titles) if title.startswith(_SEED_TITLES)}
        if named and (seeded or named[0] == column and not categories):  # a header
            column = named[0]
            unused = {at for at, title in enumerate(titles) if title and seeded} - seeded
            continue
        name = cells[column] if column < len(cells) else ""
        others = (cell for at, cell in enumerate(cells) if at != column and at not in unused)
        seeds = [seed for cell in others for seed in cell.split(",") if seed.strip()]
        if not name or not seeds:
            shown = quote(cells[_first_filled(cells)])
            raise line_error(path, line, f"expected a category and its seeds at {shown}")
        categories.setdefault(spellings.setdefault(normalize(name), name), []).extend(seeds)
    if not categories:
        raise line_error(path, rows[-1][0] if rows else 1, "found no category with seeds")
    return categories


def read_categories(categories: Categories) -> dict[str, list[str]]:
    """Return the normalised seeds of each category, from a preset's name, a file or a mapping."""
    if isinstance(categories, str) and categories.lower() in (presets := _presets()):
        return presets[categories.lower()]
    if isinstance(categories, str | os.PathLike):
        if not os.path.exists(categories):
            names = ", ".join(_presets())
            raise ValueError(f"{os.fspath(categories)!r} is neither a preset ({names}) nor a file")
        categories = _read_file(categories)
    if not isinstance(categories, Mapping):
        raise TypeError(
            f"categories must be a preset, a path or a mapping, not {type(categories).__name__}"
        )
    if len(categories) > MOST_CATEGORIES:
        raise ValueError(f"at most {MOST_CATEGORIES} categories fit, not {len(categories):,}")
    result = {}
    for name, given in categories.items():
        seeds = [given] if isinstance(given, str) else list(given)
        if not isinstance(name, str) or not seeds or not all(isinstance(s, str) for s in seeds):
            raise ValueError(f"a category is a name and a list of strings, not {name!r}: {given!r}")
        result[name] = list(dict.fromkeys(map(normalize, seeds)))
    return result
