"""Tables as people save them give the clean table's result, or a message that names the cause."""

import datetime as dt
import gzip
import json
import random
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from affspace import polarity
from affspace.cli.tables import delimited, lines

ROWS = [
    ["id", "ward", "comment"],
    ["007", "North", "The nurses were kind, and the ward was spotless."],
    ["1.50", "South", 'A "dreadful" wait;\nnobody helped us'],
    ["NA", "East", ""],
    ["1e5", "", "The café was lovely 👍"],
]
CLEAN = (
    "id,ward,comment\n"
    '007,North,"The nurses were kind, and the ward was spotless."\n'
    '1.50,South,"A ""dreadful"" wait;\nnobody helped us"\n'
    "NA,East,\n"
    "1e5,,The café was lovely 👍\n"
)


def save_workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("in.xlsx")
    return "in.xlsx"


def test_rows_come_out_as_typed_with_the_results_beside_them(analyze):
    header, *rows = analyze(CLEAN).rows
    assert header == [*ROWS[0], "polarity", "label", "emotion"]
    assert [row[:3] for row in rows] == ROWS[1:]
    assert [row[4] for row in rows] == ["positive", "negative", "", "positive"]
    assert float(rows[0][3]) == pytest.approx(polarity(ROWS[1][2])[0], abs=1e-4)


@pytest.mark.parametrize("column", [(), ("--column", " COMMENT")])
@pytest.mark.parametrize(
    ("above", "dialect"),
    [
        ("", {"delimiter": ";"}),
        ("", {"delimiter": "\t"}),
        ("", {"delimiter": "|", "quoting": 1}),
        ("\ufeff", {}),
        ("\ufeffsep=;\n", {"delimiter": ";"}),
        ("Patient survey\n", {}),
        ("Survey; March, 2024\n\n", {"delimiter": ";"}),
        ("Patient survey,,\n,,\n", {}),
        ("Exported by,Sam\n\n", {}),
        ("\n,,\n", {"lineterminator": "\r\n\r\n"}),
    ],
)
def test_untidy_csv_gives_the_clean_result(analyze, as_csv, above, dialect, column):
    assert analyze(above + as_csv(ROWS, **dialect), *column).rows == analyze(CLEAN).rows


def test_rows_of_empty_cells_are_left_out(analyze):
    assert analyze(CLEAN.replace("NA,", ",,\n , ,\nNA,") + ",,\n").rows == analyze(CLEAN).rows


def test_a_title_is_told_from_rows_that_are_mostly_blank(analyze):
    table = "id,comment\n1,\n2,It was all very good\n3,\n4,\n"
    assert analyze("Survey,\n" + table).rows == analyze(table).rows


def test_every_format_gives_the_same_result(analyze, cli, as_csv):
    expected = analyze(CLEAN).rows
    objects = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    assert analyze("\n".join(map(json.dumps, objects)), name="in.jsonl").rows == expected
    assert analyze(as_csv(ROWS, delimiter="\t"), name="in.TSV").rows == expected
    assert analyze(gzip.compress(CLEAN.encode()), name="in.csv.gz").rows == expected
    assert analyze(CLEAN.encode("utf-16"), "--encoding", "utf-16").rows == expected
    pq.write_table(pa.Table.from_pylist(objects), "in.parquet", row_group_size=3)
    assert cli("analyze", "in.parquet").rows == expected
    book = save_workbook(Cover=[["Our survey"]], Data=[["Title"], [], *ROWS[:3], [], *ROWS[3:]])
    assert cli("analyze", book).rows == expected


