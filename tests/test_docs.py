"""The examples in the README, the manual and the docstrings run, and the pages hold together."""

import doctest
import importlib
import re
from pathlib import Path

import pytest

import affspace
from tools import api_reference

ROOT = Path(__file__).parents[1]
PACKAGE = Path(affspace.__file__).parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def read(path):
    return path.read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [p for p in PAGES if "```pycon" in read(p)], ids=lambda p: p.name)
def test_page_examples(page):
    blocks = re.findall(r"```pycon\n(.*?)```", read(page), re.DOTALL)
    test = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=FLAGS).run(test)
    assert attempted and not failed


@pytest.mark.parametrize(
    "name",
    [
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        for path in sorted(PACKAGE.rglob("*.py"))
        if ">>> " in read(path)
    ],
)
def test_docstring_examples(name):
    failed, attempted = doctest.testmod(importlib.import_module(name), optionflags=FLAGS)
    assert attempted and not failed


def test_the_api_reference_is_current():
    assert read(api_reference.PAGE) == api_reference.reference(), "run tools/api_reference.py"


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/*.md")), ids=lambda page: page.name)
def test_the_readme_lists_every_page(page):
    assert f"(docs/{page.name})" in read(ROOT / "README.md")
