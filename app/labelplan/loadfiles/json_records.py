"""JSON Lines, and a JSON list of objects. Both are read twice, since any record may bring a new key."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from typing import Any

from labelplan.errors import InvalidInput
from labelplan.loadfiles.encoding import Decoder
from labelplan.loadfiles.headers import (
    SAMPLE_ROWS,
    SECOND_CHOICE_TEXT,
    TEXT,
    VECTOR,
    check_names,
    clean_name,
    key,
    listing,
    named,
)
from labelplan.loadfiles.limits import BATCH_BYTES
from labelplan.loadfiles.options import DocumentOptions
from labelplan.loadfiles.rows import ReadContext, Reader, spell, to_batches
from labelplan.loadfiles.sources import Source

Records = Iterable[tuple[int, Any]]
_TEXT_KEYS = TEXT | SECOND_CHOICE_TEXT
_WRAPPER = re.compile(r'"\s*:\s*\[\s*\{')


class _BadRecord(ValueError):
    """Stands in for a record that cannot be read."""


class _NotANumber:
    def __init__(self, spelling: str) -> None:
        self.spelling = spelling

    def __str__(self) -> str:
        raise _BadRecord(f"{self.spelling} is not JSON. Write null for a missing value, or quote it.")


class _RepeatedKeys(dict[str, Any]):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    return members if len(members) == len(pairs) else _RepeatedKeys(members)


# The standard parser keeps integers of any length exact; faster ones round a long numeric ID.
_parse = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_NotANumber, strict=False).decode


def is_json_lines(head: str, id_keys: Collection[str]) -> bool:
    """Whether text that starts with a brace has one record a line, as against one object around them all."""
    first, _, rest = head.strip().partition("\n")
    try:
        record = _parse(first)
    except (ValueError, RecursionError):
        if rest:
            return rest.lstrip().startswith("{") and not first.rstrip().endswith("[")
        return not _WRAPPER.search(first[:2000])
    return bool(rest) or not (_record_lists(record, id_keys) or _containers(record))


def open_json_lines(source: Source, context: ReadContext) -> Reader:
    decoder = Decoder(source.name, context.options.encoding)

    def records() -> Records:
        for number, line in _lines(source, decoder.decode(source.chunks())):
            try:
                yield number, _parse(line.removeprefix("\ufeff"))
            except (ValueError, RecursionError) as error:
                yield number, _BadRecord(f"It is not valid JSON{_cause(error)}. Write one object a line.")

    return _reader(source, context, records, "jsonl", decoder)


def open_json(source: Source, context: ReadContext) -> Reader:
    decoder = Decoder(source.name, context.options.encoding)
    text = "".join(decoder.decode(source.whole_chunks()))
    try:
        content = _parse(text)
    except (ValueError, RecursionError) as error:
        line = f" in line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InvalidInput(f"{source.name} is not valid JSON{line}{_cause(error)}.") from None
    lists = _record_lists(content, context.id_keys)
    if lists and named(content, context.id_keys) and named(content, _TEXT_KEYS):
        raise InvalidInput(
            f"{source.name} has an ID and a text of its own, and lists records under {listing([*lists])}. "
            "Send that list, or put the whole in square brackets if it is one document."
        )
    if len(lists) > 1:
        raise InvalidInput(f"{source.name} holds several lists of records: {listing([*lists])}. Send one.")
    if not lists and _wants_text(context) and (containers := _containers(content)):
        raise InvalidInput(
            f"{source.name} is one object, which may hold the records in {listing(containers[:5])}. Send "
            "them as a list of objects, each with its ID, or put the whole in square brackets if it is one "
            "document."
        )
    items = content if isinstance(content, list) else next(iter(lists.values()), [content])
    return _reader(source, context, lambda: enumerate(items, 1), "json", decoder)


def _record_lists(content: Any, id_keys: Collection[str]) -> dict[str, list[Any]]:
    """The lists that may hold the records of `{"documents": [...]}` and its like, by their keys.

    Beside an ID, a list needs IDs or texts to count. Beside an ID and a text, it needs both.
    """
    try:
        lists = {name: value for name, value in _flatten(content) if _holds_objects(value)}
    except _BadRecord:
        return {}
    has_id = named(content, id_keys)
    with_ids = {name: items for name, items in lists.items() if _any_has(items, id_keys)}
    with_texts = {name: items for name, items in (with_ids or lists).items() if _any_has(items, _TEXT_KEYS)}
    if has_id and named(content, _TEXT_KEYS):
        return with_texts if with_ids else {}
    return with_texts or with_ids or ({} if has_id else lists)


def _containers(content: Any) -> list[str]:
    """Where a lone object may hold records in another shape, as `{"docs": {"A1": {"text": ...}}}` does."""
    if not isinstance(content, dict):
        return []
    nested = {name: value for name, value in content.items() if isinstance(value, list | dict) and value}
    if not named(content, _TEXT_KEYS):
        return [name for name in nested if key(name) not in {"fields", *VECTOR}]
    return [
        name
        for name, value in nested.items()
        if isinstance(value, dict) and _any_has([*value.values()], _TEXT_KEYS)
    ]


def _wants_text(context: ReadContext) -> bool:
    return isinstance(context.options, DocumentOptions) and context.options.text_columns is None


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _any_has(items: list[Any], keys: Collection[str]) -> bool:
    return bool(
        named({name for item in items[:SAMPLE_ROWS] if isinstance(item, dict) for name in item}, keys)
    )


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f" ({error.msg.removesuffix(' at')} at character {error.colno})"
    return " (nested too deeply, or a number is too long)"


def _lines(source: Source, texts: Iterable[str]) -> Iterator[tuple[int, str]]:
    number = size = 0
    pending: list[str] = []
    for text in chain(texts, ["\n"]):
        *lines, rest = text.split("\n")
        if lines:
            lines[0], pending, size = "".join([*pending, lines[0]]), [], 0
        yield from ((n, line) for n, line in enumerate(lines, number + 1) if line and not line.isspace())
        number, size = number + len(lines), size + len(rest)
        pending.append(rest)
        what = f"{source.name}: the size in bytes of line {number + 1}"
        source.limits.check("max_field_bytes", size - BATCH_BYTES, what, "Shorten it")


def _flatten(record: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested objects become `outer.inner`, but the members of `fields` keep their own names."""
    if isinstance(record, _BadRecord):
        raise record
    if not isinstance(record, dict):
        raise _BadRecord('It is not an object. Write {"id": ..., "text": ...}.')
    if isinstance(record, _RepeatedKeys) or prefix.count(".") > 20:
        raise _BadRecord("It repeats a key, or is nested too deeply. Give each key once.")
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, "" if name == "fields" and not prefix else f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _reader(
    source: Source, context: ReadContext, records: Callable[[], Records], format: str, decoder: Decoder
) -> Reader:
    column_of: dict[str, str] = {}
    by_key: dict[str, str] = {}
    first_fault = ""
    nested_texts = None
    for number, record in records():
        try:
            for name, value in _flatten(record):
                if name not in column_of:
                    column_of[name] = by_key.setdefault(key(name), clean_name(name))
                if number <= SAMPLE_ROWS and _holds_objects(value) and _any_has(value, _TEXT_KEYS):
                    nested_texts = name
        except (_BadRecord, RecursionError) as fault:
            first_fault = first_fault or f" Row {number}: {fault}"
        source.limits.check("max_columns", len(column_of), f"{source.name}: its number of keys")
    columns = [name for name in by_key.values() if name]
    if not columns:
        raise InvalidInput(f"{source.name} holds no records.{first_fault}")
    check_names(source.name, columns)
    if nested_texts and _wants_text(context) and not named(columns, _TEXT_KEYS):
        raise InvalidInput(
            f"{source.name}: its records have no text, but each lists others that do, under "
            f"{listing([nested_texts])}. Send those as the records, or name that key in "
            "options.text_columns to join their texts."
        )
    ids = named(columns, context.id_keys)

    def spelled(texts: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
        inside_texts = {name for name in columns for text in texts if key(name).startswith(key(text) + ".")}
        for number, record in records():
            try:
                cells = _spell_record(record, column_of, ids, texts)
                if not inside_texts.isdisjoint(cells) and not any(map(cells.get, texts)):
                    raise _BadRecord("Its text is an object. Write it as a string.")
                yield number, cells
            except _BadRecord as fault:
                context.faults.add(number, str(fault))
            except (UnicodeEncodeError, RecursionError, TypeError):
                context.faults.add(
                    number, "It holds half of a surrogate pair, or a list that cannot be read."
                )

    described = {"format": format, "encoding": decoder.encoding or "utf-8"}
    return Reader(columns, lambda texts: to_batches(spelled(texts), columns), lambda: described)


def _is_exact(value: object) -> bool:
    """Whether it spells one ID. Of a number such as 5.010, the parser keeps only the value."""
    return type(value) in (str, int) or (isinstance(value, float) and spell(value).isdecimal())


def _spell_text(value: Any) -> str:
    """Chat exports write a text as a list of strings and objects like `{"type": "bold", "text": "a"}`."""
    if not isinstance(value, list) or not any(isinstance(item, dict) for item in value):
        return spell(value)
    parts = (
        item[keys[0]] if isinstance(item, dict) and (keys := named(item, _TEXT_KEYS)) else item
        for item in value
    )
    is_one_line = any(isinstance(item, str) for item in value)
    return ("" if is_one_line else "\n").join(map(_spell_text, parts))


def _spell_record(
    record: Any, column_of: dict[str, str], ids: Collection[str], texts: Collection[str]
) -> dict[str, str]:
    cells: dict[str, str] = {}
    for name, value in _flatten(record):
        column = column_of[name]
        if column in cells:
            raise _BadRecord(f"It has two keys that read as {listing([column])}. Rename one.")
        cell = cells[column] = _spell_text(value) if column in texts else spell(value)
        if column in ids and value is not None and not _is_exact(value):
            raise _BadRecord(f"'{column}' is not a string or a whole number. Write it in quotes.")
        if not cell.isascii():
            cell.encode()
    if cells and not any(map(str.strip, cells.values())):
        raise _BadRecord("All its values are empty. Give it an ID.")
    return cells
