"""Bytes into text, with every kind of line end as a line feed."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from statistics import mode

import chardet
import numpy as np
import webencodings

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
_CODE_PAGES = [f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)]
_CODE_PAGES += ["gbk", "big5", "euc-jp", "koi8-r", "iso8859-2", "iso8859-5", "mac-roman"]
# Curly quotes, dashes, no-break spaces and a DAT's ® are the same in most code pages, and tell nothing.
_TELLING = rb"\x80-\x84\x86-\x90\x98-\x9f\xa1-\xad\xaf-\xff"
_PASSAGE = re.compile(rb"[%b]+(?:[^\n%b]{1,20}[%b]+)*+[^\n%b]{0,20}" % ((_TELLING,) * 4))
# A DAT's quotes and line breaks, unless they may be part of a word in another script.
_DAT_MARKS = re.compile(rb"[\x14\xae\xfe](?:(?<![\x80-\xff].)|(?=[\x14\r\n]))[\x14\xae\xfe]*", re.DOTALL)
_SAMPLE_BYTES = 16_000
_RECORD = re.compile(rb'(?:[^\n"\xfe]+|\xfe[^\xfe]*\xfe|"[^"]*"|[^\n])++')
# Chance alone makes some bytes valid UTF-8, as those of NESTLÉ®.
_SURELY_UTF8 = re.compile(rb"[\xc2-\xc5\xe2][\x80-\xbf]|(?:[\xc2-\xf4][\x80-\xbf]{1,3}){2}")
_JOINED_RECORDS = 3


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


def _is_meant_as_utf8(data: bytes) -> bool:
    """UTF-8 with a few stray bytes is still UTF-8, and is refused at the first of them."""
    return is_mostly("utf-8", data) and bool(_SURELY_UTF8.search(data) or is_utf8(data))


def _passages(data: bytes) -> Iterator[bytes]:
    """The bytes that tell code pages apart, each with the words around it."""
    if b"\x14" in data:
        data = _DAT_MARKS.sub(b"\n", data)
    for match in _PASSAGE.finditer(data):
        yield data[max(0, match.start() - 20) : match.start()].rpartition(b"\n")[2] + match[0] + b"\n"


def _code_page(sample: bytes) -> str:
    """Windows-1252, unless another is clearly likelier. The fewer the telling bytes, the more clearly."""
    if not sample:
        return "cp1252"
    guesses = chardet.detect_all(sample, True, include_encodings=_CODE_PAGES, compat_names=False)
    odds = {guess["encoding"] or "cp1252": guess["confidence"] for guess in guesses}
    beyond_ascii = len(sample) - len(sample.decode("ascii", "ignore"))
    odds["cp1252"] = odds.get("cp1252", 0) + 0.02 + 0.1 / beyond_ascii
    likeliest = max(odds, key=odds.__getitem__)
    # One character that was cut in half rules its code page out, and no Western text has so little ASCII.
    passages = sample.split(b"\n")[:-1]
    if likeliest == "cp1252" and 3 * beyond_ascii > len(sample) and len(passages) > 2:
        return mode(map(_code_page, passages[:25]))
    return likeliest


class Decoder:
    """Decodes one file. Its encoding is settled by the first chunk that is not plain ASCII."""

    def __init__(self, filename: str, encoding: str | None) -> None:
        self.encoding = encoding
        self._filename = filename
        self._sample = b""

    def to_utf8(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Chunks must not end inside a UTF-8 character."""
        decoder: codecs.IncrementalDecoder | None = None
        is_detected = False
        line, is_first, held = 1, True, b""
        try:
            for chunk in chunks:
                if decoder is None and (self.encoding or not chunk.isascii()):
                    marked = (name for name, marks in _BYTE_ORDER_MARKS.items() if chunk.startswith(marks))
                    stated = next(marked, self.encoding) if is_first else self.encoding
                    is_detected = stated is None
                    self.encoding = stated or ("utf-8" if _is_meant_as_utf8(chunk) else self._detect(chunk))
                    decoder = codecs.getincrementaldecoder(self.encoding)()
                elif (
                    is_detected and self.encoding == "cp1252" and (likely := self._detect(chunk)) != "cp1252"
                ):
                    raise InvalidInput(f"{self._filename} seems to be {likely}, after line {line}. {_FIX}.")
                if decoder:
                    if is_detected and self.encoding != "utf-8":
                        self._refuse_joined_exports(chunk, line)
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

    def _detect(self, chunk: bytes) -> str:
        if len(self._sample) >= _SAMPLE_BYTES:
            return self.encoding or "cp1252"
        self._sample += b"".join(dict.fromkeys(islice(_passages(chunk), 5000)))
        return _code_page(self._sample)

    def _refuse_joined_exports(self, chunk: bytes, first_line: int) -> None:
        """A document may have been garbled before it was collected. Several in a row are another export."""
        if chunk.decode(errors="ignore").isascii():
            return
        run: list[int] = []
        for record in _RECORD.finditer(chunk):
            if not is_utf8(record[0]):
                run.clear()
            elif _SURELY_UTF8.search(record[0]):
                run.append(record.start())
            if len(run) == _JOINED_RECORDS or (run and record[0].startswith("þ".encode())):
                line = first_line + chunk.count(b"\n", 0, run[0])
                raise InvalidInput(
                    f"{self._filename} mixes encodings: line {line} is UTF-8, and others are "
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
