"""The speed of building and querying a space, beside the SVD and plain NumPy."""

import difflib
import tracemalloc
from timeit import repeat

import numpy as np
import pytest
from scipy.sparse.linalg import expm_multiply

from affspace import AffectiveSpace, AffectNet
from affspace.knowledge.association import normalize_graph
from affspace.knowledge.edges import Edges
from affspace.space import model


@pytest.fixture(scope="module")
def net(data_dir):
    net = AffectNet.read(data_dir / "knowledge" / "conceptnet4_en.tsv.gz")
    AffectiveSpace.build(net)  # the imports, and the matrix that the net keeps
    return net


def enlarged(net, copies):
    """Copies of a graph with words of their own, in which a tenth of the links join two copies."""
    edges, n, rng = net.edges, len(net.concepts), np.random.default_rng(0)
    names = net.concepts + [
        " ".join(f"{word}#{copy}" for word in name.split())
        for copy in range(1, copies)
        for name in net.concepts
    ]
    own = np.repeat(np.arange(copies, dtype=np.int32), len(edges))
    other = np.where(rng.random(len(own)) < 0.1, rng.permutation(own), own)
    head, relation, tail, weight = (
        np.tile(column, copies) for column in (edges.head, edges.relation, edges.tail, edges.weight)
    )
    return AffectNet(
        Edges(names, edges.relations, head + n * own, relation, tail + n * other, weight)
    )


def test_build(net, race, record):
    methods = ("srht", "gaussian", "sparse", "svd")
    times = race({m: lambda m=m: AffectiveSpace.build(net, m) for m in methods}, seconds=0)
    for method in methods:
        speed_up = times["svd"] / times[method]
        record("space_build", {"method": method, "time (s)": times[method], "speed-up": speed_up})
    assert times["svd"] >= 5 * times["srht"]


def test_ten_times_the_graph(net, record):
    costs = []
    for each in (net, enlarged(net, 10)):
        assert each.matrix.nnz
        tracemalloc.start()
        AffectiveSpace.build(each)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        seconds = min(repeat(lambda each=each: AffectiveSpace.build(each), number=1, repeat=3))
        costs.append(np.array([seconds, peak]))
        sizes = {"concepts": len(each.concepts), "assertions": len(each.edges)}
        record("space_scale", {**sizes, "time (s)": seconds, "peak MB": round(peak / 1e6)})
    assert (costs[1] <= 12 * costs[0]).all()


def test_queries(race, record, tmp_path):
    """The peers are what a user would write on a dict of rows and an array of unit vectors."""
    space = AffectiveSpace.load()
    names, vectors, readout = space.concepts, np.array(space.vectors), space.readout
    row = {name: i for i, name in enumerate(names)}
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    new = [f"{a} {b}" for a, b in zip(names[::-7], names[::11], strict=False) if (a + b).isalpha()]
    new = [phrase for phrase in new if phrase not in space][:1000]
    centres = directions[[row[name] for name in space.medoids.values()]]
    emotional = np.flatnonzero(space.affect[:, 2:].max(axis=1) > 0.2)

    def nearest(query):
        cosines = directions @ query
        best = np.argpartition(-cosines, 11)[:11]
        return [(names[i], float(cosines[i])) for i in best[np.argsort(-cosines[best])]]

    def mean(phrase):
        vector = vectors[[row[word] for word in phrase.split()]].mean(axis=0)
        return vector, (vector @ readout).tolist()

    def clusters():
        cosines = directions[emotional] @ centres.T
        order = np.argsort(-cosines.max(axis=1))
        labels = cosines.argmax(axis=1)[order]
        return [[names[i] for i in emotional[order][labels == k]] for k in range(len(centres))]

    def load_arrays():
        with np.load(tmp_path / "peer.npz") as arrays:
            return dict(arrays)

    arrays, links = dict(space._arrays), normalize_graph(space._graph)
    groups = {name: [name] for name in ("food", "staff", "price", "noise")}
    activation = np.zeros((len(space), len(groups)), np.float32)
    activation[[row[name] for name in groups], range(len(groups))] = 1
    dog, puppy, cat = (directions[row[name]] for name in ("dog", "puppy", "cat"))
    cases = {
        "space[name]": (lambda: space["sandwich"], lambda: mean("sandwich")),
        "similar": (lambda: space.similar("dog"), lambda: nearest(dog)),
        "analogy": (
            lambda: space.analogy("dog", "puppy", "cat"),
            lambda: nearest(puppy - dog + cat),
        ),
        "infer": (lambda: space.infer("soggy sandwich"), lambda: mean("soggy sandwich")),
        "with_concepts, 1,000": (
            lambda: space.with_concepts(new),
            lambda: np.vstack([vectors, [mean(phrase)[0] for phrase in new]]),
        ),
        "first similar": (
            lambda: AffectiveSpace(arrays).similar("dog"),
            lambda: (
                {name: i for i, name in enumerate(space.names.decode().split("\n"))},
                vectors / np.linalg.norm(vectors, axis=1, keepdims=True) @ dog,
            ),
        ),
        "associate (expm_multiply)": (
            lambda: space.associate(groups),
            lambda: expm_multiply(links, activation),
        ),
        "clusters": (space.clusters, clusters),
        "suggest (difflib)": (
            lambda: space.suggest("birthday patry"),
            lambda: difflib.get_close_matches("birthday patry", names, 5, 0.7),
        ),
        "save (np.savez)": (
            lambda: space.save(tmp_path / "own.space"),
            lambda: np.savez(tmp_path / "peer.npz", **arrays),
        ),
        "load (np.load)": (lambda: AffectiveSpace.load(tmp_path / "own.space"), load_arrays),
    }
    for name, (ours, peer) in cases.items():
        times = race({"affspace (s)": ours, "peer (s)": peer})
        speed_up = times["peer (s)"] / times["affspace (s)"]
        record("space_queries", {"call": name, **times, "speed-up": speed_up})


def test_names_and_affect_load_at_once(race, record):
    def load():
        space = model._built_in.__wrapped__()
        return space.names, space.affect

    seconds = race({"load": load})["load"]
    record("space_load", {"call": "the built-in model's names and affect", "time (s)": seconds})
    assert seconds <= 0.015
