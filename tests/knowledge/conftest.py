import pytest


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def assertions():
    """An AffectNet's assertions, as {(head, relation, tail): weight}."""

    def assertions(net):
        e = net.edges
        return {
            (e.concepts[head], e.relations[relation], e.concepts[tail]): float(weight)
            for head, relation, tail, weight in zip(
                e.head, e.relation, e.tail, e.weight, strict=True
            )
        }

    return assertions
