"""`analyze --text`, `build`, `concept`, `plot` and the help."""

import shlex
from importlib import import_module
from pathlib import Path

import pytest

import affspace
from affspace.cli import COMMANDS, build_parser

SENTENCE = "I love the phone's touchscreen but its battery life is too short"
EDGES = """\
Causes,birthday party,happy
Causes,birthday party,joy
IsA,birthday party,celebration
Causes,funeral,sad
Causes,funeral,grief
Causes,insult,angry
"""


def test_one_text_is_explained(cli):
    expected = affspace.analyze(SENTENCE)
    shown = cli("analyze", "--text", SENTENCE).out
    assert shown.startswith(f"{expected.label} {expected.polarity:+.2f}")
    assert all(part in shown for part in ("emotions", "battery life", "love", "too short"))
    assert cli("analyze", "--text", SENTENCE, "--json").objects == [expected.to_dict()]


def test_a_lexicon_and_a_neutral_band_change_the_label(cli):
    Path("words.csv").write_text("word,polarity\nzorpy,-0.5\n")
    command = ("analyze", "--text", "A zorpy day", "--lexicon", "words.csv")
    assert cli(*command).out.startswith("negative")
    assert cli(*command, "--neutral-band", 0.99).out.startswith("neutral")


def test_a_built_space_serves_the_other_commands(cli):
    Path("edges.csv").write_text(EDGES)
    assert "wrote own.space" in cli("build", "edges.csv", "-o", "own.space").err
    text = "We had a happy birthday party."
    assert cli("analyze", "--space", "own.space", "--text", text).out.startswith("positive")
    (concept,) = cli("concept", "funeral", "--space", "own.space", "--json").objects
    assert concept["polarity"] < 0 and "birthday party" in concept["similar"]


def test_a_concept_is_shown_suggested_or_inferred(cli):
    shown = cli("concept", "Birthday", "Party", "--similar", 3).out.splitlines()
    assert shown[0] == "birthday party" and shown[1].split()[1].startswith("+0.")
    assert shown[-1].startswith("similar") and shown[-1].count(",") == 2
    assert "did you mean 'birthday party'" in cli("concept", "birthday patry").error
    assert "--infer" in cli("concept", "horrible trombone").error
    assert cli("concept", "horrible trombone", "--infer", "--json").objects[0]["polarity"] < 0


def test_plot_writes_a_picture(cli):
    pytest.importorskip("matplotlib")
    assert cli("plot", "-o", "space.png").status == 0
    assert Path("space.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("analyze gone.csv", "gone.csv: No such file"),
        ("analyze --text x --space gone.space", "gone.space"),
        ("analyze --text x --space edges.csv", "edges.csv"),
        ("analyze --text x --lexicon empty.csv", "empty.csv"),
        ("analyze --text x --categories hotel", "patient"),
        ("analyze --text x -o out.csv", "for a FILE"),
        ("analyze edges.csv --group ward", "-o report.html"),
        ("build gone.csv -o own.space", "gone.csv"),
        ("build empty.csv -o own.space", "empty.csv"),
        ("build broken.csv -o own.space", "broken.csv, line 7"),
        ("build edges.csv -o edges.csv", "also an input"),
        ("concept qzxqzxqzx --infer", "qzxqzxqzx"),
        ("plot -o space.doc", "must end in .png"),
    ],
)
def test_a_users_error_is_one_line(cli, command, message):
    for name, text in {"edges": EDGES, "empty": "", "broken": EDGES + "Causes,alone\n"}.items():
        Path(f"{name}.csv").write_text(text)
    outcome = cli(*command.split())
    assert message in outcome.error and outcome.err.count("\n") == 1
    assert len(list(Path().iterdir())) == 3


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_the_help_parse(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        build_parser().parse_args([name, "--help"])
    examples = import_module(f"affspace.cli.{name}").EXAMPLES
    assert examples.strip() in capsys.readouterr().out
    for line in examples.replace("\\\n", " ").strip().splitlines():
        assert build_parser().parse_args(shlex.split(line.partition("affspace ")[2])).run
