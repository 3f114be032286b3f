import numpy as np
import pytest
from scipy.optimize import approx_fprime

from affspace.attention import network
from affspace.attention.bayes import TermCounts
from affspace.attention.tokens import Groups, tokenize


@pytest.mark.parametrize(
    ("n_labels", "n_features", "n_voters", "n_classes"),
    [(4, 3, 2, 2), (5, 2, 0, 4), (0, 3, 1, 3), (3, 0, 0, 2)],
)
def test_the_gradient_matches_finite_differences(n_labels, n_features, n_voters, n_classes):
    rng = np.random.default_rng(0)
    inputs = network.Inputs(
        rng.poisson(0.6, (30, n_labels)).astype(float),
        rng.normal(size=(30, n_features)),
        rng.normal(size=(n_voters, 30, n_classes)),
    )
    y, sizes = rng.integers(n_classes, size=30), network.shapes(inputs)
    point = rng.normal(scale=0.5, size=sum(np.prod(size) for size in sizes))

    def objective(flat):
        return network.loss_and_gradient(network.unflatten(flat, sizes), inputs, y)

    numeric = approx_fprime(point, lambda flat: objective(flat)[0], 1e-7)
    np.testing.assert_allclose(objective(point)[1], numeric, atol=2e-6)


def test_attention_is_learnt_for_the_labels_that_decide():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=2000)
    # Labels 0 and 1 give the class away, and label 2 is a random amount of noise.
    evidence = np.column_stack([y, 1 - y, rng.integers(1, 6, len(y))]).astype(np.float32)
    inputs = network.Inputs(evidence, evidence[:, :0], np.empty((0, len(y), 2), np.float32))
    result = network.forward(network.train(inputs, y, print), inputs)
    assert (result.log_probability.argmax(axis=1) == y).all()
    assert result.attention[:, 2].mean() < 0.5 * result.shares[:, 2].mean()
    np.testing.assert_allclose(result.attention.sum(axis=1), 1, rtol=1e-5)
    assert not result.attention[evidence == 0].any()


def test_a_training_text_does_not_vote_for_itself():
    tokens, y = tokenize(["red", "red", "green", "blue"]), np.array([0, 0, 1, 1])
    counts, every = TermCounts.fit(tokens, y), Groups(*[np.arange(4)] * 3)
    seen, held_out = (counts.scores(counts.find(tokens), every, own)[0] for own in (None, y))
    np.testing.assert_allclose(seen[:, 0] - seen[:, 1], np.log([3, 3, 1 / 2, 1 / 2]), atol=1e-6)
    np.testing.assert_allclose(held_out[:, 0] - held_out[:, 1], np.log([2, 2, 1, 1]), atol=1e-6)
