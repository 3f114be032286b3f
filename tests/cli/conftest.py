"""Run the command in this process, or in one of its own."""

import csv
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import affspace
from affspace.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.reader(io.StringIO(self.out, newline="")))

    @property
    def objects(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def error(self):
        """The one line that a failure ends with."""
        assert self.status == 1 and "Traceback" not in self.err
        last = self.err.splitlines()[-1]
        assert last.startswith("affspace: error: ")
        return last


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsysbinary):
    def run(*args):
        status = main([str(arg) for arg in args])
        out, err = capsysbinary.readouterr()
        return Outcome(status, out.decode(), err.decode())

    return run


@pytest.fixture
def analyze(cli):
    """Save `content` as the file `name`, and analyse it."""

    def run(content, *args, name="in.csv"):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("analyze", name, *args)

    return run


@pytest.fixture(scope="session")
def as_csv():
    def spell(rows, **dialect):
        csv.writer(text := io.StringIO(), **dialect).writerows(rows)
        return text.getvalue()

    return spell


@pytest.fixture
def spawn():
    """Start the command as a process, with pipes unless told otherwise."""
    started = []

    def start(*args, env=(), **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        own = {
            "PYTHONPATH": str(Path(affspace.__file__).parents[1]),
            "NO_COLOR": "",
            "TERM": "xterm",
        }
        command = [sys.executable, "-m", "affspace", *args]
        started.append(
            subprocess.Popen(command, env=os.environ | own | dict(env), **pipes | options)
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
