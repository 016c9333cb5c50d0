"""The sheets of an Excel workbook, each as the text that Excel would save: a line for each row, with tabs between."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterable

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from deciban.basics import numerals
from deciban.basics.limits import limits, past
from deciban.basics.packing import PackingError

# XML takes about ten times as many bytes as the same cells do as text, which is then held to the limit itself.
_XML_PER_BYTE = 8
_BYTES_PER_CELL = 4  # of text, at the least, in a table that is not mostly empty
# These two start with a letter and look behind it, since a search for a fixed start is quicker.
_ROW = re.compile(rb"""r(?<=\sr)\s*=\s*["'][A-Za-z]*(\d+)""")
_COLUMN = re.compile(rb"""r(?<=\sr)\s*=\s*["']([A-Za-z]+)""")
_UNUSUAL = rb'(?!c r="|row r="|/|v>)'  # passes quickly over the commonest tags
_ROW_WITHOUT_PLACE = re.compile(rb"<" + _UNUSUAL + rb"(?:\w{1,20}:)?row(?=[\s/>])(?![^<>]*\sr\s*=)")
_CELL_WITHOUT_PLACE = re.compile(rb"<" + _UNUSUAL + rb"(?:\w{1,20}:)?c(?=[\s/>])(?![^<>]*\sr\s*=)")
_ROW_END = re.compile(rb"</(?:\w{1,20}:)?row>")
_FORMULA_WITHOUT_VALUE = re.compile(rb"</f>\s*(?:<v\s*/>|<v></v>)?\s*</c>")
_TEXT_FORMULA_WITHOUT_VALUE = re.compile(rb't="str"[^>]*>\s*<f[^>]*>[^<]*</f>\s*(?:<v\s*/>|<v></v>)\s*</c>')
_DAMAGED = "This workbook is damaged or has a password. Save it again as .xlsx, or save the sheet as CSV UTF-8."


def sheets_of(data: bytes) -> dict[str, bytes]:
    """Those that hold anything, by name, in UTF-8. Raises `PackingError`."""
    try:
        _check_size(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {}
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                sheets[about.name] = _as_text(sheet.to_python(skip_empty_area=False, preserve_errors=True))
            if sum(map(len, sheets.values())) > limits().bytes:
                raise _too_large()
    except PackingError:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise PackingError("bad-encoding", _DAMAGED) from None
    return {name: text for name, text in sheets.items() if text.strip()}


def _check_size(data: bytes) -> None:
    """The library holds a sheet as a full rectangle, so one stray cell far away could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            problem = "This is an archive, or a workbook of a kind that is not read."
            raise PackingError("bad-encoding", f"{problem} Send the table itself, as .xlsx or as CSV UTF-8.")
        if sum(member.file_size for member in archive.infolist()) > _XML_PER_BYTE * limits().bytes:
            raise _too_large()
        cells = 0
        for member in archive.infolist():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise PackingError("bad-encoding", _DAMAGED)
            with archive.open(member) as packed:
                xml = packed.read(member.file_size)
            if b"sheetData" not in xml:
                continue
            cells += _cells_spanned(xml)
            if cells * _BYTES_PER_CELL > limits().bytes:
                raise _too_large("Delete any stray cells far below or beside the table. ")
            if len(_FORMULA_WITHOUT_VALUE.findall(xml)) > len(_TEXT_FORMULA_WITHOUT_VALUE.findall(xml)):
                message = "This workbook has formulas that were never worked out. Open it in a spreadsheet and save it."
                raise PackingError("bad-file", message)


def _cells_spanned(xml: bytes) -> int:
    """At the most. A row or a cell that does not give its place follows the one before it."""
    rows = max((int(row.lstrip(b"0")[:12] or 0) for row in set(_ROW.findall(xml))), default=0)
    columns = max((_column_number(letters) for letters in set(_COLUMN.findall(xml))), default=0)
    rows += len(_ROW_WITHOUT_PLACE.findall(xml))
    if _CELL_WITHOUT_PLACE.search(xml):
        columns += max(len(_CELL_WITHOUT_PLACE.findall(row)) for row in _ROW_END.split(xml))
    return rows * columns


def _too_large(advice: str = "") -> PackingError:
    return PackingError("too-many-bytes", f"The workbook holds too much, counted as text. {advice}{past('bytes')}")


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:12].upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _as_text(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([_cell_text(cell) for cell in row] if any(cell != "" for cell in row) else [] for row in rows)
    return text.getvalue().encode()


def _cell_text(cell: object) -> str:
    """On one line, so that lines are numbered as the sheet's rows are."""
    if isinstance(cell, str):
        return " ".join(cell.splitlines())
    if isinstance(cell, float):
        numeral = numerals.spelt(cell)
        return f"{numeral}0" if numerals.ambiguous_mark(numeral) else numeral  # as text, 1.234 could be over a thousand
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
