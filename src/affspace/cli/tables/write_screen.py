"""Show results on a terminal, one text a line."""

from affspace.cli.tables.cells import flat_text
from affspace.cli.tables.results import Chunk
from affspace.cli.tables.writing import Writer
from affspace.cli.terminal import paint, printable


class ScreenWriter(Writer):
    """Prints the results, which follow the input's `n_own` columns, and then the text."""

    def __init__(self, n_own: int) -> None:
        self.n_own = n_own

    def encode(self, chunk: Chunk) -> str:
        results = chunk.rows.select(range(self.n_own, chunk.rows.num_columns))
        columns = [column.to_pylist() for column in results.columns[:3]]
        extras = [cells.to_pylist() for cells in map(flat_text, results.schema, results.columns)]
        names = results.schema.names[3:]
        lines = []
        for text, polarity, label, emotion, *more in zip(
            chunk.texts.to_pylist(), *columns, *extras[3:], strict=True
        ):
            if label is None:
                lines.append("  -")
                continue
            score = paint(f"{polarity:+.2f} {label:8}", label)
            lines.append(f"{score} {emotion or '':12} {printable(text)}")
            if details := [f"{n} = {v}" for n, v in zip(names, more, strict=True) if v]:
                lines.append(" " * 28 + paint(printable(", ".join(details)), "neutral"))
        return "\n".join(lines)

    def write(self, encoded: str) -> None:
        print(encoded)
