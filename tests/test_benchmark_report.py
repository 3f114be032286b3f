"""The command that writes benchmark results into the docs."""

import json

import pytest

pytest.importorskip("matplotlib")

from tools.benchmark_report import update  # noqa: E402

PAGE = """Method.
<!-- table race -->
stale
<!-- end -->
<!-- plot race: rows by kind -->
<!-- end -->
<!-- table not_run -->
kept
<!-- end -->
"""
ROWS = [
    {"kind": "a|b", "rows": 1000, "ours (s)": 2.5e-6, "peer (s)": 0.25, "speed-up": 1e5},
    {"kind": "a|b", "rows": 2000, "ours (s)": 4.0, "peer (s)": None, "speed-up": 0.5},
]


def test_results_fill_their_places_and_leave_the_rest(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(PAGE)
    for name in ("race", "unplaced"):
        (tmp_path / f"{name}.json").write_text(json.dumps(ROWS))
    assert update(tmp_path, tmp_path) == ["unplaced"]
    text = page.read_text(encoding="utf-8")
    assert "| kind | rows | ours | peer | speed-up |" in text
    assert r"| a\|b | 1,000 | 2.50 µs | 250 ms | 100,000× |" in text
    assert "| 4.00 s |  | **0.500× (peer wins)** |" in text
    assert "stale" not in text
    assert text.startswith("Method.\n") and text.endswith("-->\nkept\n<!-- end -->\n")
    assert "(images/race.png)" in text
    assert (tmp_path / "images" / "race.png").stat().st_size < 50_000
    update(tmp_path, tmp_path)
    assert page.read_text(encoding="utf-8") == text
