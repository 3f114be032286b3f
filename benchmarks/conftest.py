"""The benchmark harness: `race` times rivals side by side, and `record` keeps the figures."""

import json
import time
from pathlib import Path

import pytest

RESULTS = Path(__file__).parent / "results"
TABLES = pytest.StashKey[dict]()
SHORTEST_SAMPLE = 1e-3  # seconds; a quicker call is repeated until the clock can resolve it
SLOW_CALL = 2.0  # seconds; a slower call is not repeated


def _sample(function, calls):
    start = time.perf_counter()
    for _ in range(calls):
        function()
    return (time.perf_counter() - start) / calls


def _race(rivals, *, seconds=0.2, rounds=3, pause=0.0):
    """Return the best time of one call, in seconds, for each function in the dict `rivals`.

    The rivals take turns, so that a slow spell of the machine falls on all of them. Each gets
    about `seconds` in all, over `rounds` turns; one whose single call takes longer than that and
    `SLOW_CALL` runs once. A `pause` before each turn lets the last rival's threads stop spinning.
    """
    best = dict.fromkeys(rivals, float("inf"))
    for turn in range(rounds):
        for name, function in rivals.items():
            if turn and best[name] > max(seconds, SLOW_CALL):
                continue
            time.sleep(pause)
            deadline = time.perf_counter() + seconds / rounds
            best[name] = min(best[name], _sample(function, 1))
            while time.perf_counter() < deadline:
                calls = 1 + int(SHORTEST_SAMPLE / max(best[name], 1e-7))
                best[name] = min(best[name], _sample(function, calls))
    return best


@pytest.fixture(scope="session")
def race():
    """`race({"ours": f, "peer": g})` gives `{"ours": seconds, "peer": seconds}`."""
    return _race


@pytest.fixture(scope="session")
def record(pytestconfig):
    """`record(table, row)` or `record(table, **row)` adds a row of figures to a named table.

    A table is printed when the run ends, and replaces `results/<table>.json`. Times are in
    seconds.
    """
    tables = pytestconfig.stash.setdefault(TABLES, {})

    def add(table, row=(), /, **figures):
        tables.setdefault(table, []).append({**dict(row), **figures})
        RESULTS.mkdir(exist_ok=True)
        text = json.dumps(tables[table], indent=1, default=lambda number: number.item())
        (RESULTS / f"{table}.json").write_text(text, encoding="utf-8")

    return add


def _cell(value):
    return f"{value:.4g}" if hasattr(value, "is_integer") and value % 1 else str(value)


def pytest_terminal_summary(terminalreporter, config):
    for table, rows in config.stash.get(TABLES, {}).items():
        terminalreporter.section(table)
        columns = list(dict.fromkeys(column for row in rows for column in row))
        lines = [columns] + [[_cell(row.get(column, "")) for column in columns] for row in rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            terminalreporter.line("  ".join(map(str.rjust, line, widths)))
