"""`affspace concept`: show what the space holds on one concept."""

import argparse

import affspace
from affspace.cli.options import add_space_option, positive_int
from affspace.cli.terminal import print_json, printable

SUMMARY = "Show a concept's polarity, emotions and nearest neighbours."
EXAMPLES = """
  affspace concept birthday party
  affspace concept "feel guilty" --similar 20 --json
  affspace concept "soggy sandwich" --infer
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("name", nargs="+", metavar="NAME", help="a word or a phrase")
    parser.add_argument(
        "--similar", type=positive_int, default=10, metavar="K", help="neighbours (default: 10)"
    )
    parser.add_argument(
        "--infer", action="store_true", help="place a phrase that the space lacks, from its words"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_space_option(parser)


def run(args: argparse.Namespace) -> None:
    """Look the concept up, and print it."""
    space = affspace.AffectiveSpace.load(args.space)
    name = " ".join(args.name)
    if name not in space and not args.infer:
        hints = (
            [f"did you mean {', '.join(map(repr, near))}?"] if (near := space.suggest(name)) else []
        )
        if len(name.split()) > 1:
            hints.append("--infer places a phrase by its words")
        raise ValueError(f"no concept {name!r}" + "; " * bool(hints) + " ".join(hints))
    concept = space.infer(name)
    numbers = {"polarity": concept.polarity, "opinion": concept.opinion}
    lists = {
        "sentics": concept.sentics._asdict(),
        "levels": concept.levels,
        "compounds": concept.compounds,
        "similar": dict(space.similar(name, k=args.similar)),
    }
    if args.json:
        print_json({"name": concept.name, **numbers, "emotions": concept.emotions, **lists})
        return
    print(printable(concept.name))
    for heading, number in numbers.items():
        print(f"{heading:11}{number:+.2f}")
    for heading, items in lists.items():
        sign = "+" if heading == "sentics" else ""
        if line := ", ".join(f"{item} {value:{sign}.2f}" for item, value in items.items()):
            print(f"{heading.replace('levels', 'emotions'):11}{printable(line)}")
