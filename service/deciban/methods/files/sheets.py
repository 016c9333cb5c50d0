"""What every reader of a table needs: its header, and its rows at full width."""

import csv
from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from deciban.basics.delimited import FileError, Row, Sheet, as_utf_8, first_row, is_workbook, read_sheet, sheets_in
from deciban.basics.diagnostics import listed, shown
from deciban.basics.grids import Grid, RaggedRows
from deciban.basics.limits import limits, past
from deciban.methods.files.nomenclature import speaks_of_dna
from deciban.methods.files.unused import Kind, Part

Content = TypeVar("Content")


class NoTableError(FileError):
    """The text holds no table of the kind that was sought, rather than a faulty one."""


def from_any_sheet(
    data: bytes,
    read: Callable[[bytes], Content],
    choose: Callable[[list[str]], str],
    read_other: Callable[[bytes], object],
) -> tuple[str, Content, list[Part]]:
    """What `read` makes of a text, or of a workbook's sheet: the sheet's name, its content, and the other sheets.

    `choose` is asked which to take if several hold such a table, even a faulty one. `read_other` reads the other kind
    of table that a workbook of DNA data may hold.
    """
    if not is_workbook(data):
        return "", read(as_utf_8(data)), []
    sheets = sheets_in(data)
    outcomes: dict[str, Content | FileError] = {}
    for name, text in sheets.items():
        try:
            outcomes[name] = read(text)
        except FileError as error:
            outcomes[name] = error
    tables = [name for name, outcome in outcomes.items() if not isinstance(outcome, NoTableError)]
    chosen = choose(tables) if len(tables) > 1 else (tables or list(sheets))[0]
    content = outcomes[chosen]
    if isinstance(content, FileError):
        if len(sheets) > 1:
            content.message = f"In the sheet {shown(chosen)}: {content.message}"
        raise content
    others = [name for name in sheets if name != chosen]
    harmless = [name for name in others if name in tables or not _may_hide_data(sheets[name], read_other)]
    return chosen, content, [Part(Kind.SHEET, name, name in harmless) for name in others]


def _may_hide_data(text: bytes, read_other: Callable[[bytes], object]) -> bool:
    """Whether a sheet speaks of DNA, yet is no table of the other kind."""
    try:
        read_other(text)
    except NoTableError:
        return speaks_of_dna(text)
    except FileError:  # its faults are told if it is used
        return False
    return False


def sheet_of(data: bytes, is_header: Callable[[list[str]], bool], expected: str) -> Sheet:
    """The file's table. `expected` says what its header would look like."""
    refuse_familias_project(data)
    sheet = read_sheet(data, is_header)
    if sheet is None:
        raise NoTableError("bad-file", f"No header row was found. {what_was_seen(data)} {expected}")
    return sheet


def what_was_seen(data: bytes) -> str:
    """A sentence on a file whose layout is not understood."""
    if data.lstrip().startswith(b"<"):
        return "The file is XML."
    row = first_row(data)
    if row is None:
        return "The file is empty."
    return f"Line {row.line} holds {listed([cell for cell in row.cells if cell], 8)}."


def full_rows(sheet: Sheet, width: int = 0) -> Iterator[Row]:
    """Each with a cell for every column. The header may come again, where exports were pasted together."""
    width = width or len(sheet.header.cells)
    for line, cells in sheet.rows():
        if len(cells) > width:
            raise _too_wide(len(cells), width, line)
        if cells != sheet.header.cells:
            yield Row(line, cells + [""] * (width - len(cells)))


def grid_of(sheet: Sheet, width: int = 0) -> Grid:
    """The same rows as `full_rows` gives, as arrays."""
    header = sheet.header.cells
    width = width or len(header)
    try:
        ragged = RaggedRows.of(sheet.written_rows())
    except csv.Error:
        deque(sheet.rows(), maxlen=0)  # which raises the same fault, with its line
        raise
    widths = ragged.filled_widths()
    is_below = (ragged.lines > sheet.header.line) & (widths > 0)
    for row in np.flatnonzero(is_below & (widths > width))[:1]:
        raise _too_wide(int(widths[row]), width, int(ragged.lines[row]))
    if int(is_below.sum()) * width > limits().bytes:  # written in full, each cell would take a byte or more
        raise FileError("too-large", f"This table has {int(is_below.sum()) * width:,} cells. {past('bytes')}")
    grid = ragged.grid(is_below, width)
    is_header = grid.holds(len(header) - 1, header[-1])
    for row in np.flatnonzero(is_header).tolist():
        is_header[row] = grid.row(row) == header + [""] * (width - len(header))
    return grid.only(~is_header) if is_header.any() else grid


def _too_wide(cells: int, width: int, line: int) -> FileError:
    return FileError("bad-file", f"This row has {cells} cells, and the header has {width}.", line)


def refuse_familias_project(data: bytes) -> None:
    if b"Output from Familias" in data[:100]:
        raise FileError(
            "unsupported",
            "This is a Familias project (.fam), which is a whole case. Evaluate it by itself, or convert it to a "
            "case and take its frequencies and genotypes from there.",
            1,
        )
