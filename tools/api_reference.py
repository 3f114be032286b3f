"""Write docs/api.md from the public docstrings: python tools/api_reference.py."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import affspace
import affspace.dask
from affspace.attention.explanation import Explanation
from affspace.space.concept import Concept
from affspace.text import results

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
RETURNED = (Concept, results.Concept, results.Aspect, results.Category, results.Spans, Explanation)
SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
ITEM = re.compile(r"^(\S.*)((?:\n(?: .*)?)*)", re.MULTILINE)


def signature(function: Any) -> str:
    """The parameters and their defaults. The docstring gives the types."""
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name not in ("self", "cls")]
    return str(inspect.Signature(bare))


def markdown(docstring: str) -> str:
    """Turn a numpydoc docstring into paragraphs, lists and code."""
    summary, *rest = SECTION.split(docstring)
    parts = [summary.strip()]
    for heading, body in zip(rest[::2], rest[1::2], strict=True):
        if heading == "Examples":
            parts.append(f"```python\n{body.strip()}\n```")
        elif heading in ("Notes", "References"):
            parts.append(body.strip())
        else:
            items = [
                f"- `{name.replace(' : ', ': ')}` {' '.join(text.split())}".rstrip()
                for name, text in ITEM.findall(body)
            ]
            parts.append(f"*{heading}*\n\n" + "\n".join(items))
    return "\n\n".join(parts)


def members(thing: Any) -> Iterator[tuple[str, Any]]:
    """The public, documented functions and properties that a class or a module itself defines."""
    for name, member in vars(thing).items():
        if name.startswith("_") or re.fullmatch(r"set_\w+_request", name):
            continue
        if inspect.isclass(thing):
            kinds = property | cached_property | classmethod | staticmethod
            is_own = inspect.isfunction(member) or isinstance(member, kinds)
        else:
            is_own = getattr(member, "__module__", None) == thing.__name__
        if is_own and member.__doc__:
            yield name, getattr(thing, name)


def describe(name: str, thing: Any, level: int = 2) -> Iterator[str]:
    yield f"{'#' * level} `{name}`"
    if callable(thing) and not hasattr(thing, "_fields"):
        call = textwrap.fill(name.split(".")[-1] + signature(thing), 100, subsequent_indent="    ")
        yield f"```python\n{call}\n```"
    yield markdown(inspect.cleandoc(thing.__doc__))
    if level == 2 and (inspect.isclass(thing) or inspect.ismodule(thing)):
        for member_name, member in members(thing):
            yield from describe(f"{name.split('.')[-1]}.{member_name}", member, 3)


def reference() -> str:
    things = {name: getattr(affspace, name) for name in affspace.__all__}
    things["affspace.dask"] = affspace.dask
    things |= {f"{kind.__module__}.{kind.__name__}": kind for kind in RETURNED}
    parts = ["# API reference", "Made from the docstrings by `python tools/api_reference.py`."]
    parts += [part for name, thing in things.items() for part in describe(name, thing)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
