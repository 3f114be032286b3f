"""A table that is being read, and how its header and its columns are found."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from affspace.cli.terminal import note

BATCH_BYTES = 1 << 21
BATCH_ROWS = 1 << 14
MAX_COLUMNS = 16_384
PREVIEW_ROWS = 100

# Field metadata for text that stands for something else. UNTYPED cells come from a format without
# types, so "12" may be a number. JSON cells are JSON as typed, and the value is their Arrow type.
UNTYPED = b"affspace.untyped"
JSON = b"affspace.json"
RESULT = b"affspace.result"  # marks the columns that the analysis adds


@dataclass
class Table:
    """A stream of batches with one schema.

    Progress is known from `n_rows`, from the share of the file that has been read, or not at all.
    """

    name: str
    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]
    n_rows: int | None = None
    share_read: Callable[[], float] | None = None

    def find(self, column: str) -> int:
        """Return the index of the column with this name, in any letter case."""
        names = self.schema.names
        found = [i for i, name in enumerate(names) if name == column]
        found = found or [i for i, name in enumerate(names) if fold(name) == fold(column)]
        if not found:
            hint = " (for JSON Lines, add --format jsonl)" * names[0].startswith('{"')
            raise ValueError(f"{self.name}: no column {column!r}; there are {listing(names)}{hint}")
        if len(found) > 1:
            raise ValueError(f"{self.name}: {len(found)} columns are named {column!r}; rename one")
        return found[0]

    def text_column(self, column: str | None) -> int:
        """Return the index of the named column, or else of the only one that holds prose."""
        if column is not None:
            index = self.find(column)
            if not _is_text(field := self.schema.field(index)):
                kind = tag(field, JSON) or field.type
                raise ValueError(f"{self.name}: column {field.name!r} holds {kind}, not text")
            return index
        choices = [i for i, field in enumerate(self.schema) if _is_text(field)]
        if len(choices) > 1:
            if (first := next(filter(len, self.batches), None)) is None:
                raise ValueError(f"{self.name}: there are no rows under the header")
            self.batches = chain([first], self.batches)
            choices = _likeliest_prose(first, choices)
        if not choices:
            raise ValueError(f"{self.name}: none of {listing(self.schema.names)} holds text")
        if len(choices) > 1:
            names = listing([self.schema.names[i] for i in choices])
            raise ValueError(f"{self.name}: choose the text with --column, from {names}")
        if self.schema.names != ["text"]:
            note(f"{self.name}: reading the column {listing([self.schema.names[choices[0]]])}")
        return choices[0]


def tag(field: pa.Field, key: bytes) -> str | None:
    """Read one item of a field's metadata."""
    value = (field.metadata or {}).get(key)
    return None if value is None else value.decode()


def fold(name: str) -> str:
    """Reduce a name to what a person would compare."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listing(names: Sequence[str], most: int = 30) -> str:
    """Quote names for a message."""
    shown = ", ".join(repr(name[:80]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def distinct_names(
    names: Sequence[str], taken: Iterable[str] = (), key: Callable[[str], str] = fold
) -> list[str]:
    """Add _2, _3, ... to each name whose `key` repeats that of an earlier or a taken one."""
    uses = dict.fromkeys(map(key, taken), 1)
    given = set(map(key, names))
    result = []
    for name in names:
        candidate = name
        while key(candidate) in uses or (candidate != name and key(candidate) in given):
            uses[key(name)] += 1
            candidate = f"{name}_{uses[key(name)]}"
        uses[key(candidate)] = 1
        result.append(candidate)
    return result


def check_width(name: str, width: int) -> None:
    """Refuse a table that is wider than a spreadsheet."""
    if width > MAX_COLUMNS:
        raise ValueError(f"{name}: more than {MAX_COLUMNS:,} columns, which is the limit")


def filled(row: Sequence[str]) -> int:
    """Count the cells that are not blank."""
    return sum(1 for cell in row if cell.strip())


def header_index(rows: Sequence[Sequence[str]], column: str | None) -> int:
    """Find the header among a table's first rows, which are not all blank.

    Rows above it are a title: they leave most of the table's width empty, or they come before
    the row that names `column`.
    """
    counts = [filled(row) for row in rows]
    if column is not None:
        naming = [i for i, row in enumerate(rows) if fold(column) in map(fold, row)]
        # A title may be the column's name too, and a comment may be, but both stand alone or late.
        if naming:
            wide = [i for i in naming if counts[i] > 1 and max(counts[:i], default=0) <= 1]
            return (wide or naming)[0]
    widths = sorted(count for count in counts if count)
    usual = widths[len(widths) // 2]
    for i, (row, count) in enumerate(zip(rows, counts, strict=True)):
        # A DataFrame's index has no name, so a header may well start with a blank.
        width = count + (count > 0 and not row[0].strip() and usual <= len(row) == count + 1)
        stands_apart = i + 2 < len(rows) and counts[i + 1] == 0 and counts[i + 2] > count
        # Where most answers are blank, the usual row is as bare as a title.
        is_alone = width == 1 < next(filter(None, counts[i + 1 :]), 0)
        if 2 * width > usual and not stands_apart and not is_alone:
            return i
    return counts.index(usual)


def find_header(
    name: str, rows: Sequence[Sequence[str]], column: str | None, has_header: bool
) -> tuple[int | None, list[str]]:
    """Return the header's row and the columns' names, saying what is left out above them."""
    if not has_header:
        header, names = None, [str(i + 1) for i in range(max(map(len, rows)))]
    else:
        # With a single column, only a gap could set a title apart, and a gap may be a blank answer.
        outline = "".join(str(min(filled(row), 2)) for row in rows)
        if column is None and re.fullmatch("0*1{1,5}0+1{2,}0*", outline):
            raise ValueError(f"{name}: the first lines may be a title; name the heading: --column")
        header = header_index(rows, column)
        names = list(rows[header])
        if title := [row for row in rows[:header] if filled(row)]:
            start = " ".join(cell for cell in title[0] if cell.strip())[:60]
            note(f"{name}: left out {len(title)} title row(s) above the header: {start!r}")
    check_width(name, len(names))
    return header, names


def _is_text(field: pa.Field) -> bool:
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    texts = (pa.string(), pa.large_string(), pa.string_view(), pa.null())
    return kind in texts and tag(field, JSON) in (None, "mixed")


def _likeliest_prose(batch: pa.RecordBatch, choices: list[int]) -> list[int]:
    """Narrow columns to those with words, with sentences, and without stock answers."""
    words, variety, is_empty = {}, {}, {}
    for i in choices:
        cells = batch.column(i).slice(0, 2000).cast(pa.string())
        counts = pc.count_substring_regex(cells, r"\pL\S*")
        worded = cells.filter(pc.match_substring_regex(cells, r"\pL\pL"))
        words[i] = (pc.sum(counts).as_py() or 0) / len(worded) if len(worded) else 0
        variety[i] = len(worded.unique()) / max(len(worded), 1)
        is_empty[i] = bool(batch.field(i).name) and not pc.max(pc.binary_length(cells)).as_py()
    most = max(words.values())
    if most < 2.5:  # no column has sentences, and an empty one may be where they belong
        return [i for i in choices if words[i] or is_empty[i]] or choices
    choices = [i for i in choices if words[i] >= 2.5]
    return [i for i in choices if variety[i] > 0.2 or 1.5 * words[i] > most]
