"""Bytes into text, with every kind of line end as a line feed."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
import webencodings
from chardetng_py import EncodingDetector

from labelplan.errors import InvalidInput

_FIX = "Save it as UTF-8, or name its encoding in options.encoding"
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BYTE_ORDER_MARKS = {
    "utf-8": (codecs.BOM_UTF8,),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": UTF16_MARKS,
}
# The WHATWG Encoding standard reads these labels as supersets of Python's codecs.
_SUPERSETS = {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext"}
_OLDER_LABELS = re.compile(r"(?i)(cp|ibm|ms)\d+|utf-?(7|32).*|iso-2022-kr|hz-gb-2312")
# Chance alone makes some bytes valid UTF-8, as those of NESTLÉ® or of a short Chinese name.
_UTF8_AMID_WESTERN = re.compile(rb"(?:[\xc2\xc3\xe2]|[\xc2-\xf4][\x80-\xbf]{1,3}[\xc2-\xf4])[\x80-\xbf]")
_UTF8_AMID_OTHERS = re.compile(rb"(?:[\xc2-\xf4][\x80-\xbf]{1,3} ?){8}")


def codec_of(label: str) -> str | None:
    """Python's codec for a charset label, or None if the label is unknown."""
    encoding = webencodings.lookup(label)
    if encoding and encoding.name not in ("replacement", "x-user-defined"):
        name: str = encoding.codec_info.name
        return _SUPERSETS.get(name, name)
    with suppress(LookupError, ValueError):
        return codecs.lookup(label).name if _OLDER_LABELS.fullmatch(label) else None
    return None


def is_utf8(data: bytes) -> bool:
    return len(data.decode(errors="ignore").encode()) == len(data)


def is_mostly(codec: str, data: bytes) -> bool:
    """Whether the codec reads at least as many characters beyond ASCII as it fails on."""
    text = data.decode(codec, "ignore")
    failures = len(data.decode(codec, "replace")) - len(text)
    return not failures or failures <= len(text) - len(text.encode("ascii", "ignore"))


def _detect(data: bytes) -> str:
    # UTF-8 with a few stray bytes is still UTF-8, and is refused at the first of them.
    if is_mostly("utf-8", data):
        return "utf-8"
    detector = EncodingDetector()
    detector.feed(data, last=False)
    # The domain is the library's way to expect Windows-1252. Without it, Hafþór becomes Hafţór.
    label = detector.guess(tld=b"de", allow_utf8=False)
    # A run of no-break spaces is a Russian word in this DOS code page.
    return "cp1252" if label == "IBM866" else codec_of(label) or "cp1252"


class Decoder:
    """Decodes one file. Its encoding is settled by the first chunk that is not plain ASCII."""

    def __init__(self, filename: str, encoding: str | None) -> None:
        self.encoding = encoding
        self._filename = filename

    def to_utf8(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Chunks must not end inside a UTF-8 character."""
        decoder, is_detected = None, False
        line, is_first, held = 1, True, b""
        try:
            for chunk in chunks:
                if decoder is None and (self.encoding or not chunk.isascii()):
                    marked = (name for name, marks in _BYTE_ORDER_MARKS.items() if chunk.startswith(marks))
                    stated = next(marked, self.encoding) if is_first else self.encoding
                    is_detected = stated is None
                    self.encoding = stated or _detect(chunk)
                    decoder = codecs.getincrementaldecoder(self.encoding)()
                if decoder:
                    if is_detected and self.encoding != "utf-8":
                        self._refuse_utf8_lines(chunk, line)
                    text = decoder.decode(chunk)
                    chunk = chunk if self.encoding == "utf-8" else text.encode()
                chunk = held + (chunk.removeprefix(codecs.BOM_UTF8) if is_first else chunk)
                is_first = False
                # A carriage return at the end waits to see whether a line feed follows.
                held = b"\r" if chunk.endswith(b"\r") else b""
                yield (chunk := _with_line_feeds(chunk.removesuffix(held)))
                line += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
            yield _with_line_feeds(held) + (decoder.decode(b"", final=True).encode() if decoder else b"")
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += _with_line_feeds(error.object[: error.start]).count(b"\n")
            raise InvalidInput(
                f"{self._filename}: line {line} is not valid {self.encoding}. {_FIX}."
            ) from None

    def decode(self, chunks: Iterable[bytes]) -> Iterator[str]:
        return codecs.iterdecode(self.to_utf8(chunks), "utf-8")

    def _refuse_utf8_lines(self, chunk: bytes, first_line: int) -> None:
        """Refuses exports that were joined end to end, of which one would be garbled."""
        evidence = _UTF8_AMID_WESTERN if self.encoding == "cp1252" else _UTF8_AMID_OTHERS
        if chunk.decode(errors="ignore").isascii():
            return
        for number, line in enumerate(chunk.splitlines(), first_line):
            if is_utf8(line) and not line.isascii() and evidence.search(line):
                raise InvalidInput(
                    f"{self._filename} mixes encodings: line {number} is UTF-8, and others are "
                    f"{self.encoding}. {_FIX}."
                )


def _with_line_feeds(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    octets = np.frombuffer(data, np.uint8)
    # Deleting one byte is several times faster than replacing two.
    if (octets.take(np.flatnonzero(octets == ord("\r")) + 1, mode="clip") == ord("\n")).all():
        return data.replace(b"\r", b"")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def decode(data: bytes, filename: str, encoding: str | None) -> str:
    """Decodes one of many files. `encoding` is for those that are not UTF-8."""
    if not data.isascii() and is_utf8(data):
        encoding = "utf-8"
    return b"".join(Decoder(filename, encoding).to_utf8([data])).decode()
