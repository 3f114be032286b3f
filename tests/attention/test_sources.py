import gzip
from itertools import product

import numpy as np
import pytest

from affspace import OntologyAttentionClassifier
from affspace.attention.beam import BeamSearch
from affspace.attention.ontology import draw_neutral
from affspace.attention.sources import load_ontology, load_vectors
from affspace.attention.tokens import tokenize


@pytest.mark.parametrize("seed", range(3))
def test_the_beam_search_stops_at_the_first_expansion_in_the_ontology(seed):
    rng = np.random.default_rng(seed)
    words, matrix = [f"w{i}" for i in range(60)], rng.normal(size=(60, 8))
    ontology = {f"w{a} w{b}": f"label{a % 7}" for a, b in rng.integers(60, size=(40, 2))}
    vectors = load_vectors(dict(zip(words, matrix, strict=True)))
    text = rng.integers(60, size=300)
    tokens = tokenize([" ".join(words[i] for i in text)])
    search = BeamSearch(ontology, vectors)
    found = search.match(tokens, vectors.rows(tokens.words), tokens.bigrams(), print)

    directions = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    nearest = np.argsort(-directions @ directions.T)
    ranks = sorted(product(range(10), repeat=2), key=lambda pair: (sum(pair), max(pair)))
    expected = {}
    for at, (a, b) in enumerate(zip(text, text[1:], strict=False)):
        expansions = (f"w{nearest[a, i]} w{nearest[b, j]}" for i, j in ranks)
        if entry := next((each for each in expansions if each in ontology), None):
            expected[at] = entry
    assert 0 < len(expected) < len(text) - 1
    assert dict(zip(found.first.tolist(), found.entry, strict=True)) == expected
    assert list(found.label) == [ontology[entry] for entry in found.entry]


def test_each_words_neighbours_are_searched_for_once(toy):
    vectors, searches = load_vectors(toy["vectors"]), []
    for _ in range(2):
        vectors.beams(np.array([0, 1, -1]), searches.append)
    assert len(searches) == 1


def test_neutral_bigrams_are_a_seeded_draw_of_5000_that_the_ontology_lacks():
    corpus = [f"a{i} b{i}. good food" for i in range(6000)]
    first, again, other = (
        draw_neutral(corpus, {"good food": "joy"}, np.random.RandomState(s)) for s in (0, 0, 1)
    )
    assert first == again != other
    assert len(first) == 5000
    assert all(a[1:] == b[1:] for a, b in map(str.split, first))


@pytest.mark.parametrize(
    "content",
    [
        b"dog 1 0.5\ncat -2 0\n",
        b"2 2\ndog 1 0.5 \ncat -2 0 \n",
        b"\xef\xbb\xbfDog\t1\t.5\r\n\r\ncat\t-2e0\t0\r\ndog\t9\t9",
        b"dog  1  0.5\n  cat -2 0\n",
        gzip.compress(b"dog 1 0.5\ncat -2 0\n"),
    ],
)
def test_vector_files_as_people_save_them(tmp_path, content):
    (tmp_path / "v").write_bytes(content)
    vectors = load_vectors(tmp_path / "v")
    assert (vectors.words, vectors.matrix.tolist()) == (["dog", "cat"], [[1, 0.5], [-2, 0]])


def test_a_word_in_a_vector_file_may_hold_spaces(tmp_path):
    (tmp_path / "v").write_text("dog 1 2\n. . . 3 4\n")
    assert load_vectors(tmp_path / "v").words == ["dog", ". . ."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: expected a word and numbers"),
        ("dog 1 2\ncat 1\n", "line 2: expected a word and 2 numbers, found 1"),
        ("dog 1 2\ncat 1 2 3\n", "line 2: expected a word and 2 numbers, found 3"),
        ("dog 1 2\n\ncat 1 nan\n", "line 3: expected a number up to 1e12, found 'nan'"),
        ("dog 1 2\ncat 1 x\n", "line 2: expected a number up to 1e12, found 'x'"),
        ("3 2\ndog 1 2\n", "line 1: the header promises 3 vectors, but there are 1"),
    ],
)
def test_bad_vector_files_name_the_line_and_cause(tmp_path, content, message):
    (tmp_path / "v").write_text(content)
    with pytest.raises(ValueError, match=f"v, {message}"):
        load_vectors(tmp_path / "v")


OWL = """<?xml version="1.0"?>{}
<rdf:RDF xmlns="urn:o#" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<entry rdf:about="urn:o#wrong_food">
<primitiveURI rdf:resource="urn:o#{}"/><primitiveURI rdf:resource="urn:o#anger"/>
</entry></rdf:RDF>"""


def test_an_ontology_file_is_read_again_once_it_changes(tmp_path):
    for primitive in ("disgust", "fear"):
        (tmp_path / "o.owl").write_text(OWL.format("", primitive))
        assert load_ontology(tmp_path / "o.owl") == {"wrong food": f"anger#{primitive}"}


def test_an_ontology_with_entities_is_refused(tmp_path, reviews):
    (tmp_path / "o.owl").write_text(OWL.format('<!DOCTYPE r [<!ENTITY e "fear">]>', "&e;"))
    with pytest.raises(ValueError, match="entities"):
        OntologyAttentionClassifier(tmp_path / "o.owl").fit(*reviews)
