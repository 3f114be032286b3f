"""A WordNet ``dict`` folder, as assertions between words rather than between senses."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple, TypeVar

from affspace.knowledge.edges import Assertion, Edges, collect
from affspace.knowledge.rows import StrPath, decode_lines, line_error, open_bytes

_T = TypeVar("_T")

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_SENSE_KEY_TYPES = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
# Pointers that only mirror one of these (hyponyms, meronyms, members of a topic) are left out.
_POINTERS = {
    "!": "Antonym",
    "@": "IsA",
    "@i": "InstanceOf",
    "#m": "PartOf",
    "#p": "PartOf",
    "%s": "MadeOf",
    "*": "Entails",
    ">": "Causes",
    "&": "SimilarTo",
    "$": "SimilarTo",
    "^": "RelatedTo",
    "=": "RelatedTo",
    "+": "DerivedFrom",
    "\\": "DerivedFrom",
    "<": "DerivedFrom",
    ";c": "HasContext",
}
# WordNet lists these from both ends, so each end gives half of the weight.
_MUTUAL = frozenset("!&$=+")


class _Synset(NamedTuple):
    key: str  # part of speech and offset
    words: list[str]
    pointers: list[tuple[str, str, int, int]]  # symbol, synset, source word, target word (0: all)


def read_wordnet(folder: StrPath) -> Edges:
    """Read WordNet's database files.

    An assertion between two words weighs the chance that both are meant in the senses that
    it links, so "dog" is a canine far more than it is a scoundrel.
    """
    root = Path(folder)
    if (root / "dict").is_dir():
        root /= "dict"
    if not (root / "data.noun").is_file():
        raise ValueError(f"{folder}: not a WordNet dict folder, since it has no data.noun")
    synsets = {
        synset.key: synset
        for name in _FILES.values()
        for synset in _records(root / f"data.{name}", _parse_synset)
    }
    try:
        return collect(_assertions(synsets, _sense_shares(root)))
    except LookupError as error:
        raise ValueError(f"{folder}: WordNet's files do not agree on {error}") from None


def _records(path: Path, parse: Callable[[list[str]], _T]) -> Iterator[_T]:
    with open_bytes(path) as stream:
        for number, line in enumerate(decode_lines(stream, path), 1):
            # The licence at the top is indented, and a bar starts a synset's gloss.
            if not line[0].isspace():
                try:
                    yield parse(line.partition("|")[0].split())
                except (ValueError, LookupError):
                    raise line_error(path, number, "not a WordNet record") from None


def _parse_synset(fields: list[str]) -> _Synset:
    end = 4 + 2 * int(fields[3], 16)
    # Adjectives may carry a marker of position: "galore(ip)".
    words = [word.partition("(")[0].lower() for word in fields[4:end:2]]
    pointers = []
    for i in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
        symbol, offset, part, ends = fields[i : i + 4]
        if symbol in _POINTERS:
            pointers.append((symbol, part.replace("s", "a") + offset, *divmod(int(ends, 16), 256)))
    return _Synset(fields[2].replace("s", "a") + fields[0], words, pointers)


def _parse_count(fields: list[str]) -> tuple[tuple[str, str, int], int]:
    word, _, sense = fields[0].partition("%")
    return (word, _SENSE_KEY_TYPES[sense[0]], int(fields[1])), int(fields[2])


def _parse_senses(fields: list[str]) -> tuple[str, str, list[str]]:
    return fields[0], fields[1], fields[-int(fields[2]) :]


def _sense_shares(root: Path) -> dict[str, dict[str, float]]:
    """For each word, the share of its uses that each of its synsets has.

    A sense counts as often as it was tagged in WordNet's corpus, plus 1 / its rank, which
    decides among the many senses that were never tagged.
    """
    tagged = root / "cntlist.rev"
    counts = dict(_records(tagged, _parse_count)) if tagged.is_file() else {}
    shares: dict[str, dict[str, float]] = defaultdict(dict)
    for name in _FILES.values():
        for word, part, offsets in _records(root / f"index.{name}", _parse_senses):
            for rank, offset in enumerate(offsets, 1):
                shares[word][part + offset] = counts.get((word, part, rank), 0) + 1 / rank
    for senses in shares.values():
        total = sum(senses.values())
        for key in senses:
            senses[key] /= total
    return shares


def _assertions(
    synsets: dict[str, _Synset], shares: dict[str, dict[str, float]]
) -> Iterator[Assertion]:
    members = {key: [(w, shares[w][key]) for w in synset.words] for key, synset in synsets.items()}
    for key, synset in synsets.items():
        words = members[key]
        for (head, p), (tail, q) in combinations(dict(words).items(), 2):
            yield head, "Synonym", tail, p * q
        for symbol, target, source_word, target_word in synset.pointers:
            relation, scale = _POINTERS[symbol], 0.5 if symbol in _MUTUAL else 1.0
            tails = [members[target][target_word - 1]] if target_word else members[target]
            for head, p in [words[source_word - 1]] if source_word else words:
                for tail, q in tails:
                    if head != tail:
                        yield head, relation, tail, scale * p * q
