"""OntoSenticNet's OWL file (Dragoni, Poria and Cambria, 2018), zipped or not."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.parsers import expat

from affspace.knowledge.edges import Assertion, Edges, collect
from affspace.knowledge.names import normalize
from affspace.knowledge.rows import StrPath, line_error

# OntoSenticNet has 59 MB.
MAX_OWL_BYTES = 1 << 30
_MAX_DEPTH = 100
_MAX_TAG_BYTES = 1 << 22
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_ABOUT, _RESOURCE = f"{_RDF} about", f"{_RDF} resource"
_ZIP = b"PK\x03\x04"


class Entry(NamedTuple):
    """A concept, its affective primitives such as "joy", and the concepts related to it."""

    name: str
    primitives: list[str]
    semantics: list[str]


def is_ontology(start: bytes) -> bool:
    """Whether a file that starts with these bytes is XML, or a zip archive that may hold it."""
    return start.startswith((_ZIP, b"<?xml", b"<rdf:", b"<!DOCTYPE", b"<!--"))


def read_entries(stream: IO[bytes], path: StrPath) -> list[Entry]:
    """Read the entries from a stream that `open_bytes` opened."""
    start = stream.read(len(_ZIP))
    if start != _ZIP:
        return _Parser(path).parse(stream, start)
    try:
        with zipfile.ZipFile(stream) as archive, archive.open(_member(archive, path)) as member:
            return _Parser(path).parse(member)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"{path}: cannot read the zip archive: {error}") from None


def read_ontosenticnet(stream: IO[bytes], path: StrPath) -> Edges:
    """Read the entries as assertions: each Arises its primitives, as in the first paper."""
    return collect(_assertions(read_entries(stream, path)))


def _assertions(entries: list[Entry]) -> Iterator[Assertion]:
    for name, primitives, semantics in entries:
        for relation, tails in (("Arises", primitives), ("RelatedTo", semantics)):
            for tail in tails:
                if tail != name:
                    yield name, relation, tail, 1.0


def _member(archive: zipfile.ZipFile, path: StrPath) -> zipfile.ZipInfo:
    """The archive's OWL file. macOS adds a hidden "._" twin of each file."""
    members = [
        member
        for member in archive.infolist()
        if member.filename.lower().endswith((".owl", ".rdf"))
        and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        raise ValueError(f"{path}: expected one .owl file in the archive, found {len(members)}")
    if members[0].file_size > MAX_OWL_BYTES:
        raise ValueError(f"{path}: the ontology is larger than {MAX_OWL_BYTES:,} bytes")
    return members[0]


class _Parser:
    """Streams the XML, keeping only the links of each individual."""

    def __init__(self, path: StrPath) -> None:
        self._path = path
        self._entries: list[Entry] = []
        self._depth = 0
        self._names: dict[str, str] = {}
        self._expat = expat.ParserCreate(namespace_separator=" ")
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.StartDoctypeDeclHandler = self._check_doctype
        self._expat.EntityDeclHandler = self._refuse
        self._expat.AttlistDeclHandler = self._refuse

    def parse(self, stream: IO[bytes], start: bytes = b"") -> list[Entry]:
        size = len(start)
        try:
            self._expat.Parse(start)
            while chunk := stream.read(1 << 20):
                size += len(chunk)
                if size > MAX_OWL_BYTES:
                    raise self._error(f"the ontology is larger than {MAX_OWL_BYTES:,} bytes")
                self._expat.Parse(chunk)
                if size - self._expat.CurrentByteIndex > _MAX_TAG_BYTES:
                    raise self._error(f"a tag is longer than {_MAX_TAG_BYTES:,} bytes")
            self._expat.Parse(b"", True)
        except expat.ExpatError as error:
            raise self._error(f"not valid XML: {expat.ErrorString(error.code)}") from None
        except LookupError as error:
            raise self._error(str(error)) from None
        entries = [e for e in self._entries if e.name and (e.primitives or e.semantics)]
        if not entries:
            raise ValueError(f"{self._path}: found no OntoSenticNet entry (with a primitiveURI)")
        return entries

    def _error(self, cause: str) -> ValueError:
        return line_error(self._path, self._expat.CurrentLineNumber, cause)

    def _refuse(self, *_: object) -> None:
        raise self._error("XML entities and DTDs are refused; save the ontology without them")

    def _check_doctype(self, _: str, system: str | None, public: str | None, __: bool) -> None:
        if system or public:
            self._refuse()

    def _name(self, uri: str) -> str:
        if uri not in self._names:
            self._names[uri] = normalize(unquote(uri.split("#", 1)[-1]))
        return self._names[uri]

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth == 2:
            self._entries.append(Entry(self._name(attributes.get(_ABOUT, "")), [], []))
        elif self._depth > _MAX_DEPTH:
            raise self._error(f"elements nest more than {_MAX_DEPTH} deep")
        elif _RESOURCE in attributes and self._depth == 3:
            if tag.endswith("semantics"):
                links = self._entries[-1].semantics
            elif tag.endswith("primitiveURI"):
                links = self._entries[-1].primitives
            else:
                return
            if name := self._name(attributes[_RESOURCE]):
                links.append(name)

    def _end(self, _: str) -> None:
        self._depth -= 1
