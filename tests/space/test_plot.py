import io
import sys

import pytest

from affspace import AffectiveSpace, AffectNet, hourglass, plot_space

pytest.importorskip("matplotlib")


def texts(axes):
    return {text.get_text() for text in axes.texts}


def test_the_picture_names_the_medoids_and_the_levels(small):
    concepts, glass = plot_space(small, ["abad20"]).axes
    assert texts(concepts) == {"abad20", *small.medoids.values()}
    assert texts(glass) >= {*hourglass.EMOTIONS, *small.medoids.values()}
    assert sum(len(points.get_offsets()) for points in concepts.collections[:2]) == len(small)


@pytest.mark.parametrize("rating", [0, "joy"])
def test_a_tiny_space_is_drawn_and_names_stay_text(rating):
    name = r"$\oops{$"
    space = AffectiveSpace.build(AffectNet.from_triples([(name, "IsA", "b")]), seeds={name: rating})
    figure = plot_space(space, [name])
    figure.savefig(io.BytesIO(), format="svg")
    assert name in texts(figure.axes[0])


def test_without_matplotlib_the_extra_is_named(small, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(ImportError, match="'plot' extra"):
        plot_space(small)
