"""One spelling for each concept."""

import unicodedata

_BATCH = 256


def normalize(name: str) -> str:
    """Return the spelling under which a concept is stored.

    It is composed (NFC) and in lower case, with plain apostrophes and one space between
    words. Underscores count as spaces; hyphens stay.

    Examples
    --------
    >>> normalize(" Birthday_Party ")
    'birthday party'
    """
    name = name.lower()
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).replace("\u2019", "'").replace("\u2018", "'")
    name = name.replace("_", " ")
    # Of all white space, only the space itself is printable.
    return name.strip() if name.isprintable() and "  " not in name else " ".join(name.split())


def normalize_all(names: list[str]) -> list[str]:
    """`normalize` each name, several times faster than one by one."""
    result: list[str] = []
    for start in range(0, len(names), _BATCH):
        batch = names[start : start + _BATCH]
        parts = normalize("|".join(batch)).split("|")
        result += map(str.strip, parts) if len(parts) == len(batch) else map(normalize, batch)
    return result
