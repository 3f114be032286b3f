"""Ontology-driven attention (Raaijmakers and Brewster), as a scikit-learn classifier of texts."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from affspace.attention import file, network
from affspace.attention.encoder import INPUTS, Encoded, Encoder
from affspace.attention.explanation import Evidence, Explanation
from affspace.attention.faithfulness import Faithfulness, measure
from affspace.attention.ontology import draw_neutral
from affspace.attention.progress import Progress
from affspace.attention.sources import load_ontology, load_vectors
from affspace.attention.tokens import check_texts
from affspace.knowledge.rows import StrPath
from affspace.space.model import AffectiveSpace

MAX_CLASSES = 1000
_BATCH_CHARACTERS = 1 << 21


class OntologyAttentionClassifier(ClassifierMixin, BaseEstimator):
    """Classify raw texts, and say which emotions and which words each decision attended to.

    Each bigram of a text gets the label of an ontology entry, such as "joy#surprise", by a
    beam search over its words' nearest neighbours. One branch of a small network pays attention
    to the labels; another classifies from that attention and the text's other inputs.

    Parameters
    ----------
    ontology : path, mapping or AffectiveSpace, optional
        OntoSenticNet's OWL, zipped or not, or a mapping from a bigram to its primitives.
        By default the built-in space, which also labels single words and follows negation.
    vectors : path, mapping or AffectiveSpace, optional
        A GloVe or word2vec text file, or a mapping from a word to its vector. By default
        the built-in space.
    neutral_texts : iterable of str or path, optional
        A corpus without sentiment, such as news, or a text file of one. 5,000 of its bigrams
        join the ontology with the label "neutral".
    inputs : sequence of str, default ("labels", "vectors", "words", "engine")
        What the network sees: the ontology's labels, the mean word vector, naive Bayes scores
        of the text's own words, and the `Analyzer`'s scores. The paper has the first two.
    progress : bool, default True
        Report on standard error once a call has run for three seconds.
    random_state : int or RandomState, optional
        Seeds the draw of neutral bigrams. The rest of training is deterministic.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    labels_ : list of str
        The ontology labels attested in the training texts.

    Examples
    --------
    >>> texts = ["A wonderful meal", "We loved it", "Kind and helpful staff",
    ...          "A terrible meal", "We hated it", "Rude and useless staff"]
    >>> model = OntologyAttentionClassifier(random_state=0).fit(texts, ["good"] * 3 + ["bad"] * 3)
    >>> why = model.explain("The soup was terrible")
    >>> why.prediction
    'bad'
    >>> why.evidence[next(iter(why.attention))][0].text
    'terrible'
    """

    def __init__(
        self,
        ontology: Any = None,
        vectors: Any = None,
        *,
        neutral_texts: Iterable[str] | StrPath | None = None,
        inputs: Sequence[str] = INPUTS,
        progress: bool = True,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.ontology = ontology
        self.vectors = vectors
        self.neutral_texts = neutral_texts
        self.inputs = inputs
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: ArrayLike) -> Self:
        """Train on texts `X` of classes `y`. The cost is linear in their total length."""
        report = Progress(self.progress)
        texts, targets = check_texts(X), column_or_1d(np.asarray(y), warn=True)
        check_consistent_length(texts, targets)
        classes, codes = _encode_classes(targets)
        if not self.inputs or not set(self.inputs) <= set(INPUTS):
            raise ValueError(f"inputs must be a sequence of some of {INPUTS}, got {self.inputs!r}")
        rng = check_random_state(self.random_state)
        ontology = None if self.ontology is None else load_ontology(self.ontology)
        vectors = None if self.vectors is None else load_vectors(self.vectors)
        space, neutral = AffectiveSpace.load(), {}
        if self.neutral_texts is not None:
            neutral = draw_neutral(self.neutral_texts, ontology or load_ontology(space), rng)

        encoder = Encoder(tuple(self.inputs), len(classes), ontology, neutral, vectors, space)
        inputs = encoder.encode(texts, report, codes).inputs
        weights = network.train(inputs, codes, report)
        return self._adopt(file.Fitted(classes, encoder, weights))

    def predict_proba(self, X: Iterable[str]) -> NDArray[np.float64]:
        """The probability of each of `classes_`, of shape (n_texts, n_classes)."""
        parts = [_probabilities(result) for _, _, result in self._run(X)]
        return np.concatenate([np.empty((0, len(self.classes_))), *parts])

    def predict(self, X: Iterable[str]) -> NDArray:
        """The likeliest class of each text."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def explain(self, text: str) -> Explanation:
        """The prediction for one text, with its attention per label and the words behind each."""
        if not isinstance(text, str):
            raise TypeError(f"text must be a string, got {type(text).__name__}; see explain_all")
        return self.explain_all([text])[0]

    def explain_all(self, X: Iterable[str]) -> list[Explanation]:
        """`explain` for many texts, which is much faster than one at a time."""
        explanations = []
        for texts, encoded, result in self._run(X):
            classes = self.classes_.tolist()
            rows = zip(texts, _evidence(texts, encoded), _probabilities(result), strict=True)
            for (text, evidence, chances), shares in zip(rows, result.attention, strict=True):
                ranked = np.argsort(-shares, kind="stable")[: len(evidence)]
                attention = {self.labels_[i]: float(shares[i]) for i in ranked}
                by_class = dict(zip(classes, chances.tolist(), strict=True))
                evidence = {label: evidence[label] for label in attention}
                prediction = classes[chances.argmax()]
                explanations.append(Explanation(text, prediction, by_class, attention, evidence))
        return explanations

    def faithfulness(self, X: Iterable[str]) -> Faithfulness:
        """How far predictions move when the words of the most attended label are removed.

        The result has the same figure for a random label beside it. Use texts that were not
        trained on.
        """
        return measure(self.explain_all(X), self.predict_proba)

    def save(self, path: StrPath) -> None:
        """Write the fitted classifier to one file, without pickle.

        The file holds the ontology and the vectors, yours or the built-in space, and the words of
        the training texts.
        """
        check_is_fitted(self)
        seed = int(self.random_state) if isinstance(self.random_state, Integral) else None
        file.write(path, self._fitted, seed)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a classifier that `save` wrote. A damaged or foreign file is a ValueError."""
        fitted, seed = file.read(path)
        encoder, table = fitted.encoder, fitted.encoder.vectors
        model = cls(
            encoder.ontology,
            table and dict(zip(table.words, table.matrix, strict=True)),
            neutral_texts=list(encoder.neutral) or None,
            inputs=encoder.inputs,
            random_state=seed,
        )
        return model._adopt(fitted)

    def _adopt(self, fitted: file.Fitted) -> Self:
        self._fitted, self.classes_, self.labels_ = fitted, fitted.classes, fitted.encoder.labels
        return self

    def _run(self, X: Iterable[str]) -> Iterator[tuple[list[str], Encoded, network.Activations]]:
        """Run the network on one batch after another, so that memory stays bounded."""
        check_is_fitted(self)
        texts, report = check_texts(X), Progress(self.progress)
        start = size = 0
        for stop, text in enumerate(texts, 1):
            size += len(text) + 100
            if size >= _BATCH_CHARACTERS or stop == len(texts):
                report(f"classifying: {start:,} of {len(texts):,} texts")
                batch, start, size = texts[start:stop], stop, 0
                encoded = self._fitted.encoder.encode(batch, report)
                yield batch, encoded, network.forward(self._fitted.weights, encoded.inputs)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _encode_classes(y: NDArray) -> tuple[NDArray, NDArray[np.intp]]:
    if y.dtype == object:
        for i, value in enumerate(y):
            if not isinstance(value, str | Integral | np.bool_):
                raise ValueError(f"y[{i}] must be a class label, got {value!r:.40}")
            if isinstance(value, str) != isinstance(y[0], str):
                raise ValueError(f"y mixes text and numbers: {y[0]!r:.40} and {value!r:.40}")
        y = y if len(y) and isinstance(y[0], str) else np.array(y.tolist())
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise ValueError(f"y must have from 2 to {MAX_CLASSES:,} classes, got {len(classes):,}")
    return classes, codes


def _probabilities(result: network.Activations) -> NDArray[np.float64]:
    odds = np.exp(result.log_probability, dtype=np.float64)
    return odds / odds.sum(axis=1, keepdims=True)


def _evidence(texts: list[str], encoded: Encoded) -> list[dict[str, list[Evidence]]]:
    """For each text, each label's matches in reading order."""
    tokens, matches = encoded.tokens, encoded.matches
    spans = (tokens.text[matches.first], tokens.start[matches.first], tokens.end[matches.stop - 1])
    columns = (*spans, matches.entry, matches.negated, matches.label)
    found: list[dict[str, list[Evidence]]] = [{} for _ in texts]
    for i, start, end, *rest, label in sorted(zip(*(c.tolist() for c in columns), strict=True)):
        found[i].setdefault(label, []).append(Evidence(texts[i][start:end], start, end, *rest))
    return found
