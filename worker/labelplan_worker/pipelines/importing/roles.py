"""In an update, a column keeps the role that it had in the corpus's earlier imports."""

from dataclasses import replace
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.errors import InvalidInput
from labelplan.features.imports.schemas import ImportOptions
from labelplan.loadfiles import headers
from labelplan.loadfiles.documents import DocumentReader
from labelplan.loadfiles.mapping import ColumnMapping
from labelplan.tables.corpora import Corpus
from labelplan.tables.imports import Import


def mapping_for_update(
    db: Session, corpus: Corpus, reader: DocumentReader, options: ImportOptions
) -> ColumnMapping:
    mapping = reader.mapping
    reports = db.scalars(select(Import.report).where(Import.corpus_id == corpus.id)).all()
    earlier = [report["mapping"] for report in reports if not report["dry_run"]]
    if options.text_columns is None and mapping.text_columns:
        _refuse_doubtful_text(mapping.text_columns[0], corpus, [each["text_columns"] for each in earlier])
    _refuse_lost_roles(mapping, corpus, options, earlier)

    def column_for(role: str, recognised: str | None) -> str | None:
        if role in options.model_fields_set:
            return recognised
        known = {headers.key(each[role]) for each in earlier if each[role]}
        return next(iter(headers.named(reader.table.columns, known)), recognised)

    return replace(
        mapping,
        family_column=column_for("family_column", mapping.family_column),
        parent_column=column_for("parent_column", mapping.parent_column),
    )


def _refuse_doubtful_text(column: str, corpus: Corpus, earlier: list[list[str]]) -> None:
    """A column such as `Message` is taken for the text where the file has no better one."""
    is_field = bool(headers.named(corpus.fields, {headers.key(column)}))
    is_piece = any(len(names) > 1 and headers.named(names, {headers.key(column)}) for names in earlier)
    if is_field or is_piece:
        role = "a field" if is_field else "only a part of the text"
        raise InvalidInput(
            f"The column {column!r} looks like the text, but in this corpus it is {role}. Nothing was "
            "imported. Name the new text's columns in options.text_columns, or make that empty and list the "
            "fields in options.field_columns."
        )


def _refuse_lost_roles(
    mapping: ColumnMapping, corpus: Corpus, options: ImportOptions, earlier: list[dict[str, Any]]
) -> None:
    """Such a column would become a new field, and the text or vector that it was to mend would stay."""
    known = {headers.key(name) for name in corpus.fields}
    new_fields = [name for name in mapping.field_columns if headers.key(name) not in known]
    used = {
        "text_columns": [name for each in earlier for name in each["text_columns"]],
        "vector_column": [each["vector_column"] for each in earlier if each["vector_column"]],
    }
    for option, names in used.items():
        lost = headers.named(new_fields, set(map(headers.key, names)))
        if lost and options.field_columns is None:
            raise InvalidInput(
                f"An earlier import had the column {lost[0]!r} in options.{option}. Nothing was imported. "
                "Name it there again, or list it in options.field_columns to store it as a field."
            )
