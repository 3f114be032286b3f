"""Turn the `ontology` and `vectors` arguments into tables, reading each file only once."""

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from affspace.attention.ontology import mapped_ontology, read_ontology, space_ontology
from affspace.attention.vectors import WordVectors, mapped_vectors, read_vectors, space_vectors
from affspace.space.model import AffectiveSpace


def load_ontology(source: Any) -> dict[str, str]:
    """The labelled bigrams of a path, a mapping or a space."""
    return _load(source, "ontology", read_ontology, mapped_ontology, space_ontology)


def load_vectors(source: Any) -> WordVectors:
    """The word vectors of a path, a mapping or a space."""
    return _load(source, "vectors", read_vectors, mapped_vectors, space_vectors)


def _load(source: Any, name: str, read: Callable, convert: Callable, extract: Callable) -> Any:
    if isinstance(source, AffectiveSpace):
        return derive(extract, source)
    if isinstance(source, Mapping):
        return convert(source)
    if isinstance(source, str | os.PathLike):
        status = os.stat(source)
        version = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)
        return _from_file(read, os.fspath(source), version)
    kind = type(source).__name__
    raise TypeError(f"{name} must be a path, a mapping, an AffectiveSpace or None, got {kind}")


# The folds of a cross-validation share these, and so the nearest words found so far.
@lru_cache(maxsize=10)
def derive(make: Callable, space: AffectiveSpace) -> Any:
    """``make(space)``, made once."""
    return make(space)


@lru_cache(maxsize=2)
def _from_file(read: Callable, path: str, version: tuple[int, ...]) -> Any:
    return read(path)
