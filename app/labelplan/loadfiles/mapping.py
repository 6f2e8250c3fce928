"""Which column plays which part."""

from dataclasses import dataclass

from labelplan.errors import InvalidInput
from labelplan.loadfiles import headers
from labelplan.loadfiles.options import DocumentOptions
from labelplan.loadfiles.tables import Table


@dataclass(frozen=True)
class ColumnMapping:
    """Named as the options are, so that an echoed mapping can be edited and sent back."""

    id_column: str
    text_columns: list[str]
    vector_column: str | None
    family_column: str | None
    parent_column: str | None
    field_columns: list[str]


def map_columns(table: Table, options: DocumentOptions) -> ColumnMapping:
    """An option given as null, as against left out, turns that part off."""
    id_column = table.id_column(options.id_column)

    def optional(option: str, usual: frozenset[str]) -> str | None:
        if chosen := getattr(options, option):
            return table.column(chosen, option)
        if option in options.model_fields_set:
            return None
        # Platforms export several family columns side by side, which say the same.
        return next((name for name in headers.named(table.columns, usual) if name != id_column), None)

    if options.text_columns is None:
        text = table.recognise("the text", "text_columns", headers.TEXT, headers.SECOND_CHOICE_TEXT)
        text_columns = [text] if text and text != id_column else []
    else:
        text_columns = list(
            dict.fromkeys(table.column(name, "text_columns") for name in options.text_columns)
        )
    vector_column = optional("vector_column", headers.VECTOR)
    taken = [id_column, *text_columns, *filter(None, [vector_column])]
    if len(set(taken)) < len(taken):
        raise InvalidInput("options: id_column, text_columns and vector_column must name different columns.")

    if options.field_columns is None:
        # Whoever asks for no text must not find it stored as a field.
        declined = headers.TEXT | headers.SECOND_CHOICE_TEXT if options.text_columns == [] else frozenset()
        left_out = {
            *taken,
            *(name for name in table.columns if headers.named(name.split(".")[-1:], declined)),
        }
        fields = [name for name in table.columns if name not in left_out]
    else:
        fields = list(dict.fromkeys(table.column(name, "field_columns") for name in options.field_columns))
    family, parent = optional("family_column", headers.FAMILY), optional("parent_column", headers.PARENT)
    return ColumnMapping(id_column, text_columns, vector_column, family, parent, fields)
