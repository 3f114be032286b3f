import json

import pytest

from affspace.cli import main


@pytest.fixture
def run(reviews, tmp_path, monkeypatch, capsys):
    """Run the command in a folder with reviews.csv, and return its status, output and notes."""
    monkeypatch.chdir(tmp_path)
    rows = [f"{text};{name}" for text, name in zip(*reviews, strict=True)]
    rows += ["A lovely soup; GOOD. ", "A soup without a class;"]
    (tmp_path / "reviews.csv").write_text("\n".join(["Comment;Label", *rows]))
    return lambda *args: (main(["explain", *args]), *capsys.readouterr())


def test_it_reports_accuracy_and_explains(run):
    status, out, notes = run("reviews.csv", "--folds", "2", "-t", "A dreadful\x1b hotel")
    assert status == 0
    assert out.startswith("accuracy 100.0% by 2-fold cross-validation on 41 texts in 2 classes")
    assert "'bad' (" in out
    assert "'dreadful'" in out
    assert "\x1b" not in out
    assert "left out 1 row" in notes


def test_a_saved_model_explains_a_file_and_draws(run, tmp_path):
    pytest.importorskip("matplotlib")
    assert run("reviews.csv", "--folds", "0", "--save", "m")[:2] == (0, "")
    (tmp_path / "new.txt").write_text("A splendid view\nA filthy bed\n")
    _, out, _ = run("new.txt", "--model", "m", "--json")
    assert [json.loads(line)["prediction"] for line in out.splitlines()] == ["good", "bad"]
    assert run("--model", "m", "-t", "A filthy bed", "--plot", "why.png")[0] == 0
    assert (tmp_path / "why.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("", "give a labelled FILE"),
        ("reviews.csv --label stars", "no column 'stars'"),
        ("reviews.csv --label Comment", "must be different columns"),
        ("reviews.csv -c Label --label Comment", "needs two classes of two rows or more"),
        ("reviews.csv --save reviews.csv", "will not be overwritten"),
        ("reviews.csv --folds 1", "--folds must be"),
        ("reviews.csv --plot why.png", "exactly one --text"),
        ("reviews.csv --model m --folds 3", "--folds is for training"),
        ("-t text --model reviews.csv", "not a saved classifier"),
    ],
)
def test_mistakes_get_one_line(run, args, message):
    status, out, notes = run(*args.split())
    assert (status, out) == (1, "")
    assert message in notes.splitlines()[-1]
