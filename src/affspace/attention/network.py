"""The paper's two-branch network, with its gradient, trained by L-BFGS.

With m a text's amount of evidence for each label, x its features and v its votes for each class:

    attention   a = m * exp(s) / sum(m * exp(s)),  s = (m / sum(m)) @ context + salience
    classifier  p = softmax([a, x] @ output + exp(trust) @ v + bias)

So a label without evidence gets no attention, and a vote never counts against its class.
"""

from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from affspace.attention.progress import Report
from affspace.attention.tokens import Indices

_OPTIONS = {"maxiter": 300, "ftol": 1e-5}
# The priors keep exponents near 0; the bound only guards the optimiser's trial steps.
_MAX_EXPONENT = 30


class Inputs(NamedTuple):
    """What the network sees of a batch of texts."""

    evidence: NDArray  # (n_texts, n_labels)
    features: NDArray  # (n_texts, n_features)
    votes: NDArray  # (n_voters, n_texts, n_classes)


class Weights(NamedTuple):
    """The parameters of both branches."""

    context: NDArray
    salience: NDArray
    output: NDArray
    trust: NDArray
    bias: NDArray


class Activations(NamedTuple):
    """What the network computes, one row a text."""

    shares: NDArray
    attention: NDArray
    log_probability: NDArray


# The precision of the Gaussian prior on each of the `Weights`.
_PENALTIES = (10.0, 10.0, 5.0, 2.0, 0.0)


def shapes(inputs: Inputs) -> list[tuple[int, ...]]:
    """The shape of each of the `Weights`."""
    n_labels, (n_voters, _, n_classes) = inputs.evidence.shape[1], inputs.votes.shape
    width = n_labels + inputs.features.shape[1]
    return [(n_labels, n_labels), (n_labels,), (width, n_classes), (n_voters,), (n_classes,)]


def unflatten(flat: NDArray, sizes: list[tuple[int, ...]]) -> Weights:
    """View the optimiser's one vector as `Weights`."""
    parts = np.split(flat, np.cumsum([np.prod(size) for size in sizes[:-1]]))
    return Weights(*(part.reshape(size) for part, size in zip(parts, sizes, strict=True)))


def _row_sums(matrix: NDArray) -> NDArray:
    # Many times faster than sum(axis=1) on short rows.
    return matrix @ np.ones((matrix.shape[1], 1), matrix.dtype)


def _shares(amounts: NDArray) -> NDArray:
    totals = _row_sums(amounts)
    return amounts * (1 / np.where(totals > 0, totals, 1))


def _exp(values: NDArray) -> NDArray:
    return np.exp(values.clip(-_MAX_EXPONENT, _MAX_EXPONENT))


def forward(weights: Weights, inputs: Inputs) -> Activations:
    """Run both branches."""
    shares = _shares(inputs.evidence)
    attention = _shares(shares * _exp(shares @ weights.context + weights.salience))
    of_labels, of_features = np.split(weights.output, [shares.shape[1]])
    logits = attention @ of_labels + inputs.features @ of_features
    logits = np.asfortranarray(logits + np.tensordot(_exp(weights.trust), inputs.votes, 1))
    logits += weights.bias
    logits -= logits.max(axis=1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
    return Activations(shares, attention, logits)


def loss_and_gradient(weights: Weights, inputs: Inputs, y: Indices) -> tuple[float, NDArray]:
    """The mean negative log posterior, and its gradient as one vector."""
    shares, attention, log_probability = forward(weights, inputs)
    rows = np.arange(len(y))
    loss = -log_probability[rows, y].sum(dtype=np.float64)

    d_logits = np.exp(log_probability)
    d_logits[rows, y] -= 1
    d_scores = d_logits @ weights.output[: shares.shape[1]].T * attention
    d_scores -= attention * _row_sums(d_scores)
    gradient = Weights(
        context=shares.T @ d_scores,
        salience=_row_sums(d_scores.T).ravel(),
        output=np.vstack([attention.T @ d_logits, inputs.features.T @ d_logits]),
        trust=_exp(weights.trust) * np.tensordot(inputs.votes, d_logits),
        bias=d_logits.sum(axis=0),
    )
    parts = []
    for value, slope, penalty in zip(weights, gradient, _PENALTIES, strict=True):
        loss += penalty / 2 * np.square(value, dtype=np.float64).sum()
        parts.append((slope + penalty * value).ravel())
    return loss / len(y), np.concatenate(parts, dtype=np.float64) / len(y)


def train(inputs: Inputs, y: Indices, report: Report) -> Weights:
    """Fit both branches together, from zero weights, to the classes `y`, which count from 0."""
    sizes, passes = shapes(inputs), count(1)

    def objective(flat: NDArray) -> tuple[float, NDArray]:
        loss, gradient = loss_and_gradient(unflatten(flat.astype(np.float32), sizes), inputs, y)
        report(f"training: pass {next(passes)}, loss {loss:.4f}")
        return loss, gradient

    start = np.zeros(sum(int(np.prod(size)) for size in sizes))
    result = minimize(objective, start, jac=True, method="L-BFGS-B", options=_OPTIONS)
    return unflatten(result.x.astype(np.float32), sizes)
