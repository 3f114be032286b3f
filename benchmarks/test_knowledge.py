"""Reading knowledge files, beside plain readers, and at ten times the size."""

import gzip
import json
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest

from affspace import AffectNet
from affspace.attention.vectors import read_vectors
from affspace.knowledge.ontosenticnet import read_entries

pd = pytest.importorskip("pandas")


def pandas_edges(path, sep):
    """The same job: one code for each spelling of a concept, and equal assertions added up."""
    table = pd.read_csv(path, sep=sep, names=list("rhtw"), keep_default_na=False)
    codes, spellings = pd.factorize(pd.concat([table.h, table.t]))
    merged, names = pd.factorize(spellings.str.lower().str.replace("_", " "), sort=True)
    table["h"], table["t"] = np.split(merged[codes], 2)
    return names, table.groupby(list("hrt")).w.sum()


def plain_dump(path):
    edges = []
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            _, relation, start, end, details = line.split("\t")
            if start.startswith("/c/en/") and end.startswith("/c/en/"):
                weight = json.loads(details)["weight"]
                edges.append((start.split("/")[3], relation, end.split("/")[3], weight))
    return edges


def element_tree(path):
    with zipfile.ZipFile(path) as archive:
        root = ElementTree.parse(archive.open(max(archive.infolist(), key=lambda i: i.file_size)))
    links = ("semantics", "primitiveURI")
    return [[e.attrib for e in entry if e.tag.endswith(links)] for entry in root.getroot()]


def write_dump(path, n_blocks, n_english):
    """Blocks of 100,000 lines like the real dump's. The first `n_english` are a tenth English."""
    rng = np.random.default_rng(0)

    def lines(language, n):
        for a, b, source in rng.zipf(1.1, (n, 3)).tolist():
            start, end = f"/c/{language}/w{a % 10**6}/n", f"/c/{language}/w_{b % 10**6}"
            yield (
                f"/a/[/r/RelatedTo/,{start}/,{end}/]\t/r/RelatedTo\t{start}\t{end}\t"
                '{"dataset": "/d/wiktionary/en", "license": "cc:by-sa/4.0", "sources": '
                f'[{{"contributor": "/s/resource/wiktionary/{source % 99}", '
                '"process": "/s/process/wikiparsec/2"}], "weight": 1.0}\n'
            )

    foreign = [gzip.compress("".join(lines("fr", 10_000)).encode(), 6) for _ in range(10)]
    with open(path, "wb") as file:
        for block in range(n_blocks):
            file.writelines(foreign[block < n_english :])
            if block < n_english:
                file.write(gzip.compress("".join(lines("en", 10_000)).encode(), 6))
    return path


def test_reading_speed(data_dir, tmp_path, race, record):
    folder = data_dir / "knowledge"
    edges, tenfold = folder / "conceptnet4_en.tsv.gz", tmp_path / "tenfold.csv"
    owl, glove = folder / "ontosenticnet.zip", folder / "glove.6B.50d.subset.txt.gz"
    rows = [line.split("\t") for line in gzip.decompress(edges.read_bytes()).decode().splitlines()]
    with open(tenfold, "w", encoding="utf-8") as file:
        for i in range(10):
            file.writelines(f'{r},"{h} {i}","{t} {i}",{w}\n' for r, h, t, w in rows)
    del rows
    dump = write_dump(tmp_path / "dump.gz", 10, 10)

    def entries(path):
        with open(path, "rb") as file:
            return read_entries(file, path)

    def pandas_vectors(path):
        return pd.read_csv(path, sep=" ", header=None, index_col=0, quoting=3, na_filter=False)

    read = AffectNet.read
    for title, path, ours, name, peer in (
        ("ConceptNet 4, 487k edges", edges, read, "pandas", lambda p: pandas_edges(p, "\t")),
        ("ten times that, as CSV", tenfold, read, "pandas", lambda p: pandas_edges(p, ",")),
        ("ConceptNet 5 format, 1M lines", dump, read, "gzip and json", plain_dump),
        ("OntoSenticNet", owl, entries, "ElementTree", element_tree),
        ("GloVe, 56k words", glove, read_vectors, "pandas", pandas_vectors),
    ):
        rivals = {"ours": lambda f=ours, p=path: f(p), "peer": lambda f=peer, p=path: f(p)}
        mine, theirs = race(rivals, rounds=2).values()
        row = {"file": title, "affspace (s)": mine, "peer": name, "peer's time (s)": theirs}
        record("knowledge-reading", row | {"speed-up": theirs / mine})


MEASURE = """
import sys, time, affspace
start = time.perf_counter()
net = affspace.AffectNet.read(sys.argv[1])
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(time.perf_counter() - start, int(peak.split()[1]) // 1024)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_the_dump_is_streamed(tmp_path, record):
    peaks = []
    for n_blocks, n_english in ((10, 10), (100, 10), (100, 100)):
        command = [sys.executable, "-c", MEASURE, write_dump(tmp_path / "d", n_blocks, n_english)]
        seconds, peak = subprocess.run(command, capture_output=True, check=True).stdout.split()
        peaks.append(int(peak))
        row = {"lines": n_blocks * 100_000, "English lines": n_english * 10_000}
        record("knowledge-dump", row | {"time (s)": float(seconds), "peak memory, MB": peaks[-1]})
    assert peaks[1] < 1.1 * peaks[0]
