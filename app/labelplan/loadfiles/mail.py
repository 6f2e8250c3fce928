"""An .eml file as a record."""

import codecs
import re
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from html.parser import HTMLParser

from labelplan.errors import InvalidInput
from labelplan.loadfiles.encoding import decode

_ADDRESS_HEADERS = ["From", "To", "Cc", "Bcc"]
COLUMNS = [*_ADDRESS_HEADERS, "Subject", "Date Sent", "Attachments"]
_BLOCK_TAGS = {"br", "p", "div", "tr", "li", "h1", "h2", "h3", "h4", "blockquote"}


def read_mail(data: bytes, name: str) -> dict[str, str]:
    """The text is the subject and the body. Attachments are listed by name, and not read."""
    try:
        message = message_from_bytes(data, policy=policy.default)
        subject = str(message.get("Subject", "")).strip()
        record = {header: _addresses(message, header) for header in _ADDRESS_HEADERS}
        record["Subject"] = subject
        record["Date Sent"] = _date(message)
        record["Attachments"] = "; ".join(
            filter(None, (p.get_filename() for p in message.iter_attachments()))
        )
        record["text"] = "\n\n".join(filter(None, [subject, _body(message, name)]))
    except InvalidInput:
        raise
    except Exception:
        # The standard parser fails in many ways on a malformed header.
        raise InvalidInput(f"{name} is not a readable mail message. Export it again.") from None
    return {column: re.sub("[\ud800-\udfff]", "\ufffd", value) for column, value in record.items()}


def _addresses(message: EmailMessage, name: str) -> str:
    parsed = message.get_all(name, [])
    if not any(header.defects for header in parsed):
        return "; ".join(address.addr_spec for header in parsed for address in header.addresses)
    # Outlook writes bare names and semicolons, at which the parser drops recipients.
    written = (value for header, value in message.raw_items() if header.lower() == name.lower())
    return "; ".join(str(policy.default.header_fetch_parse("Comments", value)) for value in written)


def _date(message: EmailMessage) -> str:
    written = str(message.get("Date", ""))
    try:
        return parsedate_to_datetime(written).isoformat(" ")
    except ValueError:
        return written


def _body(message: EmailMessage, name: str) -> str:
    part = message.get_body(("plain", "html"))
    if part is None:
        return ""
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    if charset := _declared_charset(part.get_content_charset("ascii")):
        # As in a mail program, a stray byte shows as U+FFFD: nobody may mend a collected message.
        data = data.decode(charset, "replace").encode()
    text = decode(data, name, "utf-8" if charset else None)
    if part.get_content_subtype() == "html":
        visible = _VisibleText()
        visible.feed(text)
        visible.close()
        text = "".join(visible.fragments)
    return text.strip()


def _declared_charset(label: str) -> str | None:
    """Mail programs declare ASCII, Latin-1 or a name of their own for whatever they send."""
    try:
        charset = codecs.lookup(label).name
    except LookupError:
        return None
    return None if charset in ("ascii", "iso8859-1") else charset


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.fragments: list[str] = []
        self._is_hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_hidden = tag in ("style", "script", "title")
        self.fragments.append("\n" if tag in _BLOCK_TAGS else " " if tag in ("td", "th") else "")

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.fragments.append(data)
