"""The text in a mail's bytes: charsets, encoded words, flowed lines and HTML."""

import re
from email.errors import HeaderParseError
from email.header import decode_header
from html.parser import HTMLParser

from labelplan.loadfiles.encoding import UTF16_MARKS, codec_of, decode, is_mostly, is_utf8

_WORD = r"=\?[^?\s]{1,60}\?[bq]\?[ ->@-~]*\?="
ENCODED_WORDS = re.compile(rf"(?i){_WORD}(?:\s*{_WORD}){{0,500}}")
_BLOCK_TAGS = {"br", "p", "div", "tr", "li", "blockquote", "pre", "hr", "table", "ul", "ol", "dt", "dd"}
_BLOCK_TAGS |= {"h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "header", "footer", "center"}


def decode_labelled(data: bytes, label: str | None, encoding: str | None) -> str:
    """`encoding` is for bytes whose charset label is missing, unknown or plainly wrong."""
    codec = codec_of(label) if label and "ascii" not in label.lower() else None
    if data.startswith(UTF16_MARKS):
        codec = "utf-16"
    elif codec is None and b"\x1b$B" in data:
        codec = codec_of("iso-2022-jp")
    # Mail programs declare Latin-1 for whatever they send.
    if codec == "cp1252" and is_utf8(data):
        codec = "utf-8"
    if codec and is_mostly(codec, data):
        # As in a mail program, a stray byte shows as U+FFFD: nobody may mend a collected message.
        return decode(data.decode(codec, "replace").encode(errors="replace"), "", "utf-8")
    return decode(data, "Its text", None if data.isascii() else encoding)


def decode_field(raw: str, encoding: str | None) -> str:
    """Decodes a header's value, which may hold bytes beyond ASCII as well as RFC 2047's encoded words."""

    def decode_words(words: re.Match[str]) -> str:
        try:
            parts = decode_header(words[0])
        except HeaderParseError:
            return words[0]
        return "".join(
            decode_labelled(data, (label or "").partition("*")[0], encoding) for data, label in parts
        )

    text = raw if raw.isascii() else decode_labelled(raw.encode(errors="surrogateescape"), None, encoding)
    return ENCODED_WORDS.sub(decode_words, text).strip()


def unflow(text: str, deletes_space: bool) -> str:
    """Joins the lines that `format=flowed` broke (RFC 3676)."""
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        is_signature = content == "-- "
        if depth != open_depth or is_signature:
            pieces.append("\n" + ">" * depth + " " * bool(depth))
        is_flowed = content.endswith(" ") and not is_signature
        pieces.append(content[:-1] if is_flowed and deletes_space else content)
        open_depth = depth if is_flowed else None
    return "".join(pieces)


def visible_text(html: str) -> str:
    parser = _VisibleText()
    parser.feed(html)
    parser.close()
    return "".join(parser.fragments)


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.fragments: list[str] = []
        self._is_hidden = False
        self._has_closed_block = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_hidden = tag in ("style", "script", "title")
        self._has_closed_block &= tag not in _BLOCK_TAGS
        self.fragments.append("\n" if tag in _BLOCK_TAGS else " " if tag in ("td", "th") else "")

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False
        self._has_closed_block |= tag in _BLOCK_TAGS and tag != "br"

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.fragments.append("\n" + data if self._has_closed_block and not data[:1].isspace() else data)
            self._has_closed_block = False
