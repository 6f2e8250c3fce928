"""Splits an mbox into its messages. The standard module needs a file on disk, and splits at any "From "."""

import re
from collections.abc import Iterator

from labelplan.loadfiles.limits import BATCH_BYTES
from labelplan.loadfiles.sources import Source

# Not every program escapes a body's "From ", so a separator needs a header after it, and a time or no words.
_SEPARATOR = re.compile(rb"\nFrom (?:[^\n]{0,300}\d:\d\d[^\n]{0,60}|\S{0,300}[ \r]{0,9})\n(?=[\w-]{1,80}:)")
_ESCAPED = re.compile(rb"\n>(?=>*From )")


def is_mbox(head: bytes) -> bool:
    return bool(_SEPARATOR.match(b"\n" + head.lstrip(b"\xef\xbb\xbf\r\n")))


def split_messages(source: Source) -> Iterator[bytes]:
    rest = b""
    for chunk in source.chunks():
        *messages, rest = _SEPARATOR.split(rest + chunk if rest else b"\n" + chunk.lstrip(b"\xef\xbb\xbf"))
        yield from (_ESCAPED.sub(b"\n", message) for message in messages if message.strip())
        source.limits.check(
            "max_field_bytes", len(rest) - BATCH_BYTES, "A message's size in bytes", "Remove it"
        )
    if rest.strip():
        yield _ESCAPED.sub(b"\n", rest)
