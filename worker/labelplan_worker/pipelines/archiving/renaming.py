"""A restore gives every record a new ID, so that it can stand beside its original and name nothing else."""

import re
import secrets
from collections import defaultdict
from collections.abc import Iterator

import orjson
from sqlalchemy import JSON, Connection, Table, select
from sqlalchemy.orm import Session

from labelplan.core.matters import matter_tables, of_corpus, read_rows
from labelplan.tables.base import Base, Owned
from labelplan.tables.keys import ApiKey
from labelplan_worker.pipelines.archiving.container import damaged
from labelplan_worker.pipelines.archiving.rows import Row

# A key's ID only says who did something, and stays as it was.
_OWNED = {
    mapper.class_.noun: mapper.class_
    for mapper in Base.registry.mappers
    if issubclass(mapper.class_, Owned) and mapper.class_ is not ApiKey
}
RECORD_ID = re.compile(f"(?:{'|'.join(_OWNED)})_[0-9a-f]{{24}}")
_RANDOM_DIGITS = 10
_IDS_AT_A_TIME = 500


def record_ids(reading: Connection, corpus_id: str) -> set[str]:
    queries = [
        select(each.c.id).where(of_corpus(each, corpus_id)) for each in matter_tables() if "id" in each.c
    ]
    return {record_id for query in queries for record_id in reading.scalars(query)}


class Renaming:
    def __init__(self, staged: Connection, live: Session, original_id: str, corpus_id: str) -> None:
        own = record_ids(staged, original_id)
        if not all(RECORD_ID.fullmatch(each) for each in own):
            raise damaged("a record's ID is malformed")
        self.new_ids = {each: _afresh(each) for each in own} | {original_id: corpus_id}
        # An edited archive may name another tenant's record. Under a new ID, that names nothing.
        foreign = _existing(live, _mentioned(staged) - own)
        self._replacements = self.new_ids | {each: _afresh(each) for each in foreign}

    def text(self, text: str) -> str:
        return RECORD_ID.sub(lambda found: self._replacements.get(found[0], found[0]), text)

    def row(self, table: Table, row: Row) -> Row:
        renamed = dict(row)
        for name, text in _texts(table, row):
            is_json = isinstance(table.c[name].type, JSON)
            renamed[name] = orjson.loads(self.text(text)) if is_json else self.text(text)
        return renamed


def _afresh(record_id: str) -> str:
    """It keeps the digits of its time, since IDs sort by age."""
    return record_id[:-_RANDOM_DIGITS] + secrets.token_hex(_RANDOM_DIGITS // 2)


def _texts(table: Table, row: Row) -> Iterator[tuple[str, str]]:
    for name in row:
        if table.c[name].info.get("verbatim"):
            continue
        if isinstance(table.c[name].type, JSON):
            yield name, orjson.dumps(row[name]).decode()
        elif isinstance(row[name], str):
            yield name, row[name]


def _mentioned(staged: Connection) -> set[str]:
    return {
        found
        for table in matter_tables()
        for row in read_rows(staged, table)
        for _, text in _texts(table, row)
        for found in RECORD_ID.findall(text)
    }


def _existing(live: Session, ids: set[str]) -> Iterator[str]:
    by_noun = defaultdict(list)
    for each in ids:
        by_noun[each.rpartition("_")[0]].append(each)
    for noun, asked in by_noun.items():
        key = _OWNED[noun].id
        for start in range(0, len(asked), _IDS_AT_A_TIME):
            yield from live.scalars(select(key).where(key.in_(asked[start : start + _IDS_AT_A_TIME])))
