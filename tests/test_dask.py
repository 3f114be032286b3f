"""Dask, on a real cluster of worker processes."""

import os
import pickle
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import affspace
from affspace import SRHT, Analyzer
from affspace._threads import OPENMP

distributed = pytest.importorskip("distributed")

import dask  # noqa: E402
import dask.array as da  # noqa: E402
import dask.dataframe as dd  # noqa: E402
import pandas as pd  # noqa: E402

from affspace.dask import analyze, assign_medoids, project  # noqa: E402

X = np.random.default_rng(0).standard_normal((400, 50), np.float32)
TEXTS = [None] * 10 + ["Lovely food", "A rude waiter", "It is Tuesday", "A zorpy meal", None] * 14
FRAME = pd.DataFrame(
    {"text": pd.array(TEXTS, "string[pyarrow]"), "n": range(80)}, np.arange(80) // 2
)


@pytest.fixture(scope="module")
def client():
    settings = {
        # Otherwise a cluster gives up on a killed worker that is slow to start again.
        "distributed.deploy.lost-worker-timeout": "10m",
        "distributed.nanny.pre-spawn-environ.OMP_NUM_THREADS": 8,
    }
    with (
        dask.config.set(settings),
        mock.patch.dict(os.environ),  # a cluster changes it
        distributed.Client(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            set_as_default=False,
        ) as client,
    ):
        yield client


def check_frame(found, analyzer):
    pd.testing.assert_frame_equal(found[["text", "n"]], FRAME)
    for name, cells in analyzer.table(TEXTS).items():
        if isinstance(cells, list):
            assert [None if cell is pd.NA else cell for cell in found[name]] == cells
        else:
            assert_array_equal(found[name], cells)


@pytest.mark.parametrize("kill", [False, True])
def test_results_equal_one_process_also_when_a_worker_is_killed(client, tmp_path, kill):
    def dying(mark, is_midway):
        def step(part):
            if kill and len(part) and is_midway(part) and not (tmp_path / mark).exists():
                (tmp_path / mark).touch()
                os.kill(os.getpid(), 9)
            return part

        return step

    middle = X[200, 0]
    chunks = da.from_array(X, chunks=(50, -1))
    chunks = chunks.map_blocks(dying("array", lambda x: x[0, 0] == middle), meta=X[:0])
    srht = SRHT(16, random_state=0)
    Y = SRHT(16, random_state=0).fit_transform(X)
    projected = project(chunks, srht)
    found = dask.compute(projected, *assign_medoids(projected, Y[:5]), scheduler=client)
    for ours, expected in zip(found, (Y, *affspace.assign_medoids(Y, Y[:5])), strict=True):
        assert_array_equal(ours, expected, strict=True)

    frame = dd.from_pandas(FRAME, npartitions=8)
    frame = frame.map_partitions(dying("frame", lambda f: 40 in f.n.values), meta=FRAME[:0])
    analyzer = Analyzer(categories="restaurant", lexicon={"zorpy": -0.8})
    check_frame(analyze(frame, "text", analyzer).compute(scheduler=client), analyzer)
    assert len(list(tmp_path.iterdir())) == 2 * kill


@pytest.mark.skipif(not OPENMP, reason="needs OpenMP")
def test_workers_start_no_teams_of_threads(client):
    def count():
        import psutil

        return psutil.Process().num_threads()

    def most_threads_added_by(*jobs):
        before = client.run(count)
        for job in jobs:
            dask.compute(job, scheduler=client)
        return max(n - before[worker] for worker, n in client.run(count).items())

    client.wait_for_workers(2, timeout=300)
    big = da.ones((16_000, 512), chunks=(8000, -1))
    texts = dd.from_dict({"text": ["What a lovely day"] * 40_000}, npartitions=2)
    scored = analyze(texts, "text", Analyzer(categories="patient"))
    jobs = project(big, SRHT()), assign_medoids(big, np.eye(512)), scored
    # Libraries start a few threads of their own, but a team would be seven more.
    assert most_threads_added_by(*jobs) < 7
    plain = dask.delayed(lambda: SRHT().fit_transform(np.ones((8000, 512))).shape)
    assert most_threads_added_by(plain()) >= 7


def test_a_model_is_not_sent_with_every_task():
    def sizes(analyzer):
        graph = analyze(dd.from_pandas(FRAME, npartitions=8), "text", analyzer).optimize().dask
        return sorted(len(pickle.dumps(task)) for task in graph.values())

    assert sizes(None)[-1] < 20_000
    *others, largest = sizes(Analyzer(lexicon={f"word{i}": 0.5 for i in range(5000)}))
    assert others[-1] < 20_000 < largest


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix, sparse.csr_array])
@pytest.mark.parametrize("chunks", [(130, 20), ((0, 150, 0, 250), (50,))])
def test_any_chunks_give_the_same_result(kind, chunks):
    chunked = da.from_array(X, chunks=chunks).map_blocks(kind, meta=kind(X[:0]))
    srht = SRHT(8, random_state=1).fit(X)
    assert_array_equal(project(chunked, srht), srht.transform(kind(X)))
    labels, _ = assign_medoids(chunked, X[:7], metric="cosine")
    assert_array_equal(labels, affspace.assign_medoids(kind(X), X[:7], metric="cosine")[0])


def test_the_default_analyzer_and_empty_partitions():
    frame = dd.from_pandas(FRAME, npartitions=8)
    check_frame(analyze(frame, "text").compute(), Analyzer())
    late = analyze(frame[frame.n > 70], "text", prefix="is_")
    assert late.compute().dtypes.to_dict() == late.dtypes.to_dict() and "is_label" in late


def test_mistakes_are_caught_before_any_task_runs():
    chunked, frame = da.from_array(X), dd.from_pandas(FRAME)
    with pytest.raises(TypeError, match="Dask array"):
        project(X, SRHT())
    with pytest.raises(ValueError, match="features"):
        project(chunked, SRHT().fit(X[:, :9]))
    with pytest.raises(ValueError, match="metric"):
        assign_medoids(chunked, X[:2], metric="nearest")
    with pytest.raises(ValueError, match="one column 'comment'"):
        analyze(frame, "comment")
    with pytest.raises(ValueError, match="prefix"):
        analyze(frame.assign(label=1), "text")
