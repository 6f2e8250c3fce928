import base64
import gzip

import pytest

PRICE = "We agreed to fix the price at 40."


def part(kind, body, *headers):
    body = body.encode() if isinstance(body, str) else body
    return "\r\n".join([f"Content-Type: {kind}", *headers, "", ""]).encode() + body


def in_base64(kind, body, *headers):
    return part(kind, base64.encodebytes(body), "Content-Transfer-Encoding: Base64 ", *headers)


def multipart(kind, *parts):
    boundary = f"b{sum(map(len, parts))}"
    body = b"".join(f"--{boundary}\r\n".encode() + each + b"\r\n" for each in parts)
    return part(f"multipart/{kind}; boundary={boundary}", body + f"--{boundary}--".encode())


def plain(text=PRICE):
    return part("text/plain", text)


def html(text=f"<p>{PRICE}</p>"):
    return part("text/html", text)


def attached(name, kind="application/pdf"):
    return in_base64(kind, b"bytes", f'Content-Disposition: attachment; filename="{name}"')


IMAGE = in_base64("image/png", b"\x89PNG", "Content-Disposition: inline")
INNER = b"Subject: Bid\r\n" + multipart("mixed", plain(), attached("inner.xls"))
BODIES = {
    "after an image": (multipart("mixed", plain("Look:"), IMAGE, plain()), f"Look:\n\n{PRICE}"),
    "after an attachment": (multipart("mixed", plain(""), attached("a.txt", "text/plain"), html()), PRICE),
    "blank plain part": (multipart("alternative", plain(" \r\n"), html()), PRICE),
    "both versions": (multipart("alternative", html(), plain()), PRICE),
    "plain stub": (multipart("alternative", plain("View as HTML"), html()), f"View as HTML\n\n{PRICE}"),
    "plain cut short": (multipart("alternative", plain("We agreed"), html()), PRICE),
    "invitation": (multipart("alternative", plain(), part("text/calendar", "BEGIN:VCALENDAR")), PRICE),
    "related": (multipart("alternative", plain(""), multipart("related", IMAGE, html())), PRICE),
    "signed": (
        multipart("signed", multipart("mixed", plain()), part("application/pgp-signature", "x")),
        PRICE,
    ),
    "forwarded": (multipart("mixed", plain("FYI"), part("message/rfc822", INNER)), f"FYI\n\nBid\n\n{PRICE}"),
    "forwarded in base64": (multipart("mixed", in_base64("message/rfc822", INNER)), f"Bid\n\n{PRICE}"),
    "flowed": (part("text/plain; format=flowed", "We agreed to \r\nfix the price at 40."), PRICE),
    "flowed in a word": (
        part("text/plain; Format=Flowed; DelSp=Yes", "> pri \r\n> ce \r\n>> old\r\n From me \r\n-- \r\nRoe"),
        "> price\n>> old\nFrom me\n-- \nRoe",
    ),
    "nameless attachment": (part("text/plain", PRICE, "Content-Disposition: attachment"), PRICE),
    "marked": (in_base64("text/plain; charset=utf-16", f"\ufeff{PRICE}".encode("utf-16-be")), PRICE),
    "unlabelled iso-2022-jp": (plain("見積書".encode("iso2022_jp")), "見積書"),
    "blocks": (html("<div>fix</div>the<h5>price</h5><b>n</b>ow"), "fix\nthe\nprice\nnow"),
}


@pytest.mark.parametrize("name", BODIES)
def test_every_inline_text_is_read_once(load, name):
    message, text = BODIES[name]
    loaded = load(b"Subject: Note\r\n" + message, "a.eml")
    assert (loaded["id"], loaded["text"]) == (["a"], [f"Note\n\n{text}"])


def test_attachments_are_listed_at_any_depth(load):
    encoded = part(
        "image/png", "x", "Content-Disposition: attachment; filename*=windows-874''%C3%D2%A4%D2.png"
    )
    files = attached("=?gb2312?B?1Yg=?=.pdf"), encoded, part("message/rfc822", INNER)
    message = multipart("alternative", plain(), multipart("mixed", html(), *files))
    assert load(message, "a.eml")["fields"][0]["Attachments"] == "請.pdf; ราคา.png; inner.xls"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("windows-874", "cp874", "ส่งใบเสนอราคา"),
        ("gb2312", "gb18030", "請報價 €"),
        ("windows-31j", "cp932", "見積書①"),
        ("shift_jis", "cp932", "髙橋㈱"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("iso-2022-jp", "iso2022_jp_ext", "見積ｼｮ"),
        ("iso-8859-1", "cp1252", "it’s €5"),
        ("iso-8859-9", "cp1254", "“Işık”"),
        ("iso-8859-8-i", "iso8859-8", "מחיר"),
        ("utf-7", "utf-7", "Müller"),
        ("us-ascii", "cp1252", "it’s"),
        ("iso-8859-1", "utf-8", "Müller"),
        ("utf-8", "cp1251", "Пришлите новые цены"),
        ("unknown-8bit", "koi8-r", "Пришлите новые цены"),
    ],
)
def test_charset_labels_mean_what_they_do_in_a_browser(load, label, codec, text):
    word = f"=?{label}?B?{base64.b64encode(text.encode(codec)).decode()}?="
    head = f"From: {word} <a@example.com>\r\nSubject: Re: {word}\r\n".encode()
    [document] = load(head + in_base64(f"text/plain; charset={label}", text.encode(codec)), "a.eml").documents
    assert (document["text"], document["fields"]["From"]) == (f"Re: {text}\n\n{text}", "a@example.com")


