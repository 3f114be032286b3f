"""The command as a process: pipes, signals, a full disk and a terminal."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")
MANY = b"What a lovely day that was\n" * 300_000


def names():
    return sorted(path.name for path in Path().iterdir())


def test_standard_input(spawn):
    process = spawn("analyze", "-c", "text", env={"PYTHONIOENCODING": "ascii"})
    out, err = process.communicate("id;text\n007;A lovely café\n".encode())
    assert out.decode().splitlines()[1].startswith("007,A lovely café,0.") and not err


@posix
def test_a_closed_pipe_ends_it_quietly(spawn):
    Path("in.txt").write_bytes(MANY)
    process = spawn("analyze", "in.txt")
    assert process.stdout.readline().startswith(b"text,polarity")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_leaves_the_old_file(spawn, name):
    Path("out.csv").write_text("old")
    number = getattr(signal, name)
    process = spawn(
        *("analyze", "--format", "lines", "-o", "out.csv"),
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    process.stdin.write(MANY)  # returns once most of it has been read
    assert len(names()) == 2
    process.send_signal(number)
    assert process.communicate() == (b"", b"") and process.returncode == 128 + number
    assert names() == ["out.csv"] and Path("out.csv").read_text() == "old"


@posix
@pytest.mark.parametrize("out", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_failed_write_leaves_the_old_file(spawn, out):
    import resource

    Path(out).write_text("old")
    process = spawn(
        *("analyze", "--format", "lines", "-o", out),
        env={"PYTHONDONTWRITEBYTECODE": "1"},  # the limit would cut Python's own caches short
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    _, err = process.communicate(b"".join(b"good %d\n" % i for i in range(5000)))
    assert err.decode() == f"affspace: error: {out}: File too large\n"
    assert names() == [out] and Path(out).read_text() == "old"


@pytest.fixture
def on_terminal(spawn):
    def run(*args, **env):
        import termios

        screen, device = os.openpty()
        termios.tcsetwinsize(device, (24, 80))
        spawn(*args, env=env, stdout=device, stderr=device)
        os.close(device)
        shown = b""
        with suppress(OSError), open(screen, "rb", buffering=0) as file:
            while data := file.read(4096):
                shown += data
        return shown.decode()

    return run


@posix
def test_a_terminal_gets_colour_unless_refused_and_never_a_users_escapes(on_terminal):
    Path("in.txt").write_text("So good \x1b[2J\n")
    assert "\x1b[34m" in on_terminal("analyze", "in.txt")
    plain = on_terminal("analyze", "in.txt", "--sentics", NO_COLOR="1")
    assert "positive" in plain and "pleasantness" in plain and "\x1b" not in plain


@posix
def test_a_terminal_gets_a_progress_bar(on_terminal):
    Path("in.txt").write_bytes(MANY)
    assert "%|" in on_terminal("analyze", "in.txt", "-o", "out.csv", TQDM_MININTERVAL="0")


def test_one_text_loads_no_heavy_library(spawn):
    _, err = spawn("analyze", "--text", "good", env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
    loaded = {line.split("|")[-1].strip() for line in err.decode().splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"pyarrow", "sklearn", "scipy", "pandas", "jinja2", "matplotlib"}
