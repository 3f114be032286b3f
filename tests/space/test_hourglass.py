import pytest

from affspace import hourglass


def test_there_are_24_levels_and_16_compounds():
    assert len(set(hourglass.EMOTIONS)) == 24
    assert len(set(hourglass.COMPOUNDS.values())) == 16
    assert [round(edge, 2) for edge in hourglass.LEVELS] == [0.2, 0.36, 0.67, 0.89]


@pytest.mark.parametrize("emotion", hourglass.EMOTIONS)
def test_a_level_returns_from_its_numbers(emotion):
    assert list(hourglass.emotions(hourglass.poles(emotion))) == [emotion]
    assert not hourglass.compounds(hourglass.poles(emotion))


@pytest.mark.parametrize("compound", hourglass.COMPOUNDS.values())
def test_a_compound_returns_from_its_numbers(compound):
    assert list(hourglass.compounds(hourglass.poles(compound))) == [compound]


@pytest.mark.parametrize(
    "dimension, plus, minus",
    [
        ("pleasantness", "ecstasy", "grief"),
        ("attention", "vigilance", "amazement"),
        ("sensitivity", "rage", "terror"),
        ("aptitude", "admiration", "loathing"),
    ],
)
def test_each_dimension_has_its_two_ends(dimension, plus, minus):
    for emotion, value in ((plus, 0.78), (minus, -0.78)):
        sentics = hourglass.sentics(hourglass.poles(emotion))._asdict()
        assert sentics == dict.fromkeys(sentics, 0) | {dimension: value}


def test_a_level_starts_at_its_boundary():
    for step, edge in enumerate(hourglass.LEVELS[:3]):
        assert (hourglass.level(edge - 1e-9), hourglass.level(edge)) == (step, step + 1)
    assert hourglass.level(1) == 3
    assert hourglass.level(float("nan")) == 0


def test_polarity_is_senticnets_formula():
    assert hourglass.polarity([0.9, -0.3, -0.6, 0.3]) == pytest.approx(0.3)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="'glee' is not an emotion"):
        hourglass.poles("joy+glee")
    with pytest.raises(ValueError, match="expected 8 pole strengths, got 4"):
        hourglass.emotions([0, 0, 0, 0])
