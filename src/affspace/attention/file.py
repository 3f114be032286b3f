"""A fitted classifier's file: an uncompressed NumPy archive with a JSON header, and no pickle."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from affspace._atomic import atomic_write
from affspace.attention.bayes import TermCounts
from affspace.attention.encoder import INPUTS, Encoder
from affspace.attention.network import Weights, shapes
from affspace.attention.ontology import NEUTRAL
from affspace.attention.sources import derive
from affspace.attention.vectors import WordVectors
from affspace.knowledge.rows import StrPath
from affspace.space.model import AffectiveSpace

_FORMAT = "affspace attention classifier"
_VERSION = 1
# What NumPy, zipfile and json raise for a file that is not what it should be.
_DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError, EOFError, OSError),
    *(RuntimeError, MemoryError, OverflowError, zipfile.BadZipFile),
)


class Fitted(NamedTuple):
    """Everything that a prediction needs."""

    classes: NDArray
    encoder: Encoder
    weights: Weights


def write(path: StrPath, fitted: Fitted, random_state: int | None) -> None:
    """Write a classifier, whole or not at all."""
    classes, encoder, weights = fitted
    needs_space = not (encoder.ontology and encoder.vectors) or "engine" in encoder.inputs
    header = {
        "format": _FORMAT,
        "version": _VERSION,
        "space": derive(_checksum, encoder.space) if needs_space else None,
        "random_state": random_state,
        "classes": classes.tolist(),
        "inputs": encoder.inputs,
        "labels": encoder.labels,
        "ontology": encoder.ontology,
        "neutral": list(encoder.neutral),
        "vector_words": encoder.vectors and encoder.vectors.words,
        "term_words": encoder.terms and encoder.terms.words,
    }
    arrays: dict[str, Any] = weights._asdict()
    if needs_space:
        arrays["space"] = _pack_space(encoder.space)
    if encoder.probe:
        arrays |= {f"probe_{name}": value for name, value in encoder.probe._asdict().items()}
    if encoder.scaling is not None:
        arrays["scaling"] = encoder.scaling
    if encoder.vectors:
        arrays["vectors"] = encoder.vectors.matrix
    if encoder.terms:
        counts = encoder.terms.counts.tocoo()
        arrays["term_pairs"] = encoder.terms.pairs
        arrays["term_counts"] = np.array([counts.row, counts.col, counts.data], np.int32)
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with atomic_write(path) as temporary, open(temporary, "wb") as file:
        np.savez(file, **arrays)


def read(path: StrPath) -> tuple[Fitted, int | None]:
    """Read and check a classifier, and the seed that it was fitted with."""
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                arrays = {item.filename[:-4]: _array(archive, item) for item in archive.infolist()}
            header = json.loads(arrays["header"].tobytes())
            is_newer = header["version"] > _VERSION
            _require(header["format"] == _FORMAT)
        except _DAMAGE:
            raise ValueError(f"{path}: not a saved classifier, or a damaged one") from None
    if is_newer:
        raise ValueError(f"{path}: saved by a newer affspace; upgrade to read it")
    try:
        fitted = _restore(header, arrays)
        inputs = fitted.encoder.encode([""], lambda _: None).inputs
        _require([array.shape for array in fitted.weights] == shapes(inputs))
        return fitted, header["random_state"]
    except OSError:  # of the temporary folder, and no fault of the file
        raise
    except _DAMAGE:
        raise ValueError(f"{path}: the classifier's parts do not fit together") from None


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _array(archive: zipfile.ZipFile, item: zipfile.ZipInfo) -> NDArray:
    # Without compression, an array can be no larger than the file.
    _require(item.compress_type == zipfile.ZIP_STORED)
    array = np.lib.format.read_array(io.BytesIO(archive.read(item)), allow_pickle=False)
    _require(array.dtype.kind in "fiu" and np.isfinite(array).all())
    return array


def _checksum(space: AffectiveSpace) -> int:
    checksum = zlib.crc32(space.names)
    for array in (space.affect, space.vectors):
        checksum = zlib.crc32(np.ascontiguousarray(array, "<f4").data, checksum)
    return checksum


def _pack_space(space: AffectiveSpace) -> NDArray[np.uint8]:
    """The bytes of a space's model file."""
    with TemporaryDirectory() as folder:
        space.save(Path(folder, "space"))
        return np.fromfile(Path(folder, "space"), np.uint8)


def _unpack_space(checksum: int | None, arrays: dict[str, NDArray]) -> AffectiveSpace:
    """The space that the weights were fitted to. If that is the built-in one, it is shared."""
    built_in = AffectiveSpace.load()
    if checksum is None or checksum == derive(_checksum, built_in):
        return built_in
    with TemporaryDirectory() as folder:
        arrays["space"].tofile(Path(folder, "space"))
        return AffectiveSpace.load(Path(folder, "space"))


def _strings(values: Any) -> list[str]:
    _require(isinstance(values, list) and all(isinstance(value, str) for value in values))
    return values


def _restore(header: dict[str, Any], arrays: dict[str, NDArray]) -> Fitted:
    classes, ontology = np.array(header["classes"]), header["ontology"]
    _require(classes.ndim == 1 and set(header["inputs"]) <= set(INPUTS))
    neutral = dict.fromkeys(_strings(header["neutral"]), NEUTRAL)
    bigrams = neutral | (ontology or {})
    _require(all(entry.count(" ") == 1 for entry in bigrams))
    _strings(list(bigrams.values()))
    vectors = terms = None
    if header["vector_words"] is not None:
        words, matrix = _strings(header["vector_words"]), arrays["vectors"].astype(np.float32)
        _require(matrix.ndim == 2 and len(matrix) == len(words) > 0)
        vectors = WordVectors(words, matrix)
    if "words" in header["inputs"]:
        words, pairs = _strings(header["term_words"]), arrays["term_pairs"]
        row, column, count = arrays["term_counts"]
        _require(pairs.ndim == 1 and (count > 0).all())
        shape = (len(words) + len(pairs), len(classes))
        terms = TermCounts(words, pairs, sparse.csr_matrix((count, (row, column)), shape, "f4"))
    probe = _weights(arrays, "probe_") if "probe_bias" in arrays else None
    space = _unpack_space(header["space"], arrays)
    sources = (tuple(header["inputs"]), len(classes), ontology, neutral, vectors, space)
    encoder = Encoder(*sources, _strings(header["labels"]), terms, arrays.get("scaling"), probe)
    return Fitted(classes, encoder, _weights(arrays, ""))


def _weights(arrays: dict[str, NDArray], prefix: str) -> Weights:
    return Weights(*(arrays[prefix + name] for name in Weights._fields))
