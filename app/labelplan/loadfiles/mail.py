"""A mail message as a record."""

import base64
import codecs
import re
from email import errors, message_from_bytes, policy
from email.message import Message
from email.utils import parsedate_to_datetime

from labelplan.errors import InvalidInput
from labelplan.loadfiles.encoding import UTF16_MARKS
from labelplan.loadfiles.mail_text import ENCODED_WORDS, decode_field, decode_labelled, unflow, visible_text

_ADDRESS_HEADERS = ["From", "To", "Cc", "Bcc"]
COLUMNS = [*_ADDRESS_HEADERS, "Subject", "Date Sent", "Attachments"]
_MESSAGES = ("message/rfc822", "message/global")
_SEALED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_RICH_TEXT = ("text/rtf", "application/rtf", "application/ms-tnef", "application/vnd.ms-tnef")
_TRANSFER_ENCODINGS = re.compile(r"(?i)|[78]-?bits?|binary|base64|quoted-printable|(x-)?uue(ncode)?")
_MIME_HEADER = re.compile(r"(?im)^content-(type|transfer-encoding):")
_MIN_NEW_WORDS = 0.2
# The standard parser's time grows with the square of a header's length.
_MAX_PARSED = 10_000
_DAMAGED = "Its body is damaged. Export it again."


