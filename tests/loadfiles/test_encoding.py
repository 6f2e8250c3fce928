import pytest

from labelplan.errors import InvalidInput

SENTENCES = {
    "cp1251": "Пожалуйста, пришлите новые цены до пятницы",
    "gbk": "我们同意下个月提高价格",
    "cp950": "我們同意下個月提高價格",
    "cp932": "来月から価格を上げることに合意しました",
    "cp949": "다음 달부터 가격을 올리기로 합의했습니다",
    "cp1256": "اتفقنا على رفع الأسعار في الشهر القادم",
    "cp874": "เราตกลงที่จะขึ้นราคาในเดือนหน้า",
    "cp1255": "הסכמנו להעלות את המחיר בחודש הבא",
    "cp1253": "Συμφωνήσαμε να αυξήσουμε την τιμή",
    "cp1250": "Proszę przesłać nową ofertę cenową przed piątkiem, dziękuję",
    "iso8859-2": "Proszę przesłać nową ofertę cenową przed piątkiem, dziękuję",
    "mac-roman": "Grüße aus Köln für Müller, schöne Größe",
    "cp1254": "Gelecek ay fiyatları artırmak için anlaştık, teşekkürler",
    "cp1257": "Prašome atsiųsti naują kainų pasiūlymą iki penktadienio, ačiū",
    "cp1258": "Chúng tôi đa\u0303 đô\u0300ng y\u0301 tăng giá vào tháng tơ\u0301i, ca\u0309m ơn",
}
WESTERN = [
    "Hafþór",
    "·\xa0\xa0\xa0\xa0\xa0\xa0 item",
    "£20 ± ½",
    "“it’s” — €5…",
    "a\xa0\xa0\xa0\xa0b",
    "• one • two",
    "è",
    "São João",
    "naïve",
]


def table(texts):
    return "id\ttext\n" + "".join(f"A{number}\t{text}\n" for number, text in enumerate(texts))


@pytest.mark.parametrize("codec", SENTENCES)
@pytest.mark.parametrize("english_rows", [0, 1000])
def test_windows_code_pages_of_other_scripts_are_read(load, codec, english_rows):
    texts = ["The meeting has moved to Friday."] * english_rows + [SENTENCES[codec]]
    assert load(table(texts).encode(codec))["text"] == texts


@pytest.mark.parametrize("texts", [*([text] for text in WESTERN), ["NESTLÉ®", "CAFÉ’S", "café"], WESTERN])
def test_windows_1252_stays_what_it_is(load, texts):
    assert load(table(texts).encode("cp1252"))["text"] == texts


def test_a_1252_dat_may_hold_text_that_was_garbled_before(load):
    content = "þidþ\x14þtextþ\r\nþ1þ\x14þMÃ¼ller, café®®Gruß®þ\r\n".encode("cp1252")
    assert load(content)["text"] == ["MÃ¼ller, café\n\nGruß\n"]


def test_a_1252_file_may_hold_a_document_that_was_garbled_before(load):
    texts = [
        "Größe",
        "Grüße aus Köln".encode().decode("cp1252"),
        "café",
        "MÃ¼ller\n" * 4,
        "naïve",
        "Åland, Gävle, Malmö",
    ]
    content = "id,text\n" + "".join(f'A{number},"{text}"\n' for number, text in enumerate([*texts, *WESTERN]))
    assert load(content.encode("cp1252"))["text"][: len(texts)] == texts


def test_curly_quotes_do_not_settle_the_code_page(load, tiny_chunks):
    texts = ["it’s", *["plain"] * 40, SENTENCES["cp1251"]]
    with pytest.raises(InvalidInput, match="seems to be cp1251"):
        load(table(texts).encode("cp1251"))
    assert load(table(texts).encode("cp1251"), encoding="cp1251")["text"] == texts


