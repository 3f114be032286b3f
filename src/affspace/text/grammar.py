"""Load the word lists in `data/` into the scanner's vocabulary."""

import os
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

from affspace._scanner import Role, Tag, Trait, Vocabulary
from affspace.space.model import AffectiveSpace

_DATA = os.path.join(os.path.dirname(__file__), "data")
_FORMS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "data", "forms.txt.gz")


def read_sections(name: str) -> Iterator[tuple[str, list[bytes]]]:
    """Yield each [header] of a word-list file, with its comma-separated entries."""
    with open(os.path.join(_DATA, name), "rb") as file:
        text = b"\n".join(line for line in file.read().splitlines() if not line.startswith(b"#"))
    for section in text.split(b"\n[")[1:]:
        header, _, body = section.partition(b"]\n")
        entries = (entry.strip() for entry in body.replace(b"\n", b",").split(b","))
        yield header.decode(), [entry for entry in entries if entry]


def _parse_header(header: str) -> dict[str, Any]:
    grants: dict[str, Any] = {"traits": 0}
    for word in header.upper().split():
        if word in Role.__members__:
            grants["role"] = Role[word]
        elif word in Tag.__members__:
            grants["tag"] = Tag[word]
        elif word in Trait.__members__:
            grants["traits"] |= Trait[word]
        else:
            grants["amount"] = float(word)
    return grants


def load_grammar(
    space: AffectiveSpace, lexicon: Mapping[str, float]
) -> tuple[Vocabulary, dict[str, float]]:
    """Return the vocabulary of English over a space's concepts, and the weights of the rules."""
    vocabulary = Vocabulary(space.names, space.affect)
    with open(_FORMS, "rb") as file:
        vocabulary.add_forms(zlib.decompress(file.read(), wbits=31))
    sections = list(read_sections("grammar.txt"))
    tables = {name: [entry.split() for entry in entries] for name, entries in sections}
    lists = [
        (_parse_header(header), entries)
        for header, entries in sections
        if header not in ("weights", "suffixes", "spellings")
    ]
    lists.append((_parse_header("pause punctuation"), [b","]))
    scales: dict[str, int] = {}
    for header, entries in read_sections("scales.txt"):
        scale, direction, *rest = header.split()
        bit = scales.setdefault(scale, 1 << len(scales))
        way = "up" if direction in ("up", "more") else "down"
        lists.append(({way: bit, **_parse_header(" ".join(rest))}, entries))

    # A phrase is read as a text is, so it comes after the words and spellings in it.
    for grants, entries in lists:
        vocabulary.add_grammar([entry for entry in entries if b" " not in entry], **grants)
    for ending, *base in tables["suffixes"]:
        vocabulary.add_suffix(ending, b"".join(base))
    vocabulary.add_words()
    for spelling, first, *second in tables["spellings"]:
        vocabulary.add_spelling(spelling, first, b"".join(second))
    vocabulary.add_phrases()
    for grants, entries in lists:
        vocabulary.add_grammar([entry for entry in entries if b" " in entry], **grants)
    vocabulary.add_lexicon(dict(lexicon))
    return vocabulary, {name.decode(): float(value) for name, value in tables["weights"]}