def test_the_encoding_option_is_for_mail_that_names_none(load, zipped):
    members = {
        "1.eml": "Subject: 报价\n\n单".encode("gbk"),
        "2.eml": part("text/plain; charset=koi8-r", "цена".encode("koi8-r")),
        "3.eml": plain("报价"),
    }
    assert load(zipped(members), encoding="gbk")["text"] == ["报价\n\n单", "цена", "报价"]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (multipart("encrypted", part("application/octet-stream", "x")), "encrypted"),
        (in_base64("application/pkcs7-mime; smime-type=signed-data", b"0"), "signature"),
        (plain("-----BEGIN PGP MESSAGE-----\r\nhQEM"), "encrypted"),
        (multipart("mixed", plain(""), attached("winmail.dat", "application/ms-tnef")), "rich text"),
        (part("multipart/mixed; boundary=lost", PRICE), "damaged"),
        (part("text/plain", PRICE, "Content-Transfer-Encoding: base64"), "damaged"),
        (part("text/plain", "x", "Content-Transfer-Encoding: x-gzip64"), "damaged"),
        (b"a subject's second line\r\n" + in_base64("text/plain", b"price"), "damaged"),
        (b"Content-Type: message/rfc822\n\n" * 2000, "not a readable"),
        (part('text/plain; a="' + ";" * 50_000, "x"), "longer than"),
    ],
    ids=range(10),
)
def test_a_body_that_cannot_be_read_is_a_fault_of_its_row(load, zipped, message, cause):
    loaded = load(zipped({"1.eml": plain(), "2.eml": b"Subject: Note\r\n" + message}))
    [fault] = loaded.faults
    assert (loaded["id"], fault.row) == (["1"], 2)
    assert cause in fault.message and "2.eml" in fault.message


MBOX = (
    b"From roe@example.com Mon Mar  4 09:00:00 2019\nSubject: One\n\n>From here\n\nFrom now on\nTo: all\n\n"
    b"From - Mon Mar 04 10:00:00 2019\nSubject: Two\n\nagreed\n"
)


@pytest.mark.parametrize("form", ["plain", "crlf", "gzip", "zip", "no extension"])
def test_an_mbox_gives_a_document_for_each_message(load, zipped, tiny_chunks, form):
    content, name = {
        "plain": (MBOX, "Sent.mbox"),
        "crlf": (MBOX.replace(b"\n", b"\r\n"), "Sent.mbox"),
        "gzip": (gzip.compress(MBOX), "Sent.mbox.gz"),
        "zip": (zipped({"Mail/Sent.mbox": MBOX}), "a.zip"),
        "no extension": (MBOX, "Sent"),
    }[form]
    loaded = load(content, name)
    assert loaded["id"] == ["Sent-1", "Sent-2"]
    assert loaded["text"] == ["One\n\nFrom here\n\nFrom now on\nTo: all", "Two\n\nagreed"]
    assert load(content, name, **loaded.mapping).documents == loaded.documents


def test_a_message_is_told_by_its_content(load):
    assert load("From: a@example.com\nSubject: Bid\n\nagreed", "17")["text"] == ["Bid\n\nagreed"]
    assert load(in_base64("text/plain", b"agreed").decode().encode("utf-16"), "a.eml")["text"] == ["agreed"]
    assert load("Subject: export\nid,text\n1,a")["id"] == ["1"]


def test_a_line_that_only_the_html_has_is_kept(load):
    plain = "Here are the notes of our call about next year and its many plans"
    parts = f"--b\n\n{plain}\n--b\nContent-Type: text/html\n\n<p>{plain}</p><p>Burn them</p>\n--b--\n"
    content = f"Content-Type: multipart/alternative; boundary=b\n\n{parts}"
    assert load(content, "a.eml")["text"] == [f"{plain}\n\nBurn them"]


def test_a_body_that_is_not_text_is_a_fault(load):
    [fault] = load("Subject: Bid\nContent-Type: application/octet-stream\n\nAAAA", "a.eml").faults
    assert "not text" in fault.message
