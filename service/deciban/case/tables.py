"""A node's table, in the three forms that it takes."""

import functools
import struct
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import msgspec
import numpy as np

from deciban.case.cells import Cell, Expressions
from deciban.case.choices import StateChoice


class PlainTable(msgspec.Struct, gc=False):
    """Rows of equal length that hold only numbers, as nearly all do. It goes to the engine as it is."""

    height: int
    width: int
    doubles: bytes  # the numbers, packed row after row
    _rows: list[list[float]] | None = None

    @property
    def rows(self) -> Sequence[Sequence[float]]:
        """Made when they are first wanted, which an answer alone never does."""
        if self._rows is None:
            self._rows = np.frombuffer(self.doubles).reshape(self.height, self.width).tolist()
        return self._rows


class OrderedTable(NamedTuple):
    """Rows in order, with an expression among them or of unequal lengths."""

    rows: Sequence[Sequence[Cell]]


class NamedRow(NamedTuple):
    given: Mapping[str, StateChoice]  # by parent
    probabilities: Mapping[str, Cell] | None  # by state
    utility: Cell | None
    source: str | None

    @property
    def cells(self) -> list[Cell]:
        return list((self.probabilities or {}).values()) if self.utility is None else [self.utility]


class NamedTable(NamedTuple):
    rows: Sequence[NamedRow]


Table = PlainTable | OrderedTable | NamedTable
NO_TABLES: Mapping[int, PlainTable] = MappingProxyType({})

# What was counted for one written row: in the order of the states, or by state. None is a state that cannot happen.
RowCounts = Sequence[float | None] | Mapping[str, float | None]


def plain_table(height: int, width: int, cells: Sequence[float]) -> PlainTable:
    return PlainTable(height, width, _packer(len(cells))(*cells))


def read_table(rows: list[Any], expressions: Expressions) -> Table:
    if isinstance(rows[0], dict):
        return NamedTable([_named_row(row, expressions) for row in rows])
    width = len(rows[0])
    cells: list[Any] = []
    for row in rows:
        if len(row) != width:
            return _ordered_table(rows, expressions)
        cells += row
    try:
        return plain_table(len(rows), width, cells)
    except struct.error:  # a cell is an expression
        return _ordered_table(rows, expressions)


def _ordered_table(rows: list[list[float | str]], expressions: Expressions) -> OrderedTable:
    return OrderedTable([[expressions.cell(cell) for cell in row] for row in rows])


@functools.lru_cache(maxsize=256)
def _packer(count: int) -> Callable[..., bytes]:
    return struct.Struct(f"{count}d").pack


def _named_row(row: dict[str, Any], expressions: Expressions) -> NamedRow:
    given = {parent: StateChoice.of(choice) for parent, choice in row.get("given", {}).items()}
    if "utility" in row:
        return NamedRow(given, None, expressions.cell(row["utility"]), row.get("source"))
    probabilities = {state: expressions.cell(cell) for state, cell in row["probabilities"].items()}
    return NamedRow(given, probabilities, None, row.get("source"))
