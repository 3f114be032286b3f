import pickle

import numpy as np
import pytest

from affspace import _affect
from affspace.space.affect import settle, unit
from affspace.space.neighbours import Search, nearest
from affspace.space.phrases import compose, segment


@pytest.mark.parametrize("n, d", [(1, 12), (50, 12), (3001, 40), (9000, 100)])
@pytest.mark.parametrize("decay", [1, 0.9])
@pytest.mark.parametrize("dtype", [np.float32, np.int8])
def test_searches_are_exact(n, d, decay, dtype):
    rng = np.random.default_rng(n)
    vectors = (25 * rng.normal(size=(n, d)) * decay ** np.arange(d)).astype(dtype)
    vectors[1::17] = 0
    directions, search = unit(vectors.astype(np.float32)), Search(vectors)
    queries = np.vstack([directions[:3], rng.normal(size=(2, d))]).astype(np.float32)
    for k in (1, 7, n + 5):
        for query, *batch in zip(queries, *nearest(queries, directions, k), strict=True):
            cosines = directions @ unit(query[None])[0]
            for rows, found in (search(query, k), batch):
                np.testing.assert_allclose(found, np.sort(cosines)[::-1][:k], atol=1e-5)
                np.testing.assert_allclose(found, cosines[rows], atol=1e-5)
                assert len(set(rows)) == len(rows)
            bias = rng.uniform(-0.2, 0, n).astype(np.float32)
            expected = np.sort(cosines + bias)[::-1][:k]
            np.testing.assert_allclose(search(query, k, bias)[1], expected, atol=1e-5)


def slow_compose(parts):
    scores, weights, poles, before = [], [], np.zeros(8), []
    for affect, role in parts:
        turned = (before.count(_affect.NEGATOR) + before.count(_affect.REVERSER)) % 2
        if role in (_affect.PLAIN, _affect.REVERSER):
            score = affect[:2] * (1.25 if _affect.INTENSIFIER in before else 1)
            score = -np.maximum(abs(score), 0.45) if _affect.EXCESS in before else score
            score = score * (-0.7 if turned else 1)
            scores.append(score)
            weights.append(np.maximum(score, -3 * score) * (0.1 if role == _affect.REVERSER else 1))
            poles = poles if turned else np.maximum(poles, affect[2:])
        before.append(role)
    scores, weights = np.reshape(scores, (-1, 2)), np.reshape(weights, (-1, 2))
    return [*(scores * weights).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-12), *poles]


def test_compose_agrees_with_a_slow_version():
    rng = np.random.default_rng(0)
    affect = settle(rng.uniform(-1, 1, (20, 10)).astype(np.float32))
    affect[-1] = 0  # where the slow version finds an unknown part
    lengths = rng.integers(0, 6, 300).astype(np.intp)
    rows = rng.integers(-1, 19, lengths.sum()).astype(np.intp)
    roles = np.maximum(rng.integers(-4, 6, len(rows)), 0).astype(np.int8)
    phrases = np.split(np.arange(len(rows)), lengths.cumsum()[:-1])
    slow = [slow_compose(zip(affect[rows[each]], roles[each], strict=True)) for each in phrases]
    found = compose(affect, rows, roles, lengths)
    np.testing.assert_allclose(found, settle(np.array(slow, np.float32)), atol=1e-5)
    for bad in ((rows + 2, roles, lengths), (rows, roles, lengths + 1), (rows, roles[1:], lengths)):
        with pytest.raises(ValueError, match="do not fit"):
            compose(affect, *bad)


def test_settle_bounds_affect_and_drops_contradicted_poles():
    affect = np.array([[3, -0.01, 2, 0.5, 0.5, -0.5, 0.5, 0.5, 0.01, 0.5]], np.float32)
    assert settle(affect).tolist() == [[1, 0, 1, 0, 0.5, 0, 0, 0, 0, 0]]


def test_segment_takes_the_longest_known_concepts():
    known = {"birthday", "party", "birthday party", "throw up", "stop"}
    parts = segment("stopped throwing up at birthday parties!", known)
    assert parts == ["stop", "throw up", "at", "birthday party", "!"]


def test_a_space_reads_like_a_dict(small):
    assert " AGood0 " in small
    assert 3 not in small
    assert len(list(small)) == len(small) == len(small.vectors) == len(small.affect)
    assert small["AGood0"].name == "agood0"
    with pytest.raises(KeyError, match="'nothing' is not a concept"):
        small["nothing"]
    with pytest.raises(TypeError, match="must be a string"):
        small[0]


