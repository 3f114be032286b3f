"""What WordNet says of each word's commonest sense."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from tools.model.cache import cached

PARTS_OF_SPEECH = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
SLURS = {"ethnic_slur", "disparagement"}


class Entry(NamedTuple):
    """A word or phrase of WordNet."""

    kind: int  # the lexicographers' file of its commonest sense; see lexnames(5WN)
    gloss: str  # that sense's definition
    part_of_speech: str  # that sense's: "n", "v", "a" or "r"
    proper: bool  # its commonest sense is written with a capital
    always_proper: bool
    ancestors: frozenset[str]  # the first word of each class above that sense
    slur: bool  # its commonest sense is marked as disparaging a group


class _Synset(NamedTuple):
    kind: int
    words: list[str]
    pointers: list[tuple[str, str]]
    gloss: str


def _records(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith(" ")]


def _synset(line: str) -> _Synset:
    head, _, gloss = line.partition("|")
    fields = head.split()
    end = 4 + 2 * int(fields[3], 16)
    links = fields[end + 1 : end + 1 + 4 * int(fields[end])]
    pointers = [(links[i], links[i + 2] + links[i + 1]) for i in range(0, len(links), 4)]
    words = [word.partition("(")[0] for word in fields[4:end:2]]
    definition = re.sub(r"\(.*?\)", "", gloss.partition('"')[0])
    return _Synset(int(fields[1]), words, pointers, " ".join(definition.split()).strip(";: "))


@cached
def entries(folder: Path) -> dict[str, Entry]:
    """Read every entry of a WordNet 3.0 `dict` folder."""
    uses: Counter[tuple[str, str]] = Counter()
    for line in _records(folder / "cntlist.rev"):
        word, _, key = line.partition("%")
        uses[word, "nvara"[int(key[0]) - 1]] += int(line.split()[-1])
    synsets, senses = {}, defaultdict(list)
    for name, part in PARTS_OF_SPEECH.items():
        synsets |= {part + line[:8]: _synset(line) for line in _records(folder / f"data.{name}")}
        for fields in map(str.split, _records(folder / f"index.{name}")):
            senses[fields[0]] += [part + offset for offset in fields[-int(fields[2]) :]]

    def linked(key: str, *symbols: str) -> list[str]:
        return [target for symbol, target in synsets[key].pointers if symbol in symbols]

    found = {}
    for word, keys in senses.items():
        key = max(keys, key=lambda key: uses[word, key[0]])  # the index lists common senses first
        above, level = set(), {key}
        while level := {up for down in level for up in linked(down, "@", "@i")} - above:
            above |= level
        found[word.replace("_", " ")] = Entry(
            kind=synsets[key].kind,
            gloss=synsets[key].gloss,
            part_of_speech=key[0],
            proper=word not in synsets[key].words,
            always_proper=not any(word in synsets[other].words for other in keys),
            ancestors=frozenset(synsets[up].words[0] for up in above),
            slur=any(synsets[usage].words[0] in SLURS for usage in linked(key, ";u")),
        )
    return found
