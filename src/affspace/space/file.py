"""The model file: named arrays behind a checked header. docs/model-file.md gives the format."""

import json
import math
import os
import struct
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affspace.space.affect import COLUMNS, WEIGHTS
from affspace.space.hourglass import EMOTIONS

MAGIC = b"\x89AFFSPACE\r\n\x1a"
VERSION = 1
AFFECT_SCALE = 1000  # affect is stored in thousandths

_PREAMBLE = struct.Struct("<12sIII")  # magic, version, the header's length, the header's CRC-32
_LARGEST_VALUE = 1e6

# Each section's possible types and its shape. A letter is one size throughout a file.
_SECTIONS: dict[str, tuple[tuple[str, ...], tuple[int | str, ...]]] = {
    "names": (("|u1",), ("b",)),
    "affect": (("<i2",), ("n", len(COLUMNS))),
    "vectors": (("<f4", "|i1"), ("n", "d")),
    "scales": (("<f4",), ("n",)),
    "readout": (("<f4",), ("d", len(COLUMNS))),
    "medoids": (("<i4",), (len(EMOTIONS),)),
    "link_counts": (("<i4",), ("n",)),
    "link_targets": (("<i4",), ("e",)),
    "link_weights": (("<f2",), ("e",)),
}


def write(path: str | os.PathLike[str], arrays: Mapping[str, NDArray]) -> None:
    """Write a space's arrays, whole or not at all."""
    from affspace._atomic import atomic_write

    stored = {
        name: np.ascontiguousarray(arrays[name], arrays[name].dtype.newbyteorder("<"))
        for name in _SECTIONS
    }
    sections = {
        name: {"dtype": array.dtype.str, "shape": array.shape, "crc32": zlib.crc32(array.data)}
        for name, array in stored.items()
    }
    header = json.dumps(sections).encode()
    with atomic_write(path) as temporary, open(temporary, "wb") as file:
        file.write(_PREAMBLE.pack(MAGIC, VERSION, len(header), zlib.crc32(header)) + header)
        for array in stored.values():
            file.write(array.data)


class ModelFile(Mapping[str, NDArray]):
    """The arrays of a model file. The header is checked at once, and an array when first used."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.fspath(path)
        self._arrays: dict[str, NDArray] = {}
        with open(self._path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            preamble = file.read(_PREAMBLE.size)
            if not preamble:
                raise ValueError(f"{self._path}: the file is empty")
            if not MAGIC.startswith(preamble[: len(MAGIC)]):
                raise ValueError(f"{self._path}: not an affspace model file")
            if len(preamble) < _PREAMBLE.size:
                raise self._damaged("it is truncated")
            _, version, length, checksum = _PREAMBLE.unpack(preamble)
            if version > VERSION:
                raise ValueError(
                    f"{self._path}: the file has format version {version}, newer than this "
                    f"affspace reads ({VERSION}); upgrade affspace"
                )
            if _PREAMBLE.size + length > size:
                raise self._damaged("it is truncated")
            header = file.read(length)
        if version < 1 or zlib.crc32(header) != checksum:
            raise self._damaged("its header was altered")
        try:
            self._sections = json.loads(header)
            self._sizes = _check_layout(self._sections)
        except (ValueError, TypeError, KeyError, RecursionError):
            raise self._damaged("its header does not describe a space") from None
        end = _PREAMBLE.size + length
        for name in _SECTIONS:
            section = self._sections[name]
            section["start"] = end
            end += np.dtype(section["dtype"]).itemsize * math.prod(section["shape"])
        if size != end:
            raise self._damaged("it is truncated" if size < end else "it has bytes past its end")

    def __getitem__(self, name: str) -> NDArray:
        if name not in self._arrays:
            section = self._sections[name]
            array = np.empty(section["shape"], section["dtype"])
            with open(self._path, "rb") as file:
                file.seek(section["start"])
                count = file.readinto(array.reshape(-1).view(np.uint8).data)
            if count != array.nbytes or zlib.crc32(array.data) != section["crc32"]:
                raise self._damaged(f"its {name} section was altered")
            if not self._is_valid(name, array):
                raise self._damaged(f"its {name} section holds impossible values")
            self._arrays[name] = array
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_SECTIONS)

    def __len__(self) -> int:
        return len(_SECTIONS)

    def _damaged(self, cause: str) -> ValueError:
        return ValueError(f"{self._path}: the model file is damaged: {cause}")

    def _is_valid(self, name: str, array: NDArray) -> bool:
        """Whether an array keeps the promises that unchecked loops rely on."""
        n, e = self._sizes["n"], self._sizes["e"]
        if name == "names":
            try:
                str(array.data, "utf-8")
            except UnicodeDecodeError:
                return False
            breaks = np.concatenate([[True], array == ord("\n"), [True]])
            return np.count_nonzero(breaks) == n + 1 and not (breaks[1:] & breaks[:-1]).any()
        if name == "link_counts" and array.sum(dtype=np.int64) != e:
            return False
        low, high = {
            "affect": (-AFFECT_SCALE, AFFECT_SCALE),
            "readout": (-2 / WEIGHTS.min(), 2 / WEIGHTS.min()),
            "medoids": (-1, n - 1),
            "link_counts": (0, e),
            "link_targets": (0, n - 1),
            "link_weights": (0, 1),
        }.get(name, (-_LARGEST_VALUE, _LARGEST_VALUE))
        return not array.size or bool(low <= array.min() and array.max() <= high)


def _check_layout(sections: Any) -> dict[int | str, int]:
    """The size that each letter of `_SECTIONS` stands for, if the header agrees with itself."""
    sizes: dict[int | str, int] = {}
    for name, (types, shape) in _SECTIONS.items():
        section = sections[name]
        if section["dtype"] not in types or type(section["crc32"]) is not int:
            raise ValueError(name)
        for symbol, size in zip(shape, section["shape"], strict=True):
            expected = sizes.setdefault(symbol, size) if isinstance(symbol, str) else symbol
            if type(size) is not int or size != expected or size < (0 if symbol == "e" else 1):
                raise ValueError(name)
    return sizes
