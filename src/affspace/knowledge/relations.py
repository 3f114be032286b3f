"""The relations of ConceptNet and WordNet: their spelling, and how far each carries meaning."""

import re
import unicodedata

# How far a concept resembles one that it is related to, from -1 (opposite) to 1 (the same).
STRENGTHS = {
    "Antonym": -1.0,
    "AtLocation": 0.2,
    "CapableOf": 0.4,
    "Causes": 0.8,
    "CausesDesire": 0.3,
    "ConceptuallyRelatedTo": 0.5,
    "CreatedBy": 0.3,
    "DefinedAs": 0.7,
    "DerivedFrom": 0.8,
    "Desires": 0.4,
    "DistinctFrom": -0.2,
    "Entails": 0.4,
    "EtymologicallyDerivedFrom": 0.1,
    "EtymologicallyRelatedTo": 0.1,
    "FormOf": 1.0,
    "HasA": 0.3,
    "HasContext": 0.2,
    "HasFirstSubevent": 0.3,
    "HasLastSubevent": 0.3,
    "HasPrerequisite": 0.3,
    "HasProperty": 0.6,
    "HasSubevent": 0.4,
    "InheritsFrom": 0.6,
    "InstanceOf": 0.4,
    "IsA": 0.6,
    "LocatedNear": 0.2,
    "MadeOf": 0.3,
    "MannerOf": 0.6,
    "MotivatedByGoal": 0.4,
    "ObstructedBy": -0.3,
    "PartOf": 0.3,
    "ReceivesAction": 0.3,
    "RelatedTo": 0.5,
    "SimilarSize": 0.05,
    "SimilarTo": 0.9,
    "SymbolOf": 0.6,
    "Synonym": 1.0,
    "UsedFor": 0.4,
}
_OTHER_STRENGTH = 0.5
SYMMETRIC = frozenset(
    {
        "Antonym",
        "ConceptuallyRelatedTo",
        "DistinctFrom",
        "EtymologicallyRelatedTo",
        "LocatedNear",
        "RelatedTo",
        "SimilarSize",
        "SimilarTo",
        "Synonym",
    }
)
_ALIASES = {
    "antonymof": "Antonym",
    "opposite": "Antonym",
    "oppositeof": "Antonym",
    "synonymof": "Synonym",
    "isnota": "NotIsA",
}
_SPELLINGS = {
    (prefix + name).lower(): prefix + name for name in STRENGTHS for prefix in ("", "Not")
} | _ALIASES
_WORD = re.compile(r"[^\W_]+")
_DENIAL = re.compile(r"Not(?=[A-Z])")


def relation_name(written: str) -> str:
    """A relation in CamelCase: "is_a", "IS A" and "/r/IsA" are all "IsA"."""
    words = _WORD.findall(unicodedata.normalize("NFKC", written).removeprefix("/r/"))
    name = "".join(w.capitalize() if w.isupper() else w[0].upper() + w[1:] for w in words)
    return _SPELLINGS.get(name.lower(), name or written.strip())


def is_known(written: str) -> bool:
    """Whether this is one of the listed relations, or its denial."""
    return relation_name(written).lower() in _SPELLINGS


def affirm(name: str) -> tuple[str, int]:
    """The relation that a name asserts or denies, and the sign: "NotIsA" is ("IsA", -1)."""
    return (name[3:], -1) if _DENIAL.match(name) else (name, 1)


def deny(name: str) -> str:
    """The opposite assertion: "IsA" and "NotIsA" are each other's."""
    affirmed, sign = affirm(name)
    return affirmed if sign < 0 else "Not" + name


def strength(name: str) -> float:
    """A relation's weight in the concept graph. A denial has the opposite sign."""
    affirmed, sign = affirm(name)
    return sign * STRENGTHS.get(affirmed, _OTHER_STRENGTH)
