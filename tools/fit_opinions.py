"""Fit concepts' opinions to the model-labelled sentences: python -m tools.fit_opinions.

A concept's label says what it means alone. This moves it toward what it means in use, as far as
the sentences in tools/model/labels give reason to. The result, fitted.tsv, seeds the next build of
the model. Each row keeps the opinion that it started from, so fitting again does not drift.
"""

import argparse
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from affspace import AffectiveSpace, Analyzer
from affspace.space.affect import OPINION
from affspace.space.file import AFFECT_SCALE
from affspace.space.phrases import word_roles
from tools.model import ratings

Floats = NDArray[np.float64]

FITTED = ratings.LABELS / "fitted.tsv"
PROBE = 0.021  # about the faintest opinion that a space holds
STEEPNESS = 6.0  # the log-odds of the right sign, at a polarity of 1
NOISE = 0.04  # the share of sentences, such as sarcasm, that no opinions could get right
NEUTRAL_COST = 0.5  # of log(1 + (polarity / NEUTRAL_WIDTH)^2) for a plain fact
NEUTRAL_WIDTH = 0.15
SPREAD = 0.13  # how far a label is thought to be from the truth
FAINT = 0.075  # a label this faint stays so, which keeps a plain fact neutral
LEAST_SHARE = 0.7  # of a clear label, above CLEAR, that stays: sarcasm would wear "great" away
CLEAR = 0.4
STICKINESS = 4.0  # the cost a unit of leaving the label at all
LEAST_CHANGE = 0.02
ROUNDS = 4


def read_sentences() -> tuple[list[str], Floats]:
    """The sentences, and their ratings from -4 to 4."""
    rows = ratings.rows("sentences_*.tsv")
    return [row[0] for row in rows], np.array([float(row[1]) for row in rows])


def analyzer_with(names: Sequence[str], opinions: Floats) -> Analyzer:
    """An analyzer over a space that has nothing but these opinions."""
    affect = np.zeros((len(names), 10), np.int16)
    affect[:, OPINION] = np.rint(opinions * AFFECT_SCALE)
    joined = np.frombuffer("\n".join(names).encode(), np.uint8)
    return Analyzer(AffectiveSpace({"names": joined, "affect": affect}))


def linearise(
    names: Sequence[str], opinions: Floats, free: NDArray[np.bool_], texts: list[str]
) -> tuple[sparse.csr_matrix, Floats]:
    """Return X and b such that the texts' polarities are about X @ opinions + b near here."""
    probed = np.where(free & (abs(opinions) < PROBE), PROBE, opinions)
    batch = analyzer_with(names, probed).scan(texts, concepts=True)
    found, index = batch.concepts, {name: row for row, name in enumerate(names)}
    assert found is not None
    columns = np.array([index.get(term, -1) for term in found.terms])[found.term]
    rows = np.repeat(np.arange(len(texts)), np.diff(found.offsets))
    kept = (columns >= 0) & free[columns]
    slopes = found.polarity[kept] / probed[columns[kept]]
    kept[kept] = is_own = abs(slopes) < 4  # otherwise a rule set the value, as in "too sweet"
    X = sparse.csr_matrix((slopes[is_own], (rows[kept], columns[kept])), (len(texts), len(names)))
    return X, batch.polarity - X @ probed


def sentence_loss(polarity: Floats, rating: Floats) -> tuple[float, Floats]:
    """The loss of all the sentences, and its gradient."""
    weight = np.minimum(abs(rating) / 2, 1)
    right = special.expit(STEEPNESS * np.sign(rating) * polarity)
    likelihood = NOISE + (1 - 2 * NOISE) * right
    slope = (1 - 2 * NOISE) * right * (1 - right) * STEEPNESS * np.sign(rating) / likelihood
    neutral = NEUTRAL_COST * (rating == 0)
    loss = neutral @ np.log1p((polarity / NEUTRAL_WIDTH) ** 2) - weight @ np.log(likelihood)
    return loss, 2 * neutral * polarity / (NEUTRAL_WIDTH**2 + polarity**2) - weight * slope


