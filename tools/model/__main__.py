"""Rebuild the built-in model and the default seeds: python -m tools.model CONCEPTNET"""

import argparse
import dataclasses
import zlib
from pathlib import Path

import numpy as np

from affspace import AffectiveSpace, AffectNet
from affspace._atomic import atomic_write
from affspace.knowledge.edges import Edges
from affspace.space.affect import OPINION
from affspace.space.seeds import Seeds
from tools.model import meaning, ratings, vocabulary
from tools.model.cache import cached
from tools.model.dictionary import Entry, entries
from tools.model.extend import extend

DATA = Path(__file__).parents[2] / "src" / "affspace" / "data"
COMPONENTS = 96
LINKED_NEIGHBOURS = 4


@cached
def read_edges(path: Path, modified: int) -> Edges:
    """A source's assertions. The time that it was modified keys the cache."""
    return AffectNet.read(path).edges


def choose_names(
    conceptnet: Edges, dictionary: dict[str, Entry], wordnet: Path, labels: ratings.Ratings
) -> list[str]:
    """The labelled and listed names, and the others that are worth having."""
    identities = ratings.word_list("identity.txt")
    given = labels.keys() | ratings.fitted_opinions().keys() | identities
    found = vocabulary.from_dictionary(dictionary)
    found |= vocabulary.from_conceptnet(conceptnet, dictionary)
    found |= {name for name in ratings.first_names() if vocabulary.frequency(name) > 3e-7}
    found |= vocabulary.newer_words(found | given, dictionary, wordnet)
    found = given | {name for name in found if not vocabulary.hides_grammar(name)}
    return sorted(name for name in found if not vocabulary.singles_out(name, identities, labels))


def within(edges: Edges, names: set[str]) -> Edges:
    """The edges between these names."""
    inside = np.array([name in names for name in edges.concepts])
    return edges.select(inside[edges.head] & inside[edges.tail])


def neighbour_edges(names: list[str], neighbours: dict, count: int) -> Edges:
    """Link each concept to its nearest everyday words, by a high power of their cosine."""
    row = {name: i for i, name in enumerate(names)}
    pairs = [pair for name in names for pair in neighbours[name][:count]]
    head = np.repeat(np.arange(len(names), dtype=np.int32), count)
    tail = np.array([row[word] for word, _ in pairs], np.int32)
    weight = np.array([cosine for _, cosine in pairs], np.float32) ** 4
    return Edges(names, ["SimilarTo"], head, np.zeros_like(head), tail, weight)


def graph_of(names: list[str], *sources: Edges):
    """The graph of some sources, with a row for every name."""
    rows = np.arange(len(names), dtype=np.int32)
    loops = Edges(names, ["Synonym"], rows, np.zeros_like(rows), rows, np.ones(len(rows)))
    return AffectNet(loops, *sources).graph()


def build(conceptnet_path: Path, wordnet_path: Path, labels: ratings.Ratings, withheld: set[str]):
    """Build the model, without the labels of `withheld`."""
    dictionary = entries(wordnet_path)
    conceptnet, wordnet = (
        read_edges(path, path.stat().st_mtime_ns) for path in (conceptnet_path, wordnet_path)
    )
    neutral = vocabulary.neutral_terms(dictionary, labels)
    fitted = ratings.fitted_opinions()
    names = choose_names(conceptnet, dictionary, wordnet_path, labels)

    # What ConceptNet says of groups of people is largely stereotype.
    conceptnet = within(conceptnet, set(names) - neutral)
    conceptnet = dataclasses.replace(conceptnet, weight=np.sqrt(conceptnet.weight) / 2)
    wordnet = within(wordnet, set(names))
    encoded = meaning.embed(names, dictionary)
    neighbours = meaning.everyday_neighbours(names, encoded, dictionary)
    sources = [conceptnet, wordnet, neighbour_edges(names, neighbours, meaning.NEIGHBOURS)]
    graphs = [graph_of(names, source) for source in sources]

    usable = {name: labels[name] for name in labels.keys() - withheld}
    hyphenated = {name.replace(" ", "-"): affect for name, affect in usable.items()}
    usable = {name: hyphenated[name] for name in hyphenated.keys() - withheld} | usable
    affect = extend(names, usable, neutral, encoded, graphs, dictionary)
    for row, name in enumerate(names):
        if name in fitted and name not in withheld and name not in neutral:
            affect[row, OPINION] = np.clip(fitted[name], -1, 1)

    net = AffectNet(conceptnet, wordnet, neighbour_edges(names, neighbours, LINKED_NEIGHBOURS))
    assert net.concepts == names
    seeds, embeddings = Seeds(names, affect), meaning.topical_vectors(encoded)
    space = AffectiveSpace.build(net, "srht", COMPONENTS, 2, seeds=seeds, embeddings=embeddings)
    given = labels.keys() | fitted.keys() | neutral
    return space, {name: affect[row] for row, name in enumerate(names) if name in given}


def save_seeds(seeds: ratings.Ratings, path: Path) -> None:
    """Write the seeds as `affspace.space.seeds.default_seeds` reads them."""
    names = np.frombuffer("\n".join(seeds).encode(), np.uint8)
    hundredths = np.rint(100 * np.array(list(seeds.values()))).astype(np.int8)
    with atomic_write(path) as temporary:
        np.savez_compressed(temporary, names=names, hundredths=hundredths)


def report_recovery(space: AffectiveSpace, labels: ratings.Ratings, withheld: set[str]) -> None:
    """Print how near the space comes to labels that it was not given."""
    row = {name: i for i, name in enumerate(space.concepts)}
    for kind, is_phrase in (("words", False), ("phrases", True)):
        names = [name for name in withheld & row.keys() if (" " in name) == is_phrase]
        truth, found = np.array([labels[n] for n in names]), space.affect[[row[n] for n in names]]
        r = [np.corrcoef(truth[:, i], found[:, i])[0, 1] for i in range(2)]
        polar, felt = abs(truth[:, 0]) >= 0.5, truth[:, 2:].any(axis=1)
        sign = np.mean(truth[polar, 0] * found[polar, 0] > 0)
        same_pole = truth[felt, 2:].argmax(axis=1) == found[felt, 2:].argmax(axis=1)
        pole = np.mean(same_pole & found[felt, 2:].any(axis=1))
        print(
            f"{len(names):,} {kind}: polarity r {r[0]:.2f}, opinion r {r[1]:.2f}, "
            f"right sign {sign:.0%}, right pole {pole:.0%}"
        )


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(prog="python -m tools.model", description=__doc__)
    parser.add_argument("conceptnet", type=Path, help="ConceptNet 4's edges, or the 5 dump")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("-o", "--output", type=Path, default=DATA / "english.space")
    parser.add_argument(
        "--withhold",
        action="store_true",
        help="build without a fifth of the labels, print how well they return, and write nothing",
    )
    arguments = parser.parse_args()
    labels = ratings.labelled()
    withheld = {n for n in labels if arguments.withhold and zlib.crc32(n.encode()) % 5 == 0}
    space, seeds = build(arguments.conceptnet, arguments.wordnet, labels, withheld)
    if arguments.withhold:
        report_recovery(space, labels, withheld)
        return
    space.save(arguments.output, compact=True)
    save_seeds(seeds, DATA / "seeds.npz")
    print(f"{arguments.output}: {space!r}, {arguments.output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