def test_a_space_cannot_be_changed(small):
    small["agood0"].vector[:] = 0
    assert small["agood0"].vector.any()
    for array in (small.vectors, small.topics, small.affect, small.readout):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_topics_hold_no_affect(small):
    np.testing.assert_allclose(small.topics @ small.readout, 0, atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(small.topics, axis=1), 1, atol=1e-5)


def test_similar_leaves_out_the_query_and_stops_at_the_size(small):
    found = small.similar("agood0", k=10_000)
    assert sorted(dict(found)) == sorted(set(small) - {"agood0"})
    assert [cosine for _, cosine in found] == sorted(dict(found).values(), reverse=True)
    with pytest.raises(ValueError, match="k must be at least 1"):
        small.similar("agood0", k=0)


def test_analogy_adds_the_step_from_a_to_b_to_c(small):
    given = ["agood0", "abad0", "bgood0"]
    a, b, c = unit(np.array([small[name].vector for name in given]))
    cosines = dict(zip(small, unit(small.vectors) @ unit((b - a + c)[None])[0], strict=True))
    links = 1 + np.diff(small._graph.indptr)
    for name, count in zip(small, links, strict=True):
        cosines[name] -= 0.025 * np.log(links.max() / count)
    expected = sorted(cosines.keys() - given, key=cosines.get, reverse=True)[:5]
    assert list(dict(small.analogy(*given, k=5))) == expected
    assert all(small[name].polarity < 0 for name in expected)


def test_infer_composes_affect_and_topic(small):
    assert small.infer("agood0 abad0").polarity < 0 < small.infer("not abad0").polarity
    assert small.infer("very agood0 xyz").polarity > small["agood0"].polarity
    assert small.similar("cgood0 cgood1", 1)[0][0].startswith("cgood")
    for unknown in ("xyz abc", "", "not"):
        with pytest.raises(KeyError, match="no word of"):
            small.infer(unknown)


@pytest.mark.parametrize("name", ["small", "english"])
def test_added_concepts_lie_where_infer_puts_them_and_move_nothing(request, name):
    space = request.getfixturevalue(name)
    phrase = "agood0 bbad1" if name == "small" else "soggy sandwich"
    larger = space.with_concepts([phrase.upper()])
    assert phrase not in space
    assert larger.concepts == [*space, phrase]
    np.testing.assert_array_equal(larger.vectors[:-1], space.vectors)
    np.testing.assert_array_equal(larger.affect[:-1], space.affect)
    np.testing.assert_allclose(larger[phrase].vector, space.infer(phrase).vector, atol=0.01)
    assert larger[phrase].polarity == space.infer(phrase).polarity


def test_an_added_concept_takes_a_rating_and_joins_the_graph(small):
    larger = small.with_concepts({"novel": "agood0"}, seeds={"novel": "rage"})
    assert larger["novel"].emotion == "rage"
    assert larger.associate({"a": ["agood0"], "b": ["bgood0"]})[-1].argmax() == 0
    assert small.with_concepts([]) is small


@pytest.mark.parametrize(
    "concepts, seeds, error, message",
    [
        ("agood0 abad0", None, TypeError, "not a string"),
        (["AGood0"], None, ValueError, "already has 'agood0'"),
        ({" ": "agood0"}, None, ValueError, "name is empty"),
        (["xyz"], None, KeyError, "no word of 'xyz'"),
        ({"new": "agood0", "New": "abad0"}, None, ValueError, "two different descriptions"),
        ({"new": "agood0"}, {"other": 1}, ValueError, "not one of the new concepts"),
    ],
)
def test_bad_additions_are_named(small, concepts, seeds, error, message):
    with pytest.raises(error, match=message):
        small.with_concepts(concepts, seeds=seeds)


def test_associate_follows_the_links(small):
    scores = small.associate({topic: [f"{topic}kind0", "unknown"] for topic in "abcd"})
    assert ["abcd"[i] for i in scores.argmax(axis=1)] == [name[0] for name in small]
    with pytest.raises(ValueError, match="none of the seeds of 'x'"):
        small.associate({"x": ["unknown"]})


def test_suggest(english):
    assert english.suggest("Sandwitch")[0] == "sandwich"
    assert [english.suggest(typo)[0] for typo in ("recieve", "hapy")] == ["receive", "happy"]
    assert english.suggest("qqqqxxxxzzzz") == english.suggest("") == []


def test_pickles(small, english):
    assert pickle.loads(pickle.dumps(small)).similar("abad3") == small.similar("abad3")
    assert len(pickle.dumps(english)) < 200
