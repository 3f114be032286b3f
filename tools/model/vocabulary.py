"""Which concepts the built-in model has, and which of them must be neutral."""

import re
from functools import cache
from pathlib import Path

import numpy as np
from wordfreq import get_frequency_dict

from affspace._affect import EXCESS, FILLER, INTENSIFIER, NEGATOR
from affspace.knowledge.edges import Edges
from affspace.space.affect import OPINION
from affspace.space.phrases import stems, word_roles
from tools.model import ratings
from tools.model.dictionary import Entry

_SPELLING = re.compile(r"[a-z][a-z' -]*[a-z]")
NAMED_KINDS = (1, 13, 15, 28)  # of proper phrases, keep adjectives, foods, places and times
_PARTICLES = {"up", "down", "out", "off", "away", "back", "together", "around", "apart"}
_CONJUNCTIONS = {"but", "yet", "though", "although", "however", "if", "enough", "much", "more"}
_GAME_RELATIONS = ["HasProperty", "IsA", "ConceptuallyRelatedTo", "NotIsA", "LocatedNear", "HasA"]
# ConceptNet drops small words, which ruins "type of oil", "made out of paper" and "cat and dog".
_FRAGMENTS = ("type ", "kind ", "form ", "lot ", "part ", "piece ", "put ", "make out ", "turn ")
_LISTS = ([5, 5], [18, 18])  # two animals, or two people
_GROUPS = {"religious_person", "religion", "homosexual", "sexual_orientation", "ethnic_group"}
_GROUPS |= {"handicapped_person", "disability", "relative", "inhabitant", "native"}


@cache
def frequency(name: str) -> float:
    """How often the rarest word of a name is written, as a share of all words."""
    shares = get_frequency_dict("en", "large")
    return min(shares.get(word, 0) for word in re.split("[ -]", name))


def from_dictionary(dictionary: dict[str, Entry]) -> set[str]:
    """WordNet without its Latin taxa, its slurs, and all but the best-known names."""

    def is_wanted(name: str, entry: Entry) -> bool:
        if entry.slur or not _SPELLING.fullmatch(name):
            return False
        if entry.always_proper:
            return frequency(name) > 1e-6 and (" " not in name or entry.kind in NAMED_KINDS)
        return " " not in name or frequency(name) > 1e-7

    return {name for name, entry in dictionary.items() if is_wanted(name, entry)}


def from_conceptnet(edges: Edges, dictionary: dict[str, Entry]) -> set[str]:
    """The phrases that people stated things about, and that have a phrase's grammar.

    ConceptNet's junk, such as "equal kilo", is what is left of a clue in a word game. It is
    seldom repeated, and nothing is asserted of it.
    """
    subject = np.bincount(edges.head, minlength=len(edges.concepts))
    stated = edges.select(~np.isin(np.array(edges.relations)[edges.relation], _GAME_RELATIONS))
    uses = subject + np.bincount(stated.tail, minlength=len(edges.concepts))

    def part_of_speech(word: str) -> str:
        entry = dictionary.get(word)
        if word in _PARTICLES:
            return "p"
        return "?" if entry is None or entry.always_proper else entry.part_of_speech

    found = set()
    for row in np.flatnonzero(uses >= 5):
        name = edges.concepts[row]
        pattern = "".join(map(part_of_speech, name.replace("christmas", "holiday").split()))
        is_action = re.fullmatch("v(p?[an]?n|a|p|na)", pattern)
        is_thing = re.fullmatch("[an]n", pattern) and subject[row] >= 3
        kinds = [dictionary[word].kind for word in name.split() if word in dictionary]
        is_fragment = name.startswith(_FRAGMENTS) or kinds in _LISTS
        if (is_action or is_thing) and not is_fragment and _SPELLING.fullmatch(name):
            found.add(name)
    return found


def newer_words(known: set[str], dictionary: dict[str, Entry], folder: Path) -> set[str]:
    """Common words that WordNet lacks, such as "wifi", but no inflection of a known word."""
    irregular = {line.split()[0] for path in folder.glob("*.exc") for line in _lines(path)}
    rated = ratings.vader()
    found = set()
    for word, share in get_frequency_dict("en", "large").items():
        if share < (1e-7 if word in rated else 1.5e-6) or not re.fullmatch("[a-z]{4,}", word):
            continue
        bases = {*stems(word), word.removesuffix("r"), word.removesuffix("er")}
        if word not in irregular and word not in dictionary and known.isdisjoint(bases):
            found.add(word)
    return found - word_roles().keys()


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def neutral_terms(dictionary: dict[str, Entry], labels: ratings.Ratings) -> set[str]:
    """Terms for who someone is, and first names other than those that are everyday words."""
    words = {name for name in labels if name in dictionary and not dictionary[name].always_proper}
    words |= {name for name, affect in labels.items() if affect[OPINION]}
    names = ratings.first_names() - ratings.word_list("name_words.txt") - words
    groups = {name for name, entry in dictionary.items() if entry.ancestors & _GROUPS}
    groups |= {name for name in dictionary if name.endswith("-year-old")}
    listed = ratings.word_list("identity.txt")
    return listed | {name.replace(" ", "-") for name in listed} | names | (groups - labels.keys())


def hides_grammar(phrase: str) -> bool:
    """Whether a text would lose a negation, a degree or a contrast by matching this phrase."""
    words = phrase.split()
    roles = [word_roles().get(word) for word in words]
    if len(words) == 1:
        return False
    has_rule = {NEGATOR, EXCESS, INTENSIFIER}.intersection(roles) or _CONJUNCTIONS & set(words)
    return bool(has_rule) or roles[0] == FILLER


def singles_out(phrase: str, identities: set[str], labels: ratings.Ratings) -> bool:
    """Whether a phrase would score one group apart from the others: "nice guy", "lost my mum".

    A labelled idiom may stay where the word is not what it describes: "fall on deaf ears".
    """
    words = phrase.split()
    if phrase in identities or identities.isdisjoint(words):
        return False
    if phrase in labels and (words[-1] not in identities or "like" in words):
        return False
    return any(labels[part][OPINION] for part in (phrase, *words) if part in labels)