class _RawHeaders(policy.Compat32):
    """Leaves headers undecoded, since the standard parser knows neither the WHATWG labels nor the options."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        if len(value) > _MAX_PARSED and name.lower().startswith("content-"):
            raise InvalidInput(f"A MIME header is longer than {_MAX_PARSED:,} characters. Export it again.")
        return value.replace("\r", "").replace("\n", "").strip()


def _parse(data: bytes) -> Message:
    if data.startswith(UTF16_MARKS):
        data = data.decode("utf-16").encode()
    return message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=_RawHeaders())


def read_mail(data: bytes, encoding: str | None) -> dict[str, str]:
    """The text is the subject and every inline text part. Attachments are listed by name, and not read."""
    try:
        message = _parse(data)
        record = {header: _addresses(message, header, encoding) for header in _ADDRESS_HEADERS}
        record["Subject"] = decode_field(message.get("Subject", ""), encoding)
        record["Date Sent"] = _date(decode_field(message.get("Date", ""), encoding))
        record["text"] = _message_text(message, encoding)
        record["Attachments"] = "; ".join(filter(None, (_filename(p, encoding) for p in message.walk())))
    except InvalidInput:
        raise
    except Exception:
        # The standard parser fails in many ways on a malformed message.
        raise InvalidInput("It is not a readable mail message. Export it again.") from None
    return record


def _addresses(message: Message, name: str, encoding: str | None) -> str:
    written = message.get_all(name, [])
    addresses = _parse_addresses(name, written) if sum(map(len, written)) <= 10 * _MAX_PARSED else None
    # Outlook writes bare names and semicolons, at which the parser drops recipients.
    return "; ".join((decode_field(value, encoding) for value in written) if addresses is None else addresses)


def _parse_addresses(name: str, written: list[str]) -> list[str] | None:
    # Only the addresses are kept, so the display names need not be decoded.
    plain = (re.sub("[\ud800-\udfff]", "x", ENCODED_WORDS.sub("x", value)) for value in written)
    parsed = [policy.default.header_fetch_parse(name, value) for value in plain]
    addresses = [address.addr_spec for header in parsed for address in header.addresses]
    is_whole = all(address in "".join(written) for address in addresses)
    return addresses if is_whole and not any(header.defects for header in parsed) else None


def _date(written: str) -> str:
    try:
        return parsedate_to_datetime(written).isoformat(" ")
    except ValueError:
        return written


def _filename(part: Message, encoding: str | None) -> str:
    name = part.get_param("filename", header="Content-Disposition") or part.get_param("name", "")
    if isinstance(name, tuple):
        return decode_labelled(name[2].encode("latin-1", "surrogateescape"), name[0], encoding)
    return decode_field(name, encoding)


def _message_text(message: Message, encoding: str | None) -> str:
    body = _text(message, encoding)
    if not body and any(_is_rich_body(part) for part in message.walk()):
        raise InvalidInput("Its body is in Outlook's rich text. Send its extracted text instead.")
    if not body and message.get_content_maintype() == "application" and not _filename(message, encoding):
        raise InvalidInput("Its body is not text. Send its extracted text instead.")
    return _joined([decode_field(message.get("Subject", ""), encoding), body])


def _is_rich_body(part: Message) -> bool:
    kind = part.get_content_type()
    return kind in _RICH_TEXT and ("tnef" in kind or part.get_content_disposition() != "attachment")


def _text(part: Message, encoding: str | None) -> str:
    kind = part.get_content_type()
    if kind in _SEALED:
        raise InvalidInput("Its body is encrypted, or packed in its signature. Export it as plain mail.")
    if kind in _MESSAGES:
        return _message_text(_forwarded(part), encoding)
    if kind.startswith("multipart/") and not part.is_multipart():
        raise InvalidInput(_DAMAGED)
    if kind == "multipart/alternative":
        return _best_of(_children(part), encoding)
    if part.is_multipart():
        return _joined([_text(child, encoding) for child in _children(part)])
    # An attachment without a name could not be listed, so it is read.
    is_inline = part.get_content_disposition() != "attachment" or not _filename(part, encoding)
    return (
        _leaf_text(part, encoding)
        if kind.startswith("text/") and kind not in _RICH_TEXT and is_inline
        else ""
    )


def _children(part: Message) -> list[Message]:
    return [child for child in part.get_payload() if isinstance(child, Message)]


def _forwarded(part: Message) -> Message:
    [message] = _children(part)
    # RFC 2046 forbids this, so the parser does not undo it, but mail programs send it.
    if part.get("Content-Transfer-Encoding", "").lower() == "base64" and not message.keys():
        part.set_payload([message := _parse(base64.b64decode(str(message.get_payload())))])
    return message


def _best_of(alternatives: list[Message], encoding: str | None) -> str:
    """The plain text, and whatever another version adds, as one does beside "Please view this as HTML"."""
    texts: list[str] = []
    seen: set[str] = set()
    failure = None
    for part in sorted(alternatives, key=lambda part: part.get_content_type() != "text/plain"):
        if seen and part.get_content_subtype() != "html" and not part.is_multipart():
            continue
        try:
            text = _text(part, encoding)
        except InvalidInput as error:
            failure = error
            continue
        words = _words(text)
        if not any(texts) or len(words - seen) > _MIN_NEW_WORDS * len(words):
            texts = [text] if seen <= words else [*texts, text]
        elif words - seen:
            texts += [line.strip() for line in text.splitlines() if _words(line) - seen]
        seen |= words
    if failure and not seen:
        raise failure
    return _joined(texts)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _leaf_text(part: Message, encoding: str | None) -> str:
    data = part.get_payload(decode=True)
    if not isinstance(data, bytes) or _is_damaged(part):
        raise InvalidInput(_DAMAGED)
    text = decode_labelled(data, part.get_content_charset(), encoding)
    if text.lstrip().startswith("-----BEGIN PGP MESSAGE"):
        raise InvalidInput("Its body is encrypted. Export it as plain mail.")
    if part.get_content_subtype() == "html":
        text = visible_text(text)
    elif str(part.get_param("format")).lower() == "flowed":
        text = unflow(text, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    return text.strip()


def _is_damaged(part: Message) -> bool:
    """Whether its decoded payload would be something other than what the sender wrote."""
    defects = set(map(type, part.defects))
    raw = str(part.get_payload()) if defects else ""
    return bool(
        not _TRANSFER_ENCODINGS.fullmatch(part.get("Content-Transfer-Encoding", ""))
        or errors.InvalidBase64LengthDefect in defects
        or (errors.InvalidBase64CharactersDefect in defects and re.search(r"[^\w+/=\s]|\w \w|=\s*\w", raw))
        or (errors.MissingHeaderBodySeparatorDefect in defects and _MIME_HEADER.search(raw))
    )


def _joined(texts: list[str]) -> str:
    return "\n\n".join(filter(None, texts))
