"""`affspace build`: make a model from a knowledge base."""

import argparse

import affspace
from affspace.cli.options import positive_int, refuse_to_overwrite
from affspace.cli.terminal import note

SUMMARY = "Build an AffectiveSpace from one or more knowledge bases."
EXAMPLES = """
  affspace build conceptnet.tsv.gz -o own.space
  affspace build edges.csv wordnet/dict --seeds ratings.csv --method svd -o own.space
  affspace analyze --space own.space --text "We had a happy birthday party."
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "knowledge",
        nargs="+",
        metavar="KNOWLEDGE",
        help="an edge list, a ConceptNet 5 dump, a WordNet dict folder or OntoSenticNet",
    )
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the model to write")
    parser.add_argument(
        "--method",
        choices=("srht", "gaussian", "sparse", "svd"),
        default="srht",
        help="the projection (default: srht)",
    )
    parser.add_argument(
        "--components",
        type=positive_int,
        default=100,
        metavar="N",
        help="dimensions (default: 100)",
    )
    parser.add_argument(
        "--refine", type=int, default=1, metavar="N", help="refinement steps (default: 1)"
    )
    parser.add_argument("--seeds", metavar="FILE", help="affect ratings to use as the seeds")
    parser.add_argument(
        "--random-state", type=int, default=0, metavar="N", help="the random seed (default: 0)"
    )


def run(args: argparse.Namespace) -> None:
    """Read, build and save."""
    refuse_to_overwrite(args.output, [*args.knowledge, args.seeds])
    space = affspace.AffectiveSpace.build(
        affspace.AffectNet.read(*args.knowledge),
        method=args.method,
        n_components=args.components,
        refine=args.refine,
        seeds=args.seeds,
        random_state=args.random_state,
    )
    space.save(args.output)
    n_concepts, n_components = space.vectors.shape
    note(f"wrote {args.output}: {n_concepts:,} concepts in {n_components} dimensions")
