import math

import numpy as np
import pytest
from scipy import linalg, sparse

from affspace import AffectNet, cf_iof
from affspace.knowledge.association import associate

TRIPLES = [
    ("dog", "IsA", "pet", 2),
    ("snake", "NotIsA", "pet"),
    ("good", "Antonym", "bad"),
    ("dog", "HasProperty", "good"),
    ("dog", "RelatedTo", "dog"),
]


def cells(matrix, rows, columns):
    matrix = matrix.tocoo()
    pairs = zip(matrix.row, matrix.col, matrix.data, strict=True)
    return {(rows[i], columns[j]): float(value) for i, j, value in pairs}


def test_each_assertion_is_a_feature_of_both_its_concepts():
    net = AffectNet.from_triples(TRIPLES[:3])
    assert (net.matrix.format, net.matrix.dtype) == ("csr", np.float32)
    assert cells(net.matrix, net.concepts, net.features) == {
        ("dog", "IsA-pet"): 2,
        ("pet", "dog-IsA"): 2,
        ("snake", "IsA-pet"): -1,
        ("pet", "snake-IsA"): -1,
        ("good", "Antonym-bad"): 1,
        ("bad", "Antonym-good"): 1,
    }


def test_the_graph_is_symmetric_signed_and_free_of_loops():
    net = AffectNet.from_triples(TRIPLES)
    graph = net.graph()
    links = cells(graph, net.concepts, net.concepts)
    assert (graph != graph.T).nnz == 0
    assert ("dog", "dog") not in links
    assert links["good", "bad"] < 0 and links["pet", "snake"] < 0 < links["pet", "dog"]
    only = cells(net.graph({"is_a": 1}, default=0), net.concepts, net.concepts)
    assert only == {("dog", "pet"): 2, ("pet", "dog"): 2}


def test_selected_edges_make_a_smaller_net():
    edges = AffectNet.from_triples(TRIPLES).edges
    assert AffectNet(edges.select(edges.weight > 1)).concepts == ["dog", "pet"]


@pytest.mark.parametrize(
    ("triple", "error"),
    [
        ("dog", ValueError),
        (("dog", "IsA"), ValueError),
        (("dog", "IsA", None), TypeError),
        (("dog", "IsA", "_"), ValueError),
        (("dog", "IsA", "pet", math.nan), ValueError),
    ],
)
def test_a_bad_triple_is_named(triple, error):
    with pytest.raises(error, match="triple 1: "):
        AffectNet.from_triples([TRIPLES[0], triple])


def test_no_knowledge_is_an_error():
    with pytest.raises(ValueError, match="at least one assertion"):
        AffectNet.from_triples([])


def test_a_nets_own_matrix_gives_back_its_links():
    net = AffectNet.from_triples(TRIPLES + [("x-ray", "UsedFor", "check-up")])
    again = AffectNet.from_matrix(net.matrix, net.concepts, net.features)
    assert (again.matrix != net.matrix).nnz == 0
    np.testing.assert_allclose(again.graph().toarray(), 2 * net.graph().toarray())


def test_a_matrix_merges_equal_names_and_links_concepts_that_share_a_feature():
    matrix = [[1, 0], [1, 0], [0, 1], [0, 2]]
    net = AffectNet.from_matrix(matrix, ["Guide_Dog", "cat", "guide dog", "cake"], ["f0", "f1"])
    assert net.concepts == ["guide dog", "cat", "cake"]
    assert net.matrix.toarray().tolist() == [[1, 1], [1, 0], [0, 2]]
    assert (net.graph().toarray() > 0).tolist() == [[0, 1, 1], [1, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [([[1, 2]], "shape"), ([[math.nan]], "real numbers"), ([[0]], "no nonzero")],
)
def test_a_bad_matrix_is_refused(matrix, message):
    with pytest.raises(ValueError, match=message):
        AffectNet.from_matrix(matrix, ["dog"], ["IsA-pet"])


@pytest.mark.parametrize("reach", [0.3, 1, 6])
def test_association_is_the_matrix_exponential(reach):
    rng = np.random.default_rng(0)
    links = np.triu(rng.normal(size=(40, 40)) * (rng.random((40, 40)) < 0.1), 1)
    links[0] = 0
    links += links.T
    degree = np.maximum(abs(links).sum(axis=1), 1e-9)
    seeds = rng.normal(size=(40, 3))
    exact = linalg.expm(reach * links / np.sqrt(np.outer(degree, degree))) @ seeds
    spread = associate(sparse.csr_matrix(links), seeds, reach=reach)
    assert linalg.norm(spread - exact) < 3e-3 * linalg.norm(exact)


def test_cf_iof_follows_its_formula_and_demotes_common_concepts():
    weights = cf_iof([["day", "Party"], ["day", "party"], ["day", "grave"], []], "hhsx")
    assert list(weights["h"]) == ["party", "day"]
    assert weights["h"]["party"] == pytest.approx(2 / 4 * math.log(6 / 2))
    assert weights["x"] == {}
    with pytest.raises(TypeError, match="list of concepts"):
        cf_iof(["a text"], ["h"])
    with pytest.raises(ValueError, match="1 documents but 2 labels"):
        cf_iof([["day"]], "hs")
