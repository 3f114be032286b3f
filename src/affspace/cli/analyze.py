"""`affspace analyze`: one text, or a table of them."""

import argparse
import sys
from typing import TYPE_CHECKING

import affspace
from affspace.cli.options import (
    OUTPUT_FORMATS,
    add_space_option,
    add_table_options,
    output_format,
    positive_int,
    refuse_to_overwrite,
)
from affspace.cli.terminal import paint, print_json, printable

if TYPE_CHECKING:
    from affspace import Analyzer

SUMMARY = "Find the polarity, emotions and aspects of a text, or of each row of a table."
EXAMPLES = """
  affspace analyze --text "I love the screen but the battery life is too short"
  affspace analyze survey.csv --column Comment -o scored.xlsx
  affspace analyze survey.xlsx --categories patient --group Ward -o report.html
  affspace analyze reviews.jsonl --sentics --aspects -o scored.parquet
  cat lines.txt | affspace analyze --json
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="CSV, TSV, Excel, JSON Lines, Parquet or plain lines (default: standard input)",
    )
    source.add_argument("-t", "--text", help="analyse this text, and explain the result")
    add_table_options(parser)

    model = parser.add_argument_group("analysis")
    model.add_argument(
        "--categories",
        metavar="PRESET|FILE",
        help="sort texts into topics: patient, restaurant, product, or a file of seed words",
    )
    model.add_argument("--lexicon", metavar="FILE", help="your own words and their polarities")
    add_space_option(model)
    model.add_argument(
        "--neutral-band", type=float, metavar="X", help="a polarity within X of 0 is neutral"
    )
    model.add_argument(
        "--threads", type=positive_int, metavar="N", help="default: one a core, up to 8"
    )

    output = parser.add_argument_group("output")
    output.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="OUT",
        help=f"write {', '.join(OUTPUT_FORMATS)} (a report); may be repeated",
    )
    output.add_argument("--json", action="store_true", help="print JSON, one object a text")
    output.add_argument("--sentics", action="store_true", help="add the Hourglass's dimensions")
    output.add_argument("--aspects", action="store_true", help="add each aspect's polarity")
    output.add_argument("--group", metavar="NAME", help="a column to compare by in the report")


def run(args: argparse.Namespace) -> None:
    """Check the arguments before any slow work, and analyse."""
    formats = [output_format(path) for path in args.output if path != "-"]
    if args.group is not None and "html" not in formats:
        raise ValueError("--group compares groups in a report; add -o report.html")
    if args.text is not None:
        if formats or args.column is not None:
            raise ValueError("--text prints its result; --column and -o are for a FILE")
        _explain(_analyzer(args), args.text, args.json)
        return
    if args.file is None and sys.stdin.isatty():
        raise ValueError("give a FILE, or --text TEXT; see affspace analyze --help")
    source = 0 if args.file in (None, "-") else args.file
    for output in (1, *args.output):
        refuse_to_overwrite(output, [source, args.lexicon, args.categories, args.space])

    from affspace.cli.analyze_table import analyze_table

    analyze_table(_analyzer(args), args)


def _analyzer(args: argparse.Namespace) -> "Analyzer":
    band = {} if args.neutral_band is None else {"neutral_band": args.neutral_band}
    # A table's batches run side by side, each on one thread.
    return affspace.Analyzer(
        affspace.AffectiveSpace.load(args.space),
        categories=args.categories,
        lexicon=args.lexicon,
        n_threads=1,
        **band,
    )


def _explain(analyzer: "Analyzer", text: str, as_json: bool) -> None:
    analysis = analyzer.analyze(text)
    if as_json:
        print_json(analysis.to_dict())
        return
    headline, *details = map(printable, str(analysis).split("\n"))
    print(paint(headline, analysis.label), *details, sep="\n")
