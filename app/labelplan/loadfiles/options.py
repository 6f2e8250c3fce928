"""What a user may say about a file. Whatever is left out is recognised from the file."""

import codecs
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints, field_validator, model_validator

from labelplan.kit.bounded import Bounded
from labelplan.loadfiles.encoding import codec_of

Name = Annotated[str, StringConstraints(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
Format = Literal["delimited", "json", "jsonl", "xlsx", "parquet", "files"]


class TableOptions(Bounded):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Format | None = Field(default=None, description="`files` is mail, or a ZIP of texts and mail.")
    encoding: Name | None = Field(
        default=None, description="Of the file, and of the texts, mail and names in a ZIP."
    )
    name_encoding: Name | None = Field(default=None, description="Of the names in a ZIP, if it differs.")
    separator: str | None = Field(default=None, pattern=r"^[^\r\n\x00]$")
    quote: str | None = Field(
        default=None, pattern=r"^[^\r\n\x00 ]?$", description="Empty if nothing is quoted."
    )
    header_row: int | None = Field(default=None, ge=1, le=100, description="The row that names the columns.")
    columns: list[Annotated[str, StringConstraints(max_length=1000)]] | None = Field(
        default=None,
        min_length=1,
        description="The columns of a file that has no header. An empty name skips one.",
    )
    sheet: Name | None = Field(default=None, description="The sheet of a workbook.")
    load_file: Name | None = Field(
        default=None, description="The load file's path, in a ZIP that has several."
    )

    @field_validator("encoding", "name_encoding")
    @classmethod
    def _is_text_encoding(cls, encoding: str | None) -> str | None:
        if encoding is None:
            return None
        try:
            "a".encode(encoding)
        except (LookupError, ValueError):
            if codec := codec_of(encoding):
                return codec
            raise ValueError("is not a known encoding; examples are utf-16-le, cp1251, shift_jis") from None
        return codecs.lookup(encoding).name

    @model_validator(mode="after")
    def _delimiters_differ(self) -> "TableOptions":
        if self.separator is not None and self.separator == self.quote:
            raise ValueError("separator and quote must differ")
        return self


class DocumentOptions(TableOptions):
    id_column: Name | None = None
    allow_text_ids: bool = Field(default=False, description="Accept IDs that read like running text.")
    text_columns: list[Name] | None = Field(
        default=None, description="Joined by a blank line, in this order. An empty list imports no text."
    )
    text_is_path: bool | None = Field(
        default=None, description="Whether the text is in files that a column names."
    )
    vector_column: Name | None = None
    family_column: Name | None = Field(
        default=None, description="Holds one value for all members of a family."
    )
    parent_column: Name | None = Field(default=None, description="Holds the ID of the document's parent.")
    field_columns: list[Name] | None = Field(default=None, description="The fields to keep; by default all.")
