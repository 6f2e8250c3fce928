"""The one tokeniser: texts of any language as sequences of words.

A word is a run of two or more letters, digits or marks, in any case. Scripts that put no spaces between
words yield overlapping pairs of characters instead, as Lucene's CJK analyser does.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numpy.typing import NDArray

Indices = NDArray[np.int32]

_BATCH_CHARACTERS = 1 << 22
_LONGEST_WORD = 30
_ASCII_FOLDING = bytes(b if b > 127 else ord(chr(b).lower() if chr(b).isalnum() else " ") for b in range(256))
# Invisible characters, the Arabic stretching stroke, and the optional vowel signs of Arabic and Hebrew.
_IGNORED = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640[\p{Mn}&&[\u0591-\u06ed]]]", regex.V1)
_SYMBOL = regex.compile(r"™|℠|№")
# Letters that writers use for each other, and the dot that folding leaves on a Turkish İ.
_VARIANTS = str.maketrans("أإآٱىیکةёı", "ااااييكهеi", "\u0307")
# Korean has spaces, but joins particles to its words.
_UNSPACED = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}]]"
)
_STARTS_UNSPACED = regex.compile(_UNSPACED, regex.V1)
_RUNS = regex.compile(rf"({_UNSPACED}+)|([[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]{{2,}})", regex.V1)


@dataclass(frozen=True)
class Tokens:
    """N texts as indices into a vocabulary of their own."""

    words: pa.Array
    """The distinct words, sorted."""
    indices: Indices
    """Each token's word, in reading order."""
    bounds: Indices
    """N + 1 offsets of the texts among the tokens."""

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def rows(self) -> Indices:
        """Each token's text."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.bounds))


def tokenize(texts: Sequence[str]) -> Tokens:
    """Cut the texts at ASCII gaps with array operations, then analyse each distinct piece once."""
    encoded = [text.encode(errors="replace").translate(_ASCII_FOLDING) for text in texts]
    pieces = pc.ascii_split_whitespace(pa.array(encoded, pa.binary()).view(pa.string()))
    distinct = pieces.values.dictionary_encode()
    analysed = _analyse(distinct.dictionary)
    words, indices = sorted_distinct(analysed.values)
    by_piece = pa.ListArray.from_arrays(analysed.offsets, indices).take(distinct.indices)
    return Tokens(words, by_piece.values.to_numpy(), by_piece.offsets.take(pieces.offsets).to_numpy())


def sorted_distinct(words: pa.Array) -> tuple[pa.Array, Indices]:
    """Return the distinct words in order, and the index of each given word among them."""
    encoded = words.dictionary_encode()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return encoded.dictionary.take(order), ranks[encoded.indices.to_numpy()]


def in_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Yield at least one batch, each small enough to tokenise in little memory."""
    batch: list[str] = []
    characters = 0
    for text in texts:
        if characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
        batch.append(text)
        characters += len(text)
    yield batch


def _analyse(pieces: pa.Array) -> pa.Array:
    """Return each piece's list of words. Most pieces are an ASCII word as they stand."""
    is_word = np.asarray(pc.and_(pc.string_is_ascii(pieces), pc.greater(pc.binary_length(pieces), 1)))
    others = np.flatnonzero(~is_word)
    alone = pa.ListArray.from_arrays(np.arange(len(pieces) + 1, dtype=np.int32), pieces)
    analysed = pa.array(map(_words_of, pieces.take(others).to_pylist()), alone.type)
    sources = np.arange(len(pieces))
    sources[others] = len(pieces) + np.arange(len(others))
    return pa.concat_arrays([alone, analysed]).take(sources)


def _words_of(piece: str) -> list[str]:
    # Normalising would spell these symbols out, as letters of the word beside them.
    piece = unicodedata.normalize("NFKC", _SYMBOL.sub(" ", _IGNORED.sub("", piece)))
    words = []
    for unspaced, word in _RUNS.findall(piece.casefold().translate(_VARIANTS)):
        words += [word] if word else [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
    return words


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _STARTS_UNSPACED.match(word) is not None


def subwords(words: pa.Array) -> tuple[NDArray[np.intp], pa.Array]:
    """Return the character 4-grams that forms of a word share (McNamee and Mayfield, 2004), by their words.

    The first array has each one's index among the words. Numbers have none; unspaced pairs have characters.
    """
    lengths = pc.utf8_length(words).to_numpy()
    is_pair = (lengths <= 2) & (lengths < pc.binary_length(words).to_numpy())
    is_pair[is_pair] = [is_unspaced(word) for word in words.filter(is_pair).to_pylist()]
    is_padded = (lengths <= _LONGEST_WORD) & ~is_pair & ~are_numbers(words)
    padded = pc.binary_join_element_wise("", words, "", " ")
    owners, parts = [], []
    for spelled, width, counts in ((words, 1, lengths * is_pair), (padded, 4, (lengths - 1) * is_padded)):
        for at in range(counts.max(initial=1)):
            owners.append(np.flatnonzero(counts > at))
            parts.append(pc.utf8_slice_codeunits(spelled.take(owners[-1]), at, at + width))
    return np.concatenate(owners), pa.concat_arrays(parts)


def are_numbers(words: pa.Array) -> NDArray[np.bool_]:
    """A word that starts with a digit counts as one."""
    return np.asarray(pc.utf8_is_digit(pc.utf8_slice_codeunits(words, 0, 1)))
