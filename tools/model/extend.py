"""Extend the labels to the rest of the vocabulary, by regression on what is known of each word."""

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingRegressor

from affspace.space.affect import OPINION, POLARITY, POLE_COLUMNS, settle, unit
from affspace.space.hourglass import LEVELS
from affspace.space.phrases import compose, roles_of, segment, stems
from affspace.space.spreading import rows_of
from tools.model import ratings
from tools.model.dictionary import Entry
from tools.model.meaning import Encoded
from tools.model.vocabulary import NAMED_KINDS, frequency

RIDGE = 3.0
LEAST_POLARITY = 0.08
CLEAR_POLARITY = 0.3
LEAST_OPINION = 0.2
SURE_OPINION = 0.45
# Animals, artefacts, the body, food, places, natural objects, plants and substances.
CONCRETE_KINDS = (5, 6, 8, 13, 15, 17, 20, 27)
ENDINGS = (("ly", ""), ("ily", "y"), ("ly", "le"), ("ally", ""), ("ness", ""), ("iness", "y"))
ENDINGS += (("er", ""), ("er", "e"), ("ment", ""), ("ity", ""), ("ion", "e"), ("ish", ""))
OPPOSITES = ("un", "in", "im", "dis", "non", "non-")


def extend(
    names: list[str],
    labels: ratings.Ratings,
    neutral: set[str],
    encoded: Encoded,
    graphs: list[sparse.csr_matrix],
    dictionary: dict[str, Entry],
) -> np.ndarray:
    """The affect of every name: 0 if it is `neutral` or a proper name, its label, or a guess."""
    pinned = np.array(
        [n in neutral or (n not in labels and _is_name(n, dictionary)) for n in names]
    )
    known = np.array([name in labels for name in names]) & ~pinned
    affect = np.zeros((len(names), 10), np.float32)
    affect[known] = [labels[names[row]] for row in np.flatnonzero(known)]

    linear = _ridge(np.hstack([encoded.name, encoded.definition]), affect, known)
    # Where a neighbour has no label, its linear estimate stands in at a low weight.
    trust = np.where(known, 1, 0.15).astype(np.float32)[:, None]
    estimate = np.where(known[:, None], affect, linear) * trust
    around = [graph @ estimate / (abs(graph) @ trust + 0.02) for graph in graphs]
    features = np.hstack(
        [each[:, :2] for each in (linear, *around)]
        + [abs(graph) @ trust for graph in graphs]
        + [_word_features(names, labels, dictionary)]
    )
    guess = np.zeros_like(affect)
    strength = affect[:, POLE_COLUMNS].max(axis=1)
    profile = np.maximum(linear + sum(around), 0)[:, POLE_COLUMNS] / (1 + len(around))
    guess[:, POLARITY] = _boost(features, affect[:, POLARITY], known)
    guess[:, OPINION] = _boost(features, affect[:, OPINION], known)
    strength = _boost(np.hstack([features, profile]), strength, known)

    concrete = np.array([n in dictionary and dictionary[n].kind in CONCRETE_KINDS for n in names])
    guess[:, POLARITY] *= abs(guess[:, POLARITY]) >= LEAST_POLARITY
    guess[:, OPINION] *= abs(guess[:, OPINION]) >= np.where(concrete, SURE_OPINION, LEAST_OPINION)
    affect[~known & ~pinned] = guess[~known & ~pinned]
    _phrases_from_words(names, affect, known | pinned, concrete, dictionary)
    # A label of no emotion stands, and so does a mild polarity. Such a concept gets only a
    # leaning, short of the first level.
    is_mild = abs(affect[:, POLARITY]) < CLEAR_POLARITY
    strength = np.where(known | is_mild, np.minimum(strength, 0.75 * LEVELS[0]), strength)
    _add_poles(affect, profile, strength * ~pinned)
    return settle(affect)


def _is_name(name: str, dictionary: dict[str, Entry]) -> bool:
    """A word that no dictionary or lexicon has is most often somebody's name."""
    if name in dictionary:
        return dictionary[name].proper and (" " not in name or dictionary[name].kind in NAMED_KINDS)
    return name.isalpha() and name not in ratings.vader()


def _is_adjective(word: str, dictionary: dict[str, Entry]) -> bool:
    return word in dictionary and dictionary[word].part_of_speech == "a"


