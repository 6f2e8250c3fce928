"""What an error may repeat. A cell, a header or a file's name may be a document's text, in any script."""

import re
from typing import Any

_MAX_CHARACTERS = 100
_CELL_WORDS, _NAME_WORDS = 3, 5
# From Thai on, most scripts write no spaces. Two of their characters count as a word.
_DENSE = re.compile("[\u0e00-\U0010ffff]")
_WORD = re.compile(r"[^\W\d_][^\s,;:!?|]*")
_SENTENCE = re.compile(r"\s\S+\s+\S*[.!?؟।](\.\w+)?\s*$|[。！\n]")


def _is_short(value: str, max_words: int, plain_weight: float) -> bool:
    if len(value) > _MAX_CHARACTERS or _SENTENCE.search(value):
        return False
    rest, dense = _DENSE.subn("", value)
    # Long words are counted by their letters, since hyphens or underscores may stand for spaces.
    words = sum(
        max(1 if word[0].isupper() else plain_weight, len(re.findall(r"[^\W\d_]{3,}", word)) / 2)
        for word in _WORD.findall(rest)
    )
    return words + dense // 2 * plain_weight <= max_words


def is_quotable(cell: str) -> bool:
    """Whether the cell is as short as an ID or a code: two words, or three with capitals."""
    return _is_short(cell, _CELL_WORDS, 1.5)


def quoted(cell: str) -> str:
    """The cell in quotes, or else its length, to follow words such as "The value"."""
    return repr(cell) if is_quotable(cell) else f"of {len(cell):,} characters"


def is_name(name: str) -> bool:
    """Whether it is as short as the name of a column or a file."""
    return _is_short(name, _NAME_WORDS, 1)


def redacted(names: Any) -> Any:
    """A name, or a list or dictionary of names, with its length in place of each that may be text."""
    match names:
        case str() if not is_name(names):
            return f"(a name of {len(names):,} characters)"
        case list():
            return [redacted(name) for name in names]
        case dict():
            return {key: redacted(name) for key, name in names.items()}
    return names


def redacted_path(path: str) -> str:
    """Mail programs name a saved message after its subject."""
    return "".join(map(redacted, re.split(r"([\\/])", path)))