def test_a_named_encoding_also_settles_the_text_files(load, zipped):
    texts = zipped({"a.txt": SENTENCES["cp1251"].encode("cp1251")})
    [text] = load("id,TEXTPATH\n1,a.txt", texts=texts, encoding="cp1252")["text"]
    assert text.encode("cp1252") == SENTENCES["cp1251"].encode("cp1251")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["Müller", "Köln", b"it\x92s"], "line 4 is not valid utf-8"),
        ([b"it\x92s", "Müller"], "line 2 is not valid utf-8"),
        (["Müller".encode() + b" it\x92s"], "line 2 is not valid utf-8"),
        ([SENTENCES["gbk"], b"caf\xe9"], "line 3 is not valid utf-8"),
        ([b"M\xfcller"] * 30 + ["Müller"] * 3, "line 32 is UTF-8, and others are cp1252"),
        ([SENTENCES["cp1251"].encode("cp1251")] * 30 + ["новые цены"] * 3, "line 32 is UTF-8"),
    ],
)
def test_mixed_encodings_are_refused_with_the_line(load, lines, cause):
    cells = (line if isinstance(line, bytes) else line.encode() for line in lines)
    with pytest.raises(InvalidInput, match=cause):
        load(b"id\ttext\n" + b"".join(b"A%d\t%s\n" % each for each in enumerate(cells)))


def test_half_a_character_is_refused_and_does_not_make_the_file_1252(load):
    with pytest.raises(InvalidInput, match="line 7 is not valid gb18030"):
        load(table([SENTENCES["gbk"]] * 5).encode("gbk") + b"B1\t\xb0\n")


def test_one_utf8_row_in_a_1252_dat_is_refused(load):
    rows = [f"þ{name}þ\x14þtextþ\r\n" for name in ("id", 1, 2)]
    with pytest.raises(InvalidInput, match="line 3 is UTF-8"):
        load("".join(rows[:2]).encode("cp1252") + rows[2].encode())


def test_a_change_of_encoding_is_found_in_a_later_chunk(load, tiny_chunks):
    first = table(["Müller", *["plain"] * 40])
    with pytest.raises(InvalidInput, match=r"line 4\d is UTF-8"):
        load(first.encode("cp1252") + "B1\tMüller\n".encode() * 9)
    with pytest.raises(InvalidInput, match="line 43 is not valid"):
        load(first.encode() + "B1\tMüller\n".encode("cp1252"))


@pytest.mark.parametrize("codec", ["cp1250", "cp1251", "cp1254", "cp1256", "cp874", "gbk"])
def test_a_dat_in_a_code_page_without_a_thorn_is_refused_by_its_name(load, codec):
    rows = [(b"id", b"text"), (b"1", b"Hi,\xae\xae" + SENTENCES[codec].encode(codec))]
    with pytest.raises(InvalidInput, match=codec.replace("gbk", "gb18030")):
        load(b"".join(b"\xfe%s\xfe\x14\xfe%s\xfe\r\n" % row for row in rows))


def test_the_option_takes_the_labels_that_browsers_know(load):
    assert load(table(["ก"]).encode("cp874"), encoding="windows-874")["text"] == ["ก"]


@pytest.fixture
def named(zipped):
    """A ZIP of one text whose name is in a code page, as Windows packs it."""

    def pack(name, codec, text=b"x"):
        raw = name.encode(codec)
        return zipped({"#" * len(raw) + ".txt": text}).replace(b"#" * len(raw) + b".txt", raw + b".txt")

    return pack


@pytest.mark.parametrize(("name", "codec"), [("合同", "gbk"), ("見積表", "cp932"), ("счет", "cp866")])
def test_names_in_a_code_page_need_the_option(load, named, name, codec):
    with pytest.raises(InvalidInput, match=r"options\.encoding"):
        load(named(name, codec))
    assert load(named(name, codec), encoding=codec)["id"] == [name]
    content = f"id,TEXTPATH\n1,{name}.txt"
    assert "options.encoding" in load(content, texts=named(name, codec)).faults[0].message
    assert load(content, texts=named(name, codec), name_encoding=codec)["text"] == ["x"]


@pytest.mark.parametrize("codec", ["utf-8", "cp437"])
def test_western_and_utf8_names_need_none(load, named, codec):
    assert (
        load(named("Größe", codec))["id"] == load(named("Größe", codec), encoding="cp1252")["id"] == ["Größe"]
    )


def test_names_and_texts_may_differ_in_encoding(load, named):
    loaded = load(named("счет", "cp866", SENTENCES["cp1251"].encode("cp1251")), name_encoding="cp866")
    assert (loaded["id"], loaded["text"]) == (["счет"], [SENTENCES["cp1251"]])