def _ridge(features: np.ndarray, affect: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Linear estimates. That of a labelled row is made as if its own label were missing."""
    features -= features[known].mean(axis=0)
    train, mean = features[known], affect[known].mean(axis=0)
    inverse = np.linalg.inv(train.T @ train + RIDGE * np.eye(train.shape[1], dtype=np.float32))
    estimate = features @ (inverse @ (train.T @ (affect[known] - mean))) + mean
    leverage = np.einsum("ij,ij->i", train @ inverse, train)[:, None]
    estimate[known] = (estimate[known] - leverage * affect[known]) / (1 - leverage)
    return estimate


def _boost(features: np.ndarray, target: np.ndarray, known: np.ndarray) -> np.ndarray:
    model = HistGradientBoostingRegressor(max_iter=80, early_stopping=False, random_state=0)
    return model.fit(features[known], target[known]).predict(features)


def _word_features(
    names: list[str], labels: ratings.Ratings, dictionary: dict[str, Entry]
) -> np.ndarray:
    """The open lexicons' ratings, the labels of a word's stem and opposite, and its class."""
    vader, textblob, missing = ratings.vader(), ratings.textblob(), (np.nan, np.nan)

    def first_label(forms: list[str], name: str):
        return next((labels[f][:2] for f in forms if f != name and f in labels), missing)

    rows = []
    for name in names:
        bases = [name.removesuffix(end) + new for end, new in ENDINGS if name.endswith(end)]
        opposites = [name.removeprefix(prefix) for prefix in OPPOSITES if len(name) > 5]
        entry = dictionary.get(name)
        rows.append(
            [
                vader.get(name, np.nan),
                textblob.get(name, np.nan),
                *first_label([*stems(name), *(base for base in bases if len(base) > 3)], name),
                *first_label([*opposites, name.removesuffix("less")], name),
                entry.kind if entry else np.nan,
                frequency(name),
            ]
        )
    return np.array(rows, np.float32)


def _phrases_from_words(
    names: list[str],
    affect: np.ndarray,
    known: np.ndarray,
    concrete: np.ndarray,
    dictionary: dict[str, Entry],
) -> None:
    """Give each unlabelled phrase the opinion of its words, whose place it takes in a text."""
    words = {name: row for row, name in enumerate(names) if " " not in name}
    rows = np.array([i for i, name in enumerate(names) if " " in name and not known[i]])
    phrases = [segment(names[row], words) for row in rows]
    parts = [part for phrase in phrases for part in phrase]
    lengths = np.array([len(phrase) for phrase in phrases], np.intp)
    composed = compose(affect, rows_of(parts, words), roles_of(parts), lengths)

    own, by_words = affect[rows, OPINION], composed[:, OPINION]
    listed = [dictionary.get(names[row]) for row in rows]
    is_idiom = np.array([bool(entry) and entry.part_of_speech != "n" for entry in listed])
    # "killer whale" and "sweet potato" name things, and "foul up" means more than its words.
    is_term = concrete[rows] & np.array([bool(e) and e.kind != 6 for e in listed])
    opinion = np.where(is_idiom & (abs(own) >= SURE_OPINION), own, by_words)
    # "trust company" and "war room" pass no judgement, while "bad check" does.
    is_noun = np.array([bool(entry) for entry in listed]) & ~is_idiom
    is_compound = is_noun & [not _is_adjective(phrase[0], dictionary) for phrase in phrases]
    opinion[is_compound & (own * by_words <= 0)] = 0
    composed[:, OPINION] = np.where(is_term, own * (own * by_words > 0), opinion)
    share = np.where(is_term, 0.1, np.where([bool(entry) for entry in listed], 0.3, 0.6))
    polarity = share * composed[:, POLARITY] + (1 - share) * affect[rows, POLARITY]
    opposed = polarity * composed[:, OPINION] < 0
    composed[:, POLARITY] = np.where(opposed, composed[:, OPINION], polarity)
    composed[is_term | is_noun, POLE_COLUMNS] = 0
    affect[rows] = composed


def _add_poles(affect: np.ndarray, profile: np.ndarray, strength: np.ndarray) -> None:
    """Give the poles of `profile` to rows that have a clear polarity or emotion, but no pole."""
    clear = (abs(affect[:, POLARITY]) >= CLEAR_POLARITY) | (strength >= LEVELS[0])
    rows = clear & ~affect[:, POLE_COLUMNS].any(axis=1)
    agreeing = affect[rows]
    agreeing[:, POLE_COLUMNS] = unit(profile[rows])
    poles = settle(agreeing)[:, POLE_COLUMNS] ** 2
    poles /= np.maximum(poles.max(axis=1, keepdims=True), 1e-9)
    affect[rows, POLE_COLUMNS] = poles * np.maximum(strength[rows, None], 0.05)
