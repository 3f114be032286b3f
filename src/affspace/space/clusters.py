"""Sentic medoids: cluster the emotional concepts around the 24 emotions of the Hourglass."""

import numpy as np
from numpy.typing import NDArray

from affspace.medoids import assign_medoids, update_medoids
from affspace.space.affect import Floats, strongest_emotion
from affspace.space.hourglass import EMOTIONS
from affspace.space.seeds import emotion_words

_MAX_ROUNDS = 50


def sentic_medoids(vectors: Floats, affect: Floats, index: dict[str, int]) -> NDArray[np.int32]:
    """The row of each emotion's medoid, or -1 if no concept has that emotion.

    This is the paper's alternation of assigning and updating, with two guards against drift.
    Neutral concepts stay out. A medoid moves only among concepts of its own pole and level, and
    only among the words that name that emotion where the space has any.
    """
    emotion = strongest_emotion(affect)
    rows = np.flatnonzero(emotion >= 0)
    eligible = np.zeros(len(vectors), bool)
    medoids = np.full(len(EMOTIONS), -1, np.int32)
    for code, name in enumerate(EMOTIONS):
        named = [index[word] for word in emotion_words()[name] if word in index]
        own = [row for row in named if emotion[row] == code] or rows[emotion[rows] == code]
        if len(own):
            eligible[own] = True
            medoids[code] = own[0]
    codes = np.flatnonzero(medoids >= 0)
    if not len(codes):
        return medoids

    points, eligible = vectors[rows], eligible[rows]
    own_cluster = np.searchsorted(codes, emotion[rows])
    centres = np.searchsorted(rows, medoids[codes])
    for _ in range(_MAX_ROUNDS):
        labels, _ = assign_medoids(points, points[centres], metric="cosine")
        labels[centres] = np.arange(len(centres))  # even where two medoids coincide
        candidates = eligible & (labels == own_cluster)
        moved = update_medoids(points, labels, metric="cosine", candidates=candidates)
        if np.array_equal(moved, centres):
            break
        centres = moved
    medoids[codes] = rows[centres]
    return medoids
