"""Show an analysis, given as `Analysis.to_dict` returns it, as text or as HTML."""

from typing import Any

from affspace.space import hourglass

_FAINT = 0.005  # a contribution that would print as 0.00


def printable(text: str) -> str:
    """Escape what a terminal would act on or could not encode, and put the text on one line."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))


def _verdict(analysis: dict[str, Any]) -> str:
    mixed = f", mixed ({analysis['positive']:+.2f} {analysis['negative']:+.2f})"
    return f"{analysis['label']} {analysis['polarity']:+.2f}{mixed * analysis['mixed']}"


def _summary(analysis: dict[str, Any]) -> dict[str, str]:
    named = hourglass.emotions(analysis["emotions"].values())
    rows = {
        "emotions": [f"{name} {strength:.2f}" for name, strength in named.items()],
        "aspects": [f"{item['term']} {item['polarity']:+.2f}" for item in analysis["aspects"]],
        "categories": [f"{c['name']} {c['polarity']:+.2f}" for c in analysis["categories"]],
    }
    return {name: printable(", ".join(items)) for name, items in rows.items() if items}


def _reason(concept: dict[str, Any]) -> str:
    notes = [concept["name"]] if concept["name"] != concept["text"].lower() else []
    if concept["negated"]:
        notes.append("negated")
    if abs(concept["intensity"] - 1) > _FAINT:
        notes.append(f"x{concept['intensity']:.2g}")
    return printable(concept["text"] + (f" ({', '.join(notes)})" if notes else ""))


def analysis_text(analysis: dict[str, Any]) -> str:
    """The verdict, then the emotions, aspects and categories, then each reason on a line."""
    lines = [_verdict(analysis)]
    lines += [f"{name:<11}{items}" for name, items in _summary(analysis).items()]
    reasons = [c for c in analysis["concepts"] if abs(c["contribution"]) >= _FAINT]
    for position, concept in enumerate(reasons):
        heading = "" if position else "because"
        lines.append(f"{heading:<11}{concept['contribution']:+.2f}  {_reason(concept)}")
    return "\n".join(lines)


def analysis_html(analysis: dict[str, Any]) -> str:
    """The verdict, and the text with each reason marked by its contribution."""
    from html import escape  # slow to import, and only notebooks need it

    text, done, parts = analysis["text"], 0, []
    for concept in analysis["concepts"]:
        share, start = concept["contribution"], max(concept["start"], done)
        if abs(share) >= _FAINT:
            colour = "0,114,178" if share > 0 else "213,94,0"
            parts.append(
                f'{escape(text[done:start])}<span style="background:rgba({colour},.25)" '
                f'title="{escape(_reason(concept))}">{escape(text[start : concept["end"]])}'
                f"<sup>{share:+.2f}</sup></span>"
            )
            done = concept["end"]
    rows = "".join(f"<br><i>{name}</i> {escape(row)}" for name, row in _summary(analysis).items())
    # The classes keep a notebook's MathJax from reading "$5 ... $6" as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{_verdict(analysis)}</b><br>'
        f"{''.join(parts)}{escape(text[done:])}{rows}</div>"
    )
