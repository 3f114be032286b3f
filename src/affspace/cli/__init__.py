"""The `affspace` command: choose a subcommand, and turn what stops it into one line.

A subcommand is a module here with `SUMMARY`, `EXAMPLES`, `add_arguments(parser)` and `run(args)`.
It imports anything slow inside `run`, so that every other command starts fast.
"""

import argparse
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import affspace
from affspace.cli.terminal import note

COMMANDS = (
    "analyze",
    "build",
    "concept",
    "plot",
    "explain",
)


class _PrintVersion(argparse.Action):
    """Look the version up only when asked, since that is slower than analysing a sentence."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        print(f"affspace {affspace.__version__}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    """Make the parser of the whole command line."""
    parser = argparse.ArgumentParser(
        prog="affspace",
        description="Polarity, emotions and aspects of English text, with the reasons shown.",
        epilog='examples:\n  affspace analyze --text "The staff were kind but the wait was long"\n'
        "  affspace analyze survey.csv -o report.html\n  affspace analyze --help",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="show the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(
            name,
            help=module.SUMMARY,
            description=module.SUMMARY,
            epilog="examples:" + module.EXAMPLES,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status."""
    args = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        _discard_stdout()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (ValueError, TypeError, KeyError, OSError, ImportError, MemoryError) as error:
        note(f"error: {_describe(error)}")
        try:
            sys.stdout.flush()
        except OSError:
            _discard_stdout()
        return 1
    return 0


def _discard_stdout() -> None:
    """Keep the interpreter's last flush from failing again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, KeyError) and error.args:
        return str(error.args[0])
    return "out of memory" if isinstance(error, MemoryError) else str(error)
