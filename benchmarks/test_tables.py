"""The commands as whole processes, start-up included, and Dask beside one process."""

import csv
import itertools
import random
import subprocess
import sys

import numpy as np
import pytest

import affspace

pytest.importorskip("resource")

ROWS = 2_000_000
AFFSPACE = [sys.executable, "-m", "affspace"]
EVERYTHING = ["--sentics", "--aspects", "--categories", "product"]
# A child's peak memory starts from its parent's, so a small process stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak * (1 if sys.platform == "darwin" else 1024) // 10**6)
"""
# Each copies `source` to `target` in the usual way, and analyses nothing.
COPIES = {
    "csv": """
import csv
with open(source, encoding="utf-8", newline="") as i:
    with open(target, "w", encoding="utf-8", newline="") as o:
        csv.writer(o).writerows(csv.reader(i))
""",
    "jsonl": """
import json
with open(source, encoding="utf-8") as i, open(target, "w") as o:
    o.writelines(json.dumps(json.loads(line)) + "\\n" for line in i)
""",
    "parquet": "import pandas; pandas.read_parquet(source).to_parquet(target)",
    "xlsx": "import pandas; pandas.read_excel(source).to_excel(target)",
}


def process(*command):
    return lambda: subprocess.run(command, check=True, capture_output=True)


def copy(source):
    paths = f"source, target = {str(source)!r}, {str(source.with_stem('copy'))!r}\n"
    return process(sys.executable, "-c", paths + COPIES[source.suffix[1:]])


def peak_megabytes(arguments, blocks):
    """Feed `blocks` to the command's standard input."""
    command = [sys.executable, "-c", PEAK, *AFFSPACE, "analyze", "-c", "comment", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdin.writelines(blocks)
        return int(child.communicate()[0])


@pytest.fixture(scope="module")
def texts(read_eval):
    return [row["text"] for name in ("yelp", "amazon", "imdb") for row in read_eval(f"uci_{name}")]


@pytest.fixture
def survey(texts, tmp_path):
    def write(n_rows):
        comments = enumerate(random.Random(0).choices(texts, k=n_rows))
        with open(path := tmp_path / "survey.csv", "w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "ward", "comment"])
            writer.writerows((f"{i:07}", f"Ward {i % 12}", text) for i, text in comments)
        return path

    yield write
    for path in tmp_path.iterdir():
        path.unlink()


def test_two_million_rows(survey, race, record):
    source = survey(ROWS)
    out, report = source.with_stem("out"), source.with_suffix(".html")
    jobs = {
        "default columns": ["-o", out],
        "everything on": [*EVERYTHING, "-o", out],
        "report": ["--categories", "product", "--group", "ward", "-o", report],
    }
    rivals = {name: process(*AFFSPACE, "analyze", source, *job) for name, job in jobs.items()}
    times = race({"csv": copy(source), **rivals}, seconds=3, rounds=2)
    ratios = {name: times[name] / times["csv"] for name in jobs}
    for name in jobs:
        row = {"affspace (s)": times[name], "csv copy (s)": times["csv"], "ratio": ratios[name]}
        record("tables_csv", {"job": name, **row})
    assert ratios["default columns"] <= 1 and ratios["everything on"] <= 5
    assert report.stat().st_size < 200_000


@pytest.mark.parametrize("job", ["default columns", "everything on", "report"])
def test_memory_does_not_grow(survey, record, job):
    source = survey(ROWS // 10)
    header, body = source.read_bytes().split(b"\n", 1)
    arguments = {
        "default columns": [],
        "everything on": EVERYTHING,
        "report": ["--categories", "product", "--group", "ward", "-o", source.with_suffix(".html")],
    }[job]
    usual, tenfold = (
        peak_megabytes(arguments, [header + b"\n", *itertools.repeat(body, n)]) for n in (10, 100)
    )
    record("tables_memory", {"job": job, "2M rows (MB)": usual, "20M rows (MB)": tenfold})
    assert usual < 600 and tenfold < 1.2 * usual


@pytest.mark.parametrize(
    ("kind", "n_rows"), [("jsonl", 500_000), ("parquet", ROWS), ("xlsx", 50_000)]
)
def test_other_formats(survey, race, record, kind, n_rows):
    pd = pytest.importorskip("pandas")
    table = survey(n_rows)
    frame, source = pd.read_csv(table, dtype=str), table.with_suffix(f".{kind}")
    if kind == "jsonl":
        frame.to_json(source, orient="records", lines=True)
    else:
        (frame.to_excel if kind == "xlsx" else frame.to_parquet)(source, index=False)
    ours = process(*AFFSPACE, "analyze", source, "-o", source.with_stem("out"))
    times = race({"affspace (s)": ours, "copy alone (s)": copy(source)}, rounds=2)
    record("tables_formats", {"format": kind, "rows": n_rows, **times})


def test_cold_start(survey, data_dir, race, record):
    table = survey(100)
    knowledge = data_dir / "knowledge" / "conceptnet4_en.tsv.gz"
    commands = {
        "--help": ["--help"],
        "analyze --text": ["analyze", "--text", "The staff were kind but the wait was long"],
        "analyze, 100 rows": ["analyze", table, "-o", table.with_stem("out")],
        "report, 100 rows": ["analyze", table, "-o", table.with_suffix(".html")],
        "concept": ["concept", "birthday party"],
        "plot": ["plot", "-o", table.with_suffix(".png")],
        "build, ConceptNet 4": ["build", knowledge, "-o", table.with_suffix(".space")],
    }
    rivals = {name: process(*AFFSPACE, *command) for name, command in commands.items()}
    times = race({"numpy": process(sys.executable, "-c", "import numpy"), **rivals}, seconds=0.6)
    for name in commands:
        row = {"affspace (s)": times[name], "times import numpy": times[name] / times["numpy"]}
        record("commands", {"command": name, **row})
    assert times["analyze --text"] < 3 * times["numpy"]


@pytest.mark.filterwarnings("ignore:Sending large graph")
def test_dask_beside_one_process(texts, race, record):
    distributed = pytest.importorskip("distributed")
    import dask.array as da
    import dask.dataframe as dd
    import pandas as pd

    from affspace.dask import analyze, assign_medoids, project

    X = np.random.default_rng(0).standard_normal((200_000, 256), np.float32)
    frame = pd.DataFrame({"text": random.Random(0).choices(texts, k=1_000_000)})
    srht, analyzer = affspace.SRHT(64, n_threads=1).fit(X[:1]), affspace.Analyzer(n_threads=1)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(n_workers=2, threads_per_worker=1, **options) as client:
        chunks = da.random.default_rng(0).standard_normal(
            X.shape, dtype=X.dtype, chunks=(50_000, -1)
        )
        parts = dd.from_pandas(frame, npartitions=8)
        chunks, parts = chunks.persist(), parts.persist()
        client.run(lambda: affspace.SRHT)  # importing scikit-learn is no part of a job
        distributed.wait([chunks, parts])
        turn = itertools.count()  # each job differs, or Dask would hand back the last result
        jobs = {
            "project": (
                lambda: project(chunks, affspace.SRHT(64, random_state=next(turn))),
                lambda: srht.transform(X),
            ),
            "assign_medoids": (
                lambda: assign_medoids(chunks, X[next(turn) :][:200])[0],
                lambda: affspace.assign_medoids(X, X[:200], n_threads=1),
            ),
            "analyze": (
                lambda: analyze(parts, "text", prefix=str(next(turn))),
                lambda: frame.assign(**analyzer.table(frame["text"])),
            ),
        }
        for name, (lazy, alone) in jobs.items():
            rivals = {
                "two workers (s)": lambda lazy=lazy: distributed.wait(client.persist(lazy())),
                "one thread (s)": alone,
            }
            record("dask", {"function": name, **race(rivals)})
