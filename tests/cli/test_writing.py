"""What each format keeps, and what stays text."""

import csv
import datetime as dt
import json
import random
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from affspace import Analyzer
from affspace._rows import Style, format_scores, join_rows
from affspace.cli.tables import lines, write_excel

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", "-1+2", "- so rude"]
NUMBERS = ["-5", "+3.5", "-1,5", "-1e-3", "-12%", "007", "-"]
TEXTS = ["Great food but the waiter was rude", None, "The room was cold"]


def read_csv(path, **dialect):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file, **dialect))


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def read_cells(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def outputs(*kinds):
    return [arg for kind in kinds for arg in ("-o", f"out.{kind}")]


def test_formulas_stay_text_and_numbers_are_left_alone(analyze, as_csv):
    cells = ["=heading", *FORMULAS, *NUMBERS, "{=A1}", "<r><t>x</t></r>"]
    content = as_csv([cell, "text"] for cell in cells)
    assert not analyze(
        content, "-c", "text", *outputs("csv", "tsv", "xlsx", "jsonl", "parquet")
    ).status
    safe = ["'" + cell if cell in ("=heading", *FORMULAS) else cell for cell in cells]
    assert [row[0] for row in read_csv("out.csv")] == safe
    assert [row[0] for row in read_csv("out.tsv", delimiter="\t")] == safe
    assert [row["=heading"] for row in read_jsonl("out.jsonl")] == cells[1:]
    assert pq.read_table("out.parquet")["=heading"].to_pylist() == cells[1:]
    for cell, (found, *_) in zip(cells, read_cells("out.xlsx"), strict=True):
        expected = (-5, "n") if cell == "-5" else (cell.replace("\r", "_x000D_"), "s")
        assert (found.value, found.data_type) == expected


def test_a_semicolon_cannot_start_a_formula_in_another_locale(analyze):
    assert (
        analyze("id,text\n1,good;=1+1\n", "-c", "text").out.splitlines()[1].startswith('1,"good;')
    )


def test_json_and_parquet_keep_every_character(cli):
    texts = ["".join(map(chr, range(0x2100))), "\U0010ffff😀", " x ", ""]
    pq.write_table(pa.table({"text": texts}), "in.parquet")
    assert not cli("analyze", "in.parquet", *outputs("jsonl", "parquet")).status
    assert [row["text"] for row in read_jsonl("out.jsonl")] == texts
    assert pq.read_table("out.parquet")["text"].to_pylist() == texts


def test_typed_columns_reach_every_format(cli):
    columns = {
        "big": (pa.array([2**63 - 1, None]), "9223372036854775807", 2**63 - 1),
        "real": (pa.array([-0.1, np.nan]), "-0.1", -0.1),
        "money": (pa.array([Decimal("1.50"), None]), "1.50", 1.5),
        "flag": (pa.array([True, None]), "true", True),
        "day": (pa.array([dt.date(2024, 3, 1), None]), "2024-03-01", "2024-03-01"),
        "at": (pa.array([1, None], pa.timestamp("ns")), *["1970-01-01 00:00:00.000000001"] * 2),
        "took": (pa.array([90, None], pa.duration("s")), "PT90S", "PT90S"),
        "tags": (pa.array([[{"a": 1}], None]), '[{"a":1}]', [{"a": 1}]),
        "raw": (pa.array([b"\xff", None]), "/w==", "/w=="),
        "key": (pa.array([bytes(16), None], pa.uuid()), *[str(uuid.UUID(int=0))] * 2),
        "none": (pa.nulls(2), "", None),
        "text": (pa.array(["So good", None]).dictionary_encode(), "So good", "So good"),
    }
    arrays, as_text, as_json = map(list, zip(*columns.values(), strict=True))
    pq.write_table(pa.table(arrays, names=list(columns)), "in.parquet")
    kinds = outputs("csv", "jsonl", "parquet", "xlsx")
    assert cli("analyze", "in.parquet", "-c", "text", *kinds).status == 0
    assert read_csv("out.csv")[1][:-3] == as_text
    first, second = (list(row.values()) for row in read_jsonl("out.jsonl"))
    assert first[:-3] == as_json and set(second) == {None}
    kept = pq.read_table("out.parquet", columns=list(columns)).drop_columns("real")
    assert kept.equals(pq.read_table("in.parquet").drop_columns("real"))
    found = [cell.value for cell in read_cells("out.xlsx")[1]]
    assert found[:5] == [as_text[0], -0.1, 1.5, True, dt.datetime(2024, 3, 1)]


def test_results_equal_the_librarys(analyze):
    content = "\n".join(json.dumps({"text": text}) for text in TEXTS)
    options = ("--sentics", "--aspects", "--categories", "restaurant")
    assert not analyze(
        content, *options, *outputs("jsonl", "parquet", "csv"), name="in.jsonl"
    ).status
    rows = read_jsonl("out.jsonl")
    assert rows == pq.read_table("out.parquet").to_pylist()
    assert set(rows[1].values()) == {None}
    expected, row = Analyzer(categories="restaurant").analyze(TEXTS[0]), rows[0]
    assert (row["label"], row["emotion"]) == (expected.label, expected.emotion)
    assert row["category"] == expected.categories[0].name
    numbers = {"polarity": expected.polarity, **expected.sentics._asdict()}
    numbers |= {f"{category.name}_polarity": category.polarity for category in expected.categories}
    assert {name: row[name] for name in numbers} == pytest.approx(numbers, abs=1e-4)
    aspects = [(aspect.name, round(aspect.polarity, 4)) for aspect in expected.aspects]
    assert [tuple(aspect.values()) for aspect in row["aspects"]] == aspects
    assert " | ".join(f"{name}: {value}" for name, value in aspects) in read_csv("out.csv")[1]


def test_a_result_never_takes_a_users_column(analyze):
    header, row = analyze("Label,polarity,polarity_2,text\na,b,c,So good\n", "-c", "text").rows
    assert header[4:] == ["polarity_3", "label_2", "emotion"]
    assert row[:3] == ["a", "b", "c"] and row[5] == "positive"


def test_repeated_headings_lose_nothing(analyze):
    (row,) = analyze("a,a,text\n1,2,good\n", "-c", "text", "--json").objects
    assert (row["a"], row["a_2"]) == ("1", "2")


def test_order_does_not_depend_on_threads(analyze, monkeypatch):
    monkeypatch.setattr(lines, "BATCH_BYTES", 200)
    content = "id,text\n" + "".join(f"{i},{('good', 'bad')[i % 2]}\n" for i in range(2000))
    rows = analyze(content, "--threads", 4).rows
    assert rows == analyze(content, "--threads", 1).rows
    assert [row[0] for row in rows[1:]] == [str(i) for i in range(2000)]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl", "parquet", "html"])
def test_a_late_fault_leaves_the_old_file(analyze, monkeypatch, kind):
    monkeypatch.setattr(lines, "BATCH_BYTES", 100)
    (out := Path(f"out.{kind}")).write_text("old")
    assert "line 502" in analyze(b"text\n" + b"good\n" * 500 + b"\xff\n", "-o", out).error
    assert out.read_text() == "old" and len(list(Path().iterdir())) == 2


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl", "parquet", "html"])
def test_a_table_without_rows_is_written(analyze, kind):
    assert "0 rows" in analyze("id,text\n", "-c", "text", "--aspects", *outputs(kind)).err
    assert Path(f"out.{kind}").exists()


def test_what_excel_cannot_hold_is_refused_not_cut(analyze, monkeypatch):
    assert "32,767 characters" in analyze("text\n" + "x" * 32_768, *outputs("xlsx")).error
    monkeypatch.setattr(write_excel, "MAX_ROWS", 2)
    assert "at most 2 rows" in analyze("text\na\nb\nc\n", *outputs("xlsx")).error
    assert not Path("out.xlsx").exists()


def test_the_input_is_never_overwritten(analyze):
    assert "also an input" in analyze("text\ngood\n", "-o", "./in.csv").error
    Path("link.csv").hardlink_to("in.csv")
    assert "also an input" in analyze("text\ngood\n", "-o", "link.csv").error
    assert Path("in.csv").read_text() == "text\ngood\n"


def test_a_bad_output_is_named(analyze):
    assert "must end in .csv" in analyze("text\ngood\n", "-o", "out.doc").error
    assert "out.csv: No such file" in analyze("text\ngood\n", "-o", "nowhere/out.csv").error


def test_the_row_kernel_agrees_with_the_standard_library(as_csv):
    rng = random.Random(0)
    letters = 'a"\\\n\r,\x00\x7f\x85\xa0é\u2028\u2029\u202a’😀'
    texts = ["".join(rng.choices(letters, k=rng.randint(0, 5))) for _ in range(2000)] + [None]
    cells = pa.array(texts).slice(3)
    as_json = join_rows([(b"", cells, Style.JSON)], b"\n", b"null")[1].tobytes().decode()
    assert [json.loads(line) for line in as_json.splitlines()] == texts[3:]
    found = join_rows([(b"x,", cells, Style.CSV)], b"\r\n", b"")[1].tobytes().decode()
    assert found == as_csv(["x", text] for text in texts[3:])


def test_scores_are_spelled_as_python_does():
    scores = np.arange(-10_000, 10_001) / 10_000
    offsets, data = format_scores(scores)
    found = [data[a:b].tobytes().decode() for a, b in zip(offsets, offsets[1:], strict=False)]
    assert found == [str(score) for score in scores.tolist()]
