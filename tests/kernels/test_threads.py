"""Thread counts, forks, Ctrl-C, Python threads and the choice of instruction set."""

import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from threadpoolctl import threadpool_limits

from affspace import SRHT, fwht
from affspace._threads import OPENMP, cpu_quota, thread_count

needs_openmp = pytest.mark.skipif(not OPENMP, reason="built without OpenMP")


def run_python(code, **environment):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    env = os.environ | environment
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)


@needs_openmp
def test_the_count_follows_the_request_and_the_work():
    assert thread_count(3, 100) == thread_count(np.int8(3), 100) == 3
    assert thread_count(3, 2) == 2
    assert thread_count(None, 1) == thread_count(3, 0) == 1
    assert thread_count(10**30, 10**9) <= 4 * os.cpu_count()


@needs_openmp
def test_openmps_limit_is_read_on_every_call():
    with threadpool_limits(1, "openmp"):
        assert thread_count(None, 100) == 1
    code = "from affspace._threads import thread_count; print(thread_count(None, 100))"
    assert run_python(code, OMP_NUM_THREADS="3").stdout == "3\n"


@pytest.mark.skipif(OPENMP, reason="built with OpenMP")
def test_a_serial_build_says_so():
    with pytest.warns(RuntimeWarning, match="without OpenMP"):
        assert thread_count(2, 100) == 1


@pytest.mark.parametrize("bad", [0, -1, 1.0, "2", True])
def test_bad_counts(bad):
    with pytest.raises(ValueError if type(bad) is int else TypeError, match="n_threads"):
        thread_count(bad, 1)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 0),
        ({"cpu.max": "max 100000\n"}, 0),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 0),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
    ],
)
def test_container_quotas(tmp_path, files, expected):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert cpu_quota(str(tmp_path)) == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_does_not_hang():
    code = """
        import os, signal, numpy as np, scipy.sparse
        from affspace import SRHT, fwht
        X = np.random.default_rng(0).random((64, 4096))
        model = SRHT(random_state=0, n_threads=2)
        def work():
            inputs = (X, scipy.sparse.csr_array(X))
            return [fwht(X, n_threads=2).sum(), *(model.fit_transform(x).sum() for x in inputs)]
        expected = work()
        if os.fork() == 0:
            signal.alarm(30)
            os._exit(work() != expected)
        print(os.wait()[1])
    """
    assert run_python(code).stdout == "0\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of an earlier fork")
def test_a_child_that_imports_after_the_fork_is_serial_too():
    """Its parent may have started the same OpenMP library through another package."""
    if Path("/proc/self/stat").read_text().rpartition(")")[2].split()[6] == "0":
        pytest.skip("an emulator or a sandbox hides the process's flags")
    code = """
        import os
        if os.fork() == 0:
            from affspace._threads import thread_count
            os._exit(thread_count(2, 100))
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert run_python(code).stdout == "1\n"


@pytest.fixture
def ctrl_c():
    """Arrange a KeyboardInterrupt after a few milliseconds of this process's own work."""
    if not hasattr(signal, "setitimer"):
        pytest.skip("needs a timer signal")
    before = signal.signal(signal.SIGPROF, signal.default_int_handler)
    yield lambda: signal.setitimer(signal.ITIMER_PROF, 0.005)
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, before)


@pytest.mark.parametrize("shape", [(2**26,), (2**16, 2**10)])
def test_ctrl_c_stops_a_transform_part_way(ctrl_c, shape):
    x = np.zeros(shape, np.float32)
    x.flat[-1] = 1
    with pytest.raises(KeyboardInterrupt):
        ctrl_c()
        fwht(x, out=x, n_threads=1)
    assert x.flat[-2] == 0


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_projection_of_terabytes(ctrl_c, threads):
    X = np.broadcast_to(np.ones(2**20), (2**24, 2**20))
    model = SRHT(1, n_threads=threads).fit(X[:1])
    with pytest.raises(KeyboardInterrupt):
        ctrl_c()
        model.transform(X)


def test_calls_from_several_python_threads():
    inputs = np.random.default_rng(0).random((12, 32, 4096))
    model = SRHT(random_state=0, n_threads=2).fit(inputs[0])

    def work(X):
        thin = sparse.csr_array(X * (X < 0.02))
        return np.hstack([fwht(X, n_threads=2), model.transform(X), model.transform(thin)])

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(work, inputs)), [work(X) for X in inputs])


def test_the_environment_can_force_a_level():
    code = "from affspace import _fwht; print(_fwht.use_level('plain'))"
    assert run_python(code, AFFSPACE_SIMD="plain").stdout == "plain\n"
    assert "AFFSPACE_SIMD must be one of plain" in run_python(code, AFFSPACE_SIMD="mmx").stderr
