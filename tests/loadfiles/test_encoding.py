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
}
WESTERN = ["Hafþór", "£20 ± ½", "“it’s” — €5…", "a\xa0\xa0\xa0\xa0b", "• one • two", "è", "São João", "naïve"]


def table(texts):
    return "id\ttext\n" + "".join(f"A{number}\t{text}\n" for number, text in enumerate(texts))


@pytest.mark.parametrize("codec", SENTENCES)
@pytest.mark.parametrize("english_rows", [0, 1000])
def test_windows_code_pages_of_other_scripts_are_read(load, codec, english_rows):
    texts = ["The meeting has moved to Friday."] * english_rows + [SENTENCES[codec]]
    assert load(table(texts).encode(codec))["text"] == texts


@pytest.mark.parametrize("texts", [*([text] for text in WESTERN), ["NESTLÉ®", "CAFÉ’S", *WESTERN]])
def test_windows_1252_stays_what_it_is(load, texts):
    assert load(table(texts).encode("cp1252"))["text"] == texts


def test_a_1252_dat_may_hold_text_that_was_garbled_before(load):
    content = "þidþ\x14þtextþ\r\nþ1þ\x14þMÃ¼ller, café®®Gruß®þ\r\n".encode("cp1252")
    assert load(content)["text"] == ["MÃ¼ller, café\n\nGruß\n"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["Müller", "Köln", b"it\x92s"], "line 4 is not valid utf-8"),
        ([b"it\x92s", "Müller"], "line 2 is not valid utf-8"),
        (["Müller".encode() + b" it\x92s"], "line 2 is not valid utf-8"),
        ([SENTENCES["gbk"], b"caf\xe9"], "line 3 is not valid utf-8"),
        ([b"M\xfcller"] * 30 + ["Müller"], "line 32 is UTF-8, and others are cp1252"),
        ([SENTENCES["cp1251"].encode("cp1251")] * 30 + ["новые цены"], "line 32 is UTF-8"),
    ],
)
def test_mixed_encodings_are_refused_with_the_line(load, lines, cause):
    cells = (line if isinstance(line, bytes) else line.encode() for line in lines)
    with pytest.raises(InvalidInput, match=cause):
        load(b"id\ttext\n" + b"".join(b"A%d\t%s\n" % each for each in enumerate(cells)))


def test_a_change_of_encoding_is_found_in_a_later_chunk(load, tiny_chunks):
    first = table(["Müller", *["plain"] * 40])
    with pytest.raises(InvalidInput, match="line 43 is UTF-8"):
        load(first.encode("cp1252") + "B1\tMüller\n".encode())
    with pytest.raises(InvalidInput, match="line 43 is not valid"):
        load(first.encode() + "B1\tMüller\n".encode("cp1252"))


def test_a_dat_in_a_code_page_without_a_thorn_is_refused(load):
    with pytest.raises(InvalidInput, match="DAT in cp1251"):
        load(f"юidю\x14юtextю\r\nю1ю\x14ю{SENTENCES['cp1251'] * 5}ю\r\n".encode("cp1251"))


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
