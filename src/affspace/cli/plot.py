"""`affspace plot`: draw the space and the Hourglass."""

import argparse
import os

import affspace
from affspace.cli.options import add_space_option, refuse_to_overwrite
from affspace.cli.terminal import note

SUMMARY = "Draw the space and the Hourglass of Emotions (needs the plot extra)."
EXAMPLES = """
  affspace plot -o space.png
  affspace plot --space own.space -o own.svg
"""
_EXTENSIONS = (".png", ".svg", ".pdf", ".jpg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help=f"write {', '.join(_EXTENSIONS)}"
    )
    add_space_option(parser)


def run(args: argparse.Namespace) -> None:
    """Draw and save."""
    from affspace._atomic import atomic_write

    extension = os.path.splitext(args.output)[1].lower()
    if extension not in _EXTENSIONS:
        raise ValueError(f"{args.output}: the picture's name must end in {', '.join(_EXTENSIONS)}")
    refuse_to_overwrite(args.output, [args.space])
    with atomic_write(args.output) as temporary:
        figure = affspace.plot_space(affspace.AffectiveSpace.load(args.space))
        figure.savefig(temporary, format=extension[1:])
    note(f"wrote {args.output}")
