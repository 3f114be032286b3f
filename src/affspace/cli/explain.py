"""`affspace explain`: train a classifier on a labelled table, and explain its decisions."""

import argparse
import re
import warnings
from collections import Counter
from typing import TYPE_CHECKING

import affspace
from affspace.cli.options import add_table_options, refuse_to_overwrite
from affspace.cli.terminal import note, print_json, printable

if TYPE_CHECKING:
    from affspace import OntologyAttentionClassifier

SUMMARY = "Train a classifier on labelled texts, and show the emotions and words behind a decision."
EXAMPLES = """
  affspace explain reviews.csv --label verdict --text "The soup was cold" --plot why.png
  affspace explain reviews.csv --label verdict --save reviews.model
  affspace explain new.csv --model reviews.model --json
"""

_TRAINING = ("label", "folds", "ontology", "vectors", "neutral", "inputs", "random_state", "save")
_BATCH_TEXTS = 4096
_POINT = re.compile(r"\.0*$")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="a table of texts and their classes; or, with --model, the texts to explain",
    )
    parser.add_argument(
        "-t", "--text", action="append", default=[], help="explain this text; may be repeated"
    )
    parser.add_argument("--model", metavar="FILE", help="use a saved classifier, without training")
    add_table_options(parser)

    group = parser.add_argument_group("training")
    group.add_argument("--label", metavar="NAME", help="the column of classes (default: label)")
    group.add_argument(
        "--folds", type=int, metavar="N", help="of cross-validation; 0 skips it (default: 10)"
    )
    group.add_argument("--ontology", metavar="FILE", help="OntoSenticNet (default: built in)")
    group.add_argument("--vectors", metavar="FILE", help="GloVe or word2vec (default: built in)")
    group.add_argument("--neutral", metavar="FILE", help="news text to draw neutral bigrams from")
    group.add_argument(
        "--inputs", metavar="A,B", help="some of labels,vectors,words,engine (default: all)"
    )
    group.add_argument("--random-state", type=int, metavar="N", help="the seed (default: 0)")

    group = parser.add_argument_group("output")
    group.add_argument("--save", metavar="FILE", help="write the trained classifier")
    group.add_argument("--plot", metavar="FILE", help="draw one --text's chart: PNG, SVG or PDF")
    group.add_argument("--json", action="store_true", help="print JSON, one object a line")


def run(args: argparse.Namespace) -> None:
    """Train or load, then explain."""
    _check(args)
    texts = args.text
    if args.model is None:
        model = _train(args)
    else:
        model = affspace.OntologyAttentionClassifier.load(args.model)
        if args.file is not None:
            from affspace.cli.tables.reading import read_columns

            texts = texts + [text or "" for text in read_columns(args.file, args)[0]]
    for start in range(0, len(texts), _BATCH_TEXTS):
        for why in model.explain_all(texts[start : start + _BATCH_TEXTS]):
            if args.json:
                print_json(why.to_dict())
            else:
                print(*map(printable, str(why).split("\n")), sep="\n")
    if args.plot is not None:
        model.explain(texts[0]).plot(args.plot)
        note(f"wrote {args.plot}")


def _check(args: argparse.Namespace) -> None:
    if args.file is None and not (args.model and args.text):
        raise ValueError("give a labelled FILE to train on, or --model with a FILE or a --text")
    for name in _TRAINING if args.model is not None else ():
        if getattr(args, name) is not None:
            raise ValueError(f"--{name.replace('_', '-')} is for training, which --model skips")
    if args.folds is not None and (args.folds < 0 or args.folds == 1):
        raise ValueError(f"--folds must be 0, or at least 2, not {args.folds}")
    if args.plot is not None and (len(args.text) != 1 or args.plot == args.save):
        raise ValueError("--plot needs exactly one --text, and a file of its own")
    sources = [args.file, args.model, args.ontology, args.vectors, args.neutral]
    for output in filter(None, (1, args.save, args.plot)):
        refuse_to_overwrite(output, [0 if source == "-" else source for source in sources])


def _train(args: argparse.Namespace) -> "OntologyAttentionClassifier":
    texts, classes = _read_labelled(args)
    model = affspace.OntologyAttentionClassifier(
        args.ontology, args.vectors, neutral_texts=args.neutral, random_state=args.random_state or 0
    )
    if args.inputs is not None:
        model.set_params(inputs=args.inputs.replace(",", " ").split())
    model.fit(texts, classes)
    if args.save is not None:
        model.save(args.save)
        note(f"wrote {args.save}")
    if args.folds != 0:
        _cross_validate(model, texts, classes, args)
    return model


def _read_labelled(args: argparse.Namespace) -> tuple[list[str], list[str]]:
    """The rows with a text and a class. "Good" and "good." are one class, as are 1 and 1.0."""
    from affspace.cli.tables.reading import read_columns
    from affspace.cli.tables.table import fold, listing

    column = args.label or "label"
    cells = read_columns(args.file, args, column)
    if cells[0] and cells[0] == cells[1]:
        raise ValueError(f"{args.file}: the texts and the classes must be different columns")
    rows = [(text or "", (name or "").strip()) for text, name in zip(*cells, strict=True)]
    rows = [(text, name) for text, name in rows if text.strip() or name]
    whole = [(text, name) for text, name in rows if text.strip() and name]
    if len(whole) < len(rows):
        note(f"{args.file}: left out {len(rows) - len(whole):,} row(s) without a text or a class")
    spellings: dict[str, str] = {}
    classes = [spellings.setdefault(_POINT.sub("", fold(name)), name) for _, name in whole]
    lone = [name for name, size in Counter(classes).items() if size == 1]
    if len(spellings) - len(lone) < 2:
        found = f"; it has {listing(list(spellings.values()), 5)}" if spellings else ""
        raise ValueError(f"{args.file}: {column!r} needs two classes of two rows or more{found}")
    if lone:
        note(f"{args.file}: only one row has each of the classes {listing(lone, 5)}")
    return [text for text, _ in whole], classes


def _cross_validate(
    model: "OntologyAttentionClassifier",
    texts: list[str],
    classes: list[str],
    args: argparse.Namespace,
) -> None:
    from sklearn.base import clone
    from sklearn.model_selection import StratifiedKFold
    from tqdm import tqdm

    sizes = Counter(classes)
    commonest = max(sizes.values())
    folds = StratifiedKFold(
        min(args.folds or 10, commonest), shuffle=True, random_state=model.random_state
    )
    right = 0
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        splits = list(folds.split(texts, classes))
    for train, test in tqdm(splits, "cross-validating", delay=3, leave=False, disable=None):
        fitted = clone(model).fit([texts[i] for i in train], [classes[i] for i in train])
        right += int((fitted.predict([texts[i] for i in test]) == [classes[i] for i in test]).sum())
    accuracy, baseline = right / len(texts), commonest / len(texts)
    if args.json:
        summary = {"accuracy": accuracy, "baseline": baseline, "folds": len(splits)}
        print_json(summary | {"classes": sizes})
    else:
        print(
            f"accuracy {accuracy:.1%} by {len(splits)}-fold cross-validation on {len(texts):,} "
            f"texts in {len(sizes)} classes (always the commonest class: {baseline:.1%})"
        )
