"""One spelling for each concept."""

import unicodedata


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
    return " ".join(name.replace("_", " ").split())