@pytest.mark.parametrize("seed", range(8))
def test_any_cells_survive_any_block_boundary(analyze, as_csv, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(lines, "BATCH_BYTES", rng.randint(20, 400))
    monkeypatch.setattr(delimited, "BATCH_BYTES", rng.randint(5, 400))
    pieces = [
        "good",
        " ",
        ",",
        ";",
        '"',
        '""',
        "\n",
        "\r\n",
        "\t",
        "é",
        "😀",
        "\\",
        "\ufeff",
        "\x1b",
    ]
    rows = [["id", "text", "more"]] + [
        [str(i), *("".join(rng.choices(pieces, k=rng.randint(0, 6))) for _ in range(2))]
        for i in range(150)
    ]
    content = as_csv(rows, delimiter=",;\t"[seed % 3], quoting=seed // 4)
    found = analyze(content, "-c", "text", "--json").objects
    assert [list(row.values())[:3] for row in found] == rows[1:]


def test_plain_lines_keep_their_commas_and_quotes(analyze):
    rows = analyze('Good, "very" good\r\n\r\n"Awful\n', name="in.txt").rows
    assert [row[0] for row in rows] == ["text", 'Good, "very" good', '"Awful']


@pytest.mark.parametrize("column", [(), ("-c", "comment")])
def test_one_column_of_prose_is_not_split_at_its_commas(analyze, column):
    texts = ["comment", "Good, but slow", "Bad, and cold", "Fine, thanks"]
    assert [row[0] for row in analyze("\n".join(texts), *column).rows] == texts


def test_a_quote_in_unquoted_tsv_swallows_no_rows(analyze):
    rows = analyze('id\ttext\n1\t"Great start\n2\ta 5" screen\n3\t"so" bad\n', name="in.tsv").rows
    assert [row[1] for row in rows[1:]] == ['"Great start', 'a 5" screen', '"so" bad']


def test_short_rows_are_padded_and_no_header_numbers_the_columns(analyze):
    rows = analyze("1,What a lovely day,x\n2,A horrid night\n", "--no-header").rows
    assert [row[:3] for row in rows[::2]] == [["1", "2", "3"], ["2", "A horrid night", ""]]


def test_json_values_keep_their_spelling_and_late_keys_are_kept(analyze):
    first = '{"n":1.10,"id":123456789012345678901234567890,"tags":[{"a":null}],"text":"So good"'
    content = first + '}\n{"text":5,"late":true}\n'
    outcome = analyze(content, "-c", "text", "--json", name="in.jsonl")
    assert outcome.out.startswith(first + ',"late":null,')
    assert [row["label"] for row in outcome.objects] == ["positive", "neutral"]
    assert analyze(content, "-c", "text", name="in.jsonl").rows[1][3] == "So good"


def test_excel_cells_keep_their_types(cli):
    rows = [
        ["n", "day", "mixed", "text"],
        [3, dt.date(2024, 3, 1), "#N/A", "It was all lovely"],
        [2.5, dt.date(2024, 3, 2), 7, "It was all awful"],
    ]
    found = cli("analyze", save_workbook(Data=rows)).rows
    assert [row[:3] for row in found[1:]] == [
        ["3", "2024-03-01", "#N/A"],
        ["2.5", "2024-03-02", "7"],
    ]


def test_two_sheets_of_data_need_a_choice(cli):
    book = save_workbook(May=ROWS, June=ROWS[:3])
    assert "--sheet, from 'May', 'June'" in cli("analyze", book, "-c", "comment").error
    assert len(cli("analyze", book, "--sheet", "june").rows) == 3
    assert "no sheet 'July'" in cli("analyze", book, "--sheet", "July").error


def test_a_sheet_with_a_far_cell_is_refused(cli):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "text"
    book.save("far.xlsx")
    assert "limit" in cli("analyze", "far.xlsx").error


@pytest.mark.parametrize(
    ("name", "content", "args", "message"),
    [
        ("in.csv", b"", (), "in.csv: the file is empty"),
        ("in.xlsx", b"", (), "in.xlsx: the file is empty"),
        ("in.csv", "\n,,\n", (), "in.csv: the file is empty"),
        ("in.csv", "id,text\n", (), "no rows"),
        (
            "in.csv",
            "id,text\n1,ok\n2,café\n".encode("cp1252"),
            (),
            "line 3: not utf-8 text; name its --encoding",
        ),
        ("in.txt", "good\n".encode("utf-16"), (), "--encoding"),
        ("in.jsonl", '{"a":"b"}\n'.encode("utf-16-le"), (), "--encoding"),
        ("in.csv", CLEAN, ("--encoding", "hex"), "not a text encoding"),
        ("in.csv", CLEAN, ("-c", "notes"), "no column 'notes'; there are 'id', 'ward', 'comment'"),
        ("in.csv", "a,A,b\nx,y,z\n", ("-c", " a"), "2 columns are named"),
        (
            "in.csv",
            "id,liked,disliked\n1,The kind staff,The long wait\n",
            (),
            "from 'liked', 'disliked'",
        ),
        ("in.csv", "ward,comment\nNorth,\nSouth,\n", (), "--column"),
        ("in.csv", "Survey\n\ncomment\nGood\nBad\n", (), "may be a title"),
        (
            "in.csv",
            'id,text\n1,ok\n2,"open\n3,ok\n',
            ("-c", "text"),
            "line 3: a quoted cell is not closed",
        ),
        (
            "in.csv",
            "id,text\n1,ok\n2,good, very\n",
            ("-c", "text"),
            "line 3: 3 cells under 2 headings",
        ),
        ("in.csv", CLEAN, ("--sheet", "x"), "--sheet does not apply"),
        ("in.csv", CLEAN, ("--delimiter", "ab"), "one ASCII character"),
        ("in.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], (), "gzip"),
        ("in.jsonl", '{"a":"b"}\n{"a":\n', (), "line 2: expected one JSON object a line"),
        ("in.jsonl", '{"a":1}\n', ("-c", "a"), "holds int64, not text"),
        ("in.xlsx", CLEAN, (), "cannot be read as a workbook"),
        ("in.parquet", CLEAN, (), "cannot be read as Parquet"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and value.isprintable() else "",
)
def test_bad_input_names_its_cause_and_writes_nothing(analyze, name, content, args, message):
    assert message in analyze(content, *args, "-o", "out.csv", name=name).error
    assert [path.name for path in Path().iterdir()] == [name]


def test_a_row_past_the_limit_is_refused(analyze, monkeypatch):
    monkeypatch.setattr(lines, "BATCH_BYTES", 10)
    monkeypatch.setattr(lines, "MAX_ROW", 50)
    assert "line 2: longer than the limit" in analyze("ok\n" + "x" * 99, name="in.txt").error
