"""What is kept of one file for search: packed columns that an index only has to join."""

from enum import IntFlag

from msgspec import Struct

FORMAT = "3"
"""Changes whenever the same file would give another digest."""


class Mark(IntFlag):
    """What a file, a chunk or a definition is."""

    FUNCTION = 1
    TYPE = 2
    GUESSED = 4  # found by its look, so the graph does not hold it
    PREAMBLE = 8  # imports or a licence
    TEST = 16
    ASIDE = 32  # an example, a benchmark, or generated
    NOT_CODE = 64  # prose, data or styles


class Digest(Struct, array_like=True, gc=False):
    """Each field is an array, of the item type in `COLUMNS`. A term is a 32-bit hash.

    Terms come row after row, and a `_sizes` column says how many belong to each row.
    """

    # One row for the file.
    key: bytes
    file_marks: bytes
    stem_terms: bytes
    folder_terms: bytes
    # A row for each chunk.
    spans: bytes  # first and last line
    chunk_marks: bytes
    chunk_definitions: bytes  # -1 outside any
    lengths: bytes
    body_sizes: bytes
    body_terms: bytes
    body_counts: bytes
    # A row for each definition.
    ids: bytes  # each ends in a NUL, as do the names
    names: bytes
    lines: bytes
    marks: bytes
    name_sizes: bytes
    name_terms: bytes
    owner_sizes: bytes
    owner_terms: bytes
    doc_sizes: bytes
    doc_terms: bytes


_NOT_32_BITS = {"key": "q", "chunk_definitions": "i"} | dict.fromkeys(
    ["file_marks", "chunk_marks", "marks", "body_counts", "ids", "names"], "B"
)
COLUMNS = {name: _NOT_32_BITS.get(name, "I") for name in Digest.__struct_fields__}
"""Type codes, which `array` and NumPy read alike."""
