"""DNA profiles from a CODIS message, or from a table in any of the `layouts`."""

import re
from itertools import islice
from typing import NoReturn

from deciban.basics.delimited import FileError, Sheet, read_sheet
from deciban.basics.diagnostics import listed, shown
from deciban.methods.files.calls import Samples, samples_of
from deciban.methods.files.codis import read_codis
from deciban.methods.files.frequency_layouts import read_entries
from deciban.methods.files.layouts import column_per_sample, headings, row_per_locus, row_per_sample
from deciban.methods.files.long_form import Reading
from deciban.methods.files.nomenclature import is_repeat_number, locus_key
from deciban.methods.files.sheets import NoTableError, from_any_sheet, refuse_familias_project, what_was_seen
from deciban.methods.files.unused import unused_title

_LAYOUTS = (
    "A table of profiles has the columns Sample Name, Marker, Allele 1, Allele 2 and so on; or Sample Name and then "
    "the loci; or Marker and then the people."
)
_FRACTION = re.compile(r"0?[.,]\d+|[\d.,]+(E-\d+| ?%)", re.IGNORECASE)
_CELLS_TO_JUDGE_BY = 10


def read_profiles(data: bytes) -> Samples:
    _, reading, other_sheets = from_any_sheet(data, read_calls, _refuse_several_sheets, _read_frequencies)
    return samples_of(reading._replace(unused=reading.unused + other_sheets))


def _read_frequencies(text: bytes) -> object:
    return read_entries(text, population=None)


def read_calls(text: bytes) -> Reading:
    return read_codis(text) if text.lstrip().startswith(b"<") else _read_table(text)


def _refuse_several_sheets(names: list[str]) -> NoReturn:
    problem = f"The sheets {listed(names)} each seem to hold profiles."
    raise FileError("bad-file", f"{problem} Put them all on one, or save the one that is meant as a file of its own.")


def _read_table(data: bytes) -> Reading:
    refuse_familias_project(data)
    sheet = read_sheet(data, _is_header)
    if sheet is None:
        problem = "No header row was found."
        if read_sheet(data, lambda cells: locus_key(cells[0]) == "ALLELE" and len(cells) > 1):
            problem = "This looks like a table of frequencies, where profiles belong."
        raise NoTableError("bad-file", f"{problem} {what_was_seen(data)} {_LAYOUTS}")
    header = sheet.header.cells
    keys = [locus_key(heading) for heading in header]
    _refuse_frequencies(sheet, keys)
    has_names_above = _has_names_above(sheet, keys)
    title = unused_title(sheet, kept=int(has_names_above))
    if has_names_above:
        reading = column_per_sample.read(sheet, sheet.title[-1].cells)
    elif headings.MARKER.isdisjoint(keys):
        reading = row_per_sample.read(sheet)
    elif any(headings.ALLELE.fullmatch(key) for key in keys):
        reading = row_per_locus.read(sheet)
    else:
        reading = column_per_sample.read(sheet, header)
    if not len(reading.calls.samples):
        problem = f"No profile was found under the header {listed([heading for heading in header if heading], 8)}."
        raise NoTableError("bad-file", f"{problem} {_LAYOUTS}", sheet.header.line)
    return reading._replace(unused=title + reading.unused)


def _is_header(cells: list[str]) -> bool:
    keys = [locus_key(cell) for cell in cells]
    has_alleles = any(headings.ALLELE.fullmatch(key) for key in keys)
    if not headings.MARKER.isdisjoint(keys):
        has_people = len(keys) > 1 and set(keys).isdisjoint(headings.SAMPLE)
        return has_alleles or has_people
    if len(cells) < 2 or has_alleles or any(is_repeat_number(cell) for cell in cells):
        return False
    return keys[0] in headings.SURE_SAMPLE or any(headings.names_a_locus(cell) for cell in cells)


def _refuse_frequencies(sheet: Sheet, keys: list[str]) -> None:
    """They would pass for one sample that has every allele or, under a blank heading, for a sample for each allele."""
    if not set(keys).isdisjoint(headings.SAMPLE):
        return
    for column, (heading, key) in enumerate(zip(sheet.header.cells, keys, strict=True)):
        if "ALLELE" in keys:
            is_headed_so = key.startswith(("FREQ", "COUNT", "ALLELEFREQ")) or key == "LUS"
            is_telling = is_headed_so or (not headings.NOT_AN_ALLELE.fullmatch(key) and _holds_fractions(sheet, column))
        else:
            is_telling = not keys[0] and headings.names_a_locus(heading) and _holds_fractions(sheet, column)
        if is_telling:
            problem = f"The column {shown(heading)} shows this to be a table of frequencies, where profiles belong."
            raise NoTableError("wrong-data", problem, sheet.header.line)


def _holds_fractions(sheet: Sheet, column: int) -> bool:
    """Whether most of its first cells, but for zeros, are between 0 and 1."""
    cells = (row.cells[column] for row in sheet.rows() if column < len(row.cells))
    first_cells = list(islice((cell for cell in cells if cell.strip("0.,")), _CELLS_TO_JUDGE_BY))
    return 2 * sum(bool(_FRACTION.fullmatch(cell)) for cell in first_cells) > len(first_cells)


def _has_names_above(sheet: Sheet, keys: list[str]) -> bool:
    """Whether the header is Marker, Allele 1, Allele 2, Allele 1 and so on, under a row of people's names."""
    alleles = keys[1:]
    if keys[0] not in headings.MARKER or not all(headings.ALLELE.fullmatch(key) for key in alleles):
        return False
    names = sheet.title[-1].cells[1:] if sheet.title else []
    people = {name for name in names if name}
    if len(people) > 1 and names[0]:
        return True
    if len(set(alleles)) < len(alleles) > 2 and len(set(alleles)) > 1:
        problem = "The headings of alleles start again, as if for another person."
        advice = "Write each person's name over that person's first column."
        raise FileError("bad-file", f"{problem} {advice}", sheet.header.line)
    return False
