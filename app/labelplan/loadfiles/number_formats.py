"""Numbers that a sheet shows as `00012` or `ABC0012`. The workbook library gives only the 12."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, XMLPullParser

from labelplan.loadfiles.archives import Archive

_PADDED = re.compile(r'((?:"[^"]*"|\\.)*)(0+)(?:;.*)?')
_REFERENCE = re.compile(r"([A-Z]+)(\d+)")
_STYLES = "xl/styles.xml"


def column_number(letters: str) -> int:
    """A is 1."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def padded_cells(workbook: Archive, sheet: str) -> dict[tuple[int, int], tuple[str, int]]:
    """For each such cell, by row and column from 1: the text before the number, and its count of digits."""
    styles = _padding_styles(workbook)
    if not styles:
        return {}
    return {
        (int(reference[2]), column_number(reference[1])): styles[cell.attrib["s"]]
        for cell in _elements(workbook, _sheet_path(workbook, sheet), "c")
        if cell.get("s") in styles and (reference := _REFERENCE.fullmatch(cell.get("r", "")))
    }


def _padding_styles(workbook: Archive) -> dict[str, tuple[str, int]]:
    if _STYLES not in workbook.members:
        return {}
    paddings = {
        element.get("numFmtId"): (re.sub(r'"|\\(.)', r"\1", code[1]), len(code[2]))
        for element in _elements(workbook, _STYLES, "numFmt")
        if (code := _PADDED.fullmatch(element.get("formatCode", "")))
    }
    return {
        str(number): paddings[style.get("numFmtId")]
        for styles in _elements(workbook, _STYLES, "cellXfs")
        for number, style in enumerate(styles)
        if style.get("numFmtId") in paddings
    }


def _sheet_path(workbook: Archive, sheet: str) -> str:
    links = _elements(workbook, "xl/_rels/workbook.xml.rels", "Relationship")
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    entry = next(
        each for each in _elements(workbook, "xl/workbook.xml", "sheet") if each.get("name") == sheet
    )
    target = next(targets[value] for name, value in entry.items() if name.endswith("}id"))
    return target.removeprefix("/") if target.startswith("/") else f"xl/{target}"


def _elements(workbook: Archive, path: str, tag: str) -> Iterator[Element]:
    parser: XMLPullParser[Element] = XMLPullParser()
    for chunk in workbook.source(path).chunks():
        parser.feed(chunk)
        for event in parser.read_events():
            if isinstance(element := event[-1], Element):
                name = element.tag.rpartition("}")[2]
                if name == tag:
                    yield element
                elif name == "row":
                    element.clear()
