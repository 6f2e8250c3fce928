"""Which cells of the ID column can serve as IDs."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.loadfiles import headers
from labelplan.loadfiles.mapping import ColumnMapping
from labelplan.loadfiles.options import DocumentOptions
from labelplan.loadfiles.rows import Mask, Rows, as_mask, is_blank
from labelplan.loadfiles.tables import Table

MAX_ID_BYTES = 1000
_CONTROL = r"[\x00-\x1f\x7f\x{feff}]"
_TOTALS = r"(?i)^\s*(grand |sub-?)?(totals?|sum)\s*:?\s*$"
_ROUNDED = r"^\d(\.\d+)?e\+\d\d+$"
_CODE = r"^[!-~]*\d[!-~]*$"
_FILE_NAME = r"\.[a-zA-Z]\w{1,3}$"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_PHRASE = rf"[\pL\pM][,.]? \pL*[\p{{Ll}}\p{{Lo}}]|{_UNSPACED}{{4}}"
# Four words in lower case, nine of any kind, or three and a full stop; and the like without spaces.
_SENTENCE = (
    r"( [\p{Ll}\p{Lo}].*){4}|(\S\s+\pL.*){8}|\pL \S+ .*[\p{Ll}\p{Lo}\pM\d][.!?؟।]$"
    rf"|{_UNSPACED}[。！？]|({_UNSPACED}[，、ー]?){{16}}"
)
_TEXT_FAULT = (
    "The ID reads like text. Look for swapped columns, or for a line break without quotes in the row above. "
    "If it is the ID, turn on options.allow_text_ids."
)


class IdChecker:
    def __init__(self, table: Table, mapping: ColumnMapping, options: DocumentOptions) -> None:
        self.first_rows: dict[str, int] = {}
        self._faults = table.faults
        self._mapping = mapping
        self._format = table.describe()["format"]
        self._allows_text = options.allow_text_ids or self._format == "files"
        # How many more of the IDs so far are codes, such as ABC001, than are not.
        self._code_majority = 0
        self._starts_with_code: bool | None = None
        self._has_seen_text = False

    def check(self, rows: Rows) -> Mask:
        """Marks the rows whose ID is valid and new. The others go to the faults."""
        column = self._mapping.id_column
        ids = rows.columns[column]
        is_long = pc.binary_length(ids).to_numpy() > MAX_ID_BYTES
        is_valid = np.ones(len(rows), bool)
        for flags, fault in (
            (is_blank(ids), "The ID is empty. Give each row one."),
            (is_long, f"The ID is longer than {MAX_ID_BYTES:,} bytes. Look for swapped columns."),
            (_matches(ids, _CONTROL), "The ID holds a line break or another control character. Remove it."),
            (self._is_rounded(ids), "The ID is a number too long to keep all its digits. Export it as text."),
            (self._is_row_of_totals(rows), "It looks like a row of totals, not a document. Remove it."),
            (self._is_text(rows, ~is_long), _TEXT_FAULT),
        ):
            for row in rows.numbers[flags & is_valid]:
                self._faults.add(row, fault, column=column)
            is_valid &= ~flags
        names, numbers = ids.filter(is_valid).to_pylist(), rows.numbers[is_valid]
        firsts = np.fromiter(map(self.first_rows.setdefault, names, numbers.tolist()), np.int64, len(names))
        for index in np.flatnonzero(firsts != numbers):
            fault = f"The ID is repeated: row {firsts[index]} has it too. Keep one of them."
            self._faults.add(numbers[index], fault, column=column, id=names[index])
        is_valid[is_valid] = firsts == numbers
        return is_valid

    def _is_rounded(self, ids: pa.Array) -> Mask:
        return _matches(ids, _ROUNDED) if self._format in ("xlsx", "parquet") else np.zeros(len(ids), bool)

    def _is_row_of_totals(self, rows: Rows) -> Mask:
        flags = _matches(rows.columns[self._mapping.id_column], _TOTALS)
        for name in self._mapping.text_columns:
            flags = flags & as_mask(pc.equal(rows.columns[name], ""))
        return flags & (self._format in ("delimited", "xlsx"))

    def _is_text(self, rows: Rows, is_short: Mask) -> Mask:
        column = self._mapping.id_column
        is_code = _matches(rows.columns[column], _CODE)
        if self._starts_with_code is None:
            self._starts_with_code = bool(is_code[0])
        self._code_majority += 2 * int(is_code.sum()) - len(rows)
        flags: Mask = is_short & ~is_code & (not self._allows_text)
        if not flags.any():
            return flags
        suspects = rows.keep(flags)
        ids = suspects.columns[column]
        text_columns = self._mapping.text_columns
        texts = suspects.columns[text_columns[-1]] if text_columns else pa.repeat("", len(ids))
        has_codes = self._format == "delimited" and (self._starts_with_code or self._code_majority >= 0)
        is_phrase = _matches(ids, _PHRASE)
        is_wordy = is_phrase | _matches(ids, r"\S\s+\S+\s+\S")
        is_beside_code = _matches(texts, _CODE) & (pc.binary_length(texts).to_numpy() <= 40)
        is_swapped = is_beside_code & (is_wordy | bool(self._starts_with_code))
        # A line break without quotes starts a row in mid-sentence, among rows whose IDs are codes.
        is_broken_off = has_codes & (is_phrase | as_mask(pc.starts_with(texts, " ")))
        # Whoever names a column of titles as the ID means it.
        is_usual = bool(headers.named([column], headers.ID | headers.SECOND_CHOICE_ID))
        is_sentence = is_usual & _matches(ids, _SENTENCE)
        is_name = _matches(ids, _FILE_NAME)
        is_text = is_swapped | ((is_broken_off | is_sentence) & ~is_name)
        # Where some text has landed among the IDs, a "Thanks" or an "OK" is text too.
        self._has_seen_text |= bool(is_text.any())
        flags[flags] = is_text | (self._has_seen_text & (is_beside_code | (has_codes & ~is_name)))
        return flags


def _matches(cells: pa.Array, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(cells, pattern))
