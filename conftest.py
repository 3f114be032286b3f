"""Options and fixtures that the tests and the benchmarks share."""

import csv
import os
import signal
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parent / "benchmarks"


def pytest_addoption(parser):
    parser.addoption("--benchmark", action="store_true", help="run benchmarks/ instead of tests/")


def pytest_configure():
    """A shell's background job ignores Ctrl-C, so the tests that send one would run for hours."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_ignore_collect(collection_path, config):
    if collection_path.name.startswith("test_"):
        is_benchmark = BENCHMARKS in collection_path.parents
        if is_benchmark != config.getoption("--benchmark"):
            return True
    return None


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets, with `knowledge/` and `eval/` inside."""
    if "AFFSPACE_DATA" not in os.environ:
        pytest.skip("set AFFSPACE_DATA to the folder of public data sets")
    return Path(os.environ["AFFSPACE_DATA"])


@pytest.fixture(scope="session")
def read_eval(data_dir):
    """Read an evaluation set by name, as a list of rows keyed by its header."""

    def read(name):
        with open(data_dir / "eval" / f"{name}.tsv", encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    return read