def solve(X: sparse.csr_matrix, offset: Floats, rating: Floats, prior: Floats) -> Floats:
    """The changes to `prior` that minimise the loss with an elastic-net penalty."""
    n = len(prior)

    def objective(parts: Floats) -> tuple[float, Floats]:
        change = parts[:n] - parts[n:]  # a rise and a fall, so that the L1 penalty is smooth
        loss, gradient = sentence_loss(X @ (prior + change) + offset, rating)
        gradient = X.T @ gradient + change / SPREAD**2
        loss += change @ change / (2 * SPREAD**2) + STICKINESS * parts.sum()
        return loss, np.concatenate([gradient, -gradient]) + STICKINESS

    size = abs(prior)
    outward = np.where(size < 2 * FAINT, np.maximum(FAINT - size, 0), 1 - size)
    inward = np.where(size > CLEAR, (1 - LEAST_SHARE) * size, size)
    rise, fall = np.where(prior < 0, inward, outward), np.where(prior < 0, outward, inward)
    bounds = optimize.Bounds(0, np.concatenate([rise, fall]))
    parts = optimize.minimize(objective, np.zeros(2 * n), jac=True, bounds=bounds).x
    return parts[:n] - parts[n:]


def fit(names: Sequence[str], prior: Floats, texts: list[str], rating: Floats) -> Floats:
    """Opinions near `prior` with which the engine's own rules give these ratings."""
    # A neutral concept stays so: a faint "door -0.03" would only cloud the explanations.
    free = (prior != 0) & np.array([name not in word_roles() for name in names])
    opinions = prior.copy()
    for done in range(ROUNDS):
        X, offset = linearise(names, opinions, free, texts)
        seen = np.flatnonzero(X.getnnz(axis=0))
        best = prior[seen] + solve(X[:, seen], offset, rating, prior[seen])
        opinions[seen] += (best - opinions[seen]) * (0.6 if done else 1)
    return np.where(abs(opinions - prior) >= LEAST_CHANGE, opinions, prior)


def starting_opinions(space: AffectiveSpace) -> tuple[list[str], Floats]:
    """Each concept's label, or else the opinion that the model gave it before any fit."""
    known = dict(zip(space, space.affect[:, OPINION].tolist(), strict=True))
    known |= {name: float(start) / ratings.SCALE for name, _, start in ratings.rows(FITTED.name)}
    labels = ratings.labelled()
    known |= {name: float(labels[name][OPINION]) for name in labels.keys() & known.keys()}
    return list(known), np.array(list(known.values()))


def report(names: Sequence[str], prior: Floats, texts: list[str], rating: Floats) -> None:
    """Print how the fit does on every fifth sentence, when it has seen only the others."""
    withheld = np.arange(len(texts)) % 5 == 0
    seen, unseen = ([t for t, w in zip(texts, withheld, strict=True) if w == k] for k in (0, 1))
    truth = rating[withheld]
    for name, opinions in ("labels", prior), ("fitted", fit(names, prior, seen, rating[~withheld])):
        batch = analyzer_with(names, opinions).scan(unseen)
        agreement = np.sign(batch.polarity * truth)[truth != 0]
        print(
            f"{name}: right sign {np.mean(agreement > 0):.1%}, wrong {np.mean(agreement < 0):.1%}, "
            f"facts neutral {np.mean(batch.label[truth == 0] == 1):.1%}"
        )


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(prog="python -m tools.fit_opinions", description=__doc__)
    parser.add_argument("--withhold", action="store_true", help="measure the fit; write nothing")
    withhold = parser.parse_args().withhold
    names, prior = starting_opinions(AffectiveSpace.load())
    texts, rating = read_sentences()
    if withhold:
        report(names, prior, texts, rating)
        return
    opinions = fit(names, prior, texts, rating)
    lines = sorted(
        f"{names[row]}\t{opinions[row] * ratings.SCALE:.2f}\t{prior[row] * ratings.SCALE:.2f}\n"
        for row in np.flatnonzero(opinions != prior)
    )
    FITTED.write_text("concept\topinion\tstart\n" + "".join(lines), "utf-8")
    print(f"{FITTED}: {len(lines):,} opinions changed by {len(texts):,} sentences")


if __name__ == "__main__":
    main()
