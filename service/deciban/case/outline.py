"""A case with its large tables of plain numbers kept apart, so that the schema need not visit every cell."""

from collections.abc import Mapping
from typing import NamedTuple

from deciban.basics import json_text
from deciban.case import shape
from deciban.case.document import Json
from deciban.case.tables import PlainTable, plain_table

LEAST_BYTES_PER_FIELD = 150  # on average. A case with fewer has only small tables, and is read sooner whole.


class Outline(NamedTuple):
    document: Json  # it has passed the schema. Each table that is kept apart has a stand-in there.
    tables: Mapping[int, PlainTable]  # by the position of the node
    data: bytes

    def whole(self) -> Json:
        """The document with its tables."""
        document: Json = json_text.trusted(self.data)
        return document


def outline_of(data: bytes) -> Outline | None:
    """None if its tables are small, or if it has any fault of bytes or shape: reading it whole will say where."""
    has_large_tables = len(data) >= LEAST_BYTES_PER_FIELD * data.count(b":")
    parts = json_text.without_tables(data) if has_large_tables else None
    if not parts:
        return None
    document, grids = parts
    if not shape.conforms(document):
        return None
    return Outline(document, {position: plain_table(*grid) for position, grid in grids.items()}, data)
