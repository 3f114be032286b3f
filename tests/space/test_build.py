import numpy as np
import pytest
from scipy import sparse

from affspace import AffectiveSpace, AffectNet, hourglass
from affspace.space.affect import read, unit
from affspace.space.projection import METHODS, project

TRIPLES = [
    ("birthday party", "Causes", "happy"),
    ("beautiful day", "Causes", "happy"),
    ("feel guilty", "Causes", "sad"),
    ("blorp", "Antonym", "happy"),
    ("zib", "IsA", "zob"),
]


@pytest.mark.parametrize("method", METHODS)
def test_every_projection_finds_the_planted_affect_and_topics(planted, method):
    net, seeds = planted
    space = AffectiveSpace.build(net, method, 32, seeds=seeds)
    unseeded = [name for name in space if "kind" not in name and name not in seeds]
    assert all((space[name].polarity > 0) == ("good" in name) for name in unseeded)
    assert np.mean([space.similar(name, 1)[0][0][:4] == name[:4] for name in unseeded]) > 0.95
    poles = [max(space[name].emotions, key=space[name].emotions.get) for name in unseeded]
    assert poles == ["joy" if "good" in name else "fear" for name in unseeded]


def test_affect_is_read_from_the_vectors(small, planted):
    np.testing.assert_allclose(read(small.vectors, small.readout), small.affect, atol=1e-3)
    for name, emotion in planted[1].items():
        assert list(small[name].emotions.values()) == hourglass.poles(emotion)


def test_the_random_state_decides_the_space(planted):
    net, seeds = planted
    a, b, c = (AffectiveSpace.build(net, "srht", 16, 0, state, seeds=seeds) for state in (1, 1, 2))
    np.testing.assert_array_equal(a.vectors, b.vectors)
    assert not np.allclose(a.vectors, c.vectors)


@pytest.mark.parametrize("method", METHODS[:3])
def test_refinement_nears_the_svd(method):
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(200, 60)) * 0.8 ** np.arange(60) @ rng.normal(size=(60, 300))
    matrix, gram = sparse.csr_matrix(dense, dtype=np.float32), dense @ dense.T

    def error(vectors):
        return np.linalg.norm(vectors @ vectors.T - gram) / np.linalg.norm(gram)

    raw, once, often = (error(project(matrix, method, 12, steps, 0)) for steps in (0, 1, 6))
    assert often <= once < raw / 5
    assert often == pytest.approx(error(project(matrix, "svd", 12, 0, 0)), rel=0.05)


@pytest.mark.parametrize("shape", [(5, 40), (40, 5)])
def test_a_small_matrix_is_kept_exactly(shape):
    dense = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    vectors = project(sparse.csr_matrix(dense), "srht", 12, 1, 0)
    np.testing.assert_allclose(vectors @ vectors.T, dense @ dense.T, atol=1e-4)


def test_default_seeds_serve_a_users_graph():
    space = AffectiveSpace.build(AffectNet.from_triples(TRIPLES))
    day, party, guilty = (space[n] for n in ("beautiful day", "birthday party", "feel guilty"))
    assert min(day.polarity, party.polarity) > 0 > guilty.polarity
    day, party, guilty = unit(np.array([day.vector, party.vector, guilty.vector]))
    assert day @ party > max(day @ guilty, party @ guilty)
    assert space["blorp"].polarity < 0
    assert space["zib"].polarity == 0


def test_an_unseeded_phrase_has_the_opinion_of_its_words():
    names = ["rotten cake", "not rotten", "very rotten", "too sweet"]
    net = AffectNet.from_triples([(name, "IsA", "cake") for name in names])
    space = AffectiveSpace.build(net, seeds={"cake": 0.3, "rotten": -0.6, "sweet": 0.5})
    rotten, negated, intense, excessive = (space[name].opinion for name in names)
    assert intense < rotten < 0 < negated
    assert excessive < 0


def test_embeddings_shape_the_topics():
    net = AffectNet.from_triples([(name, "IsA", "thing") for name in "abcd"])
    embeddings = np.eye(3)[[0, 1, 0, 1, 2]]
    space = AffectiveSpace.build(net, seeds={"thing": 0}, embeddings=embeddings)
    assert [space.similar(name, 1)[0][0] for name in "ab"] == ["c", "d"]


@pytest.mark.parametrize("weight", [1e-30, 1e12])
def test_extreme_weights_give_finite_vectors(planted, weight, tmp_path):
    net = AffectNet.from_triples([(f"n{i}", "IsA", f"n{i // 2}", weight) for i in range(1, 60)])
    space = AffectiveSpace.build(net, n_components=12, seeds={"n1": 0.8})
    assert np.isfinite(space.vectors).all()
    assert space["n1"].polarity == 0.8


def test_each_medoid_has_its_emotion_and_is_the_centre_of_its_cluster(small):
    assert {"joy", "fear"} <= small.medoids.keys()
    for emotion, members in small.clusters().items():
        assert small[small.medoids[emotion]].emotion == emotion
        assert members[0] == small.medoids[emotion]
        directions = unit(np.array([small[name].vector for name in members]))
        sums = directions @ directions.sum(axis=0)
        own = [small[name].emotion == emotion for name in members]
        assert sums[0] == pytest.approx(sums[own].max(), rel=1e-4)


def test_a_space_without_emotions_has_no_medoids():
    space = AffectiveSpace.build(AffectNet.from_triples([("a", "IsA", "b")]), seeds={"a": 0.5})
    assert space.medoids == space.clusters() == {}


@pytest.mark.parametrize("seeds", [None, {"elsewhere": 1}])
def test_a_graph_that_shares_no_seed_is_refused(seeds):
    with pytest.raises(ValueError, match="none of the 2 concepts is among the"):
        AffectiveSpace.build(AffectNet.from_triples([("zib", "IsA", "zob")]), seeds=seeds)


@pytest.mark.parametrize(
    "arguments, error, message",
    [
        ({"method": "pca"}, ValueError, "method must be one of srht"),
        ({"n_components": 5}, ValueError, "n_components must be between 12 and 4096, got 5"),
        ({"n_components": 20.0}, TypeError, "n_components must be an integer"),
        ({"refine": -1}, ValueError, "refine must be between 0 and 100"),
        ({"embeddings": np.ones((2, 3))}, ValueError, "got 2 embeddings for 8 concepts"),
        ({"embeddings": np.full((8, 3), np.nan)}, ValueError, "NaN"),
        ({"seeds": ["happy"]}, TypeError, "seeds must be a mapping or a path"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        AffectiveSpace.build(AffectNet.from_triples(TRIPLES), **arguments)


def test_a_path_is_no_net():
    with pytest.raises(TypeError, match="use AffectNet.read"):
        AffectiveSpace.build("edges.tsv")


def test_assertions_that_are_all_denied_leave_the_seeds_alone():
    net = AffectNet.from_triples([("xx", "Causes", "yy"), ("xx", "NotCauses", "yy")])
    space = AffectiveSpace.build(net, seeds={"yy": 0.5})
    assert [space[name].polarity for name in space] == [0, 0.5]


def test_a_small_graph_reads_the_same_in_many_dimensions():
    net = AffectNet.from_triples([("xx", "Causes", "yy")])
    few, many = (AffectiveSpace.build(net, n_components=d, seeds={"yy": "joy"}) for d in (12, 1024))
    np.testing.assert_allclose(many.affect, few.affect, atol=2e-3)
    assert many.similar("xx") == [("yy", pytest.approx(few.similar("xx")[0][1], abs=1e-3))]
