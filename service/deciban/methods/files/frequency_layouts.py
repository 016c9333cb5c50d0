"""The layouts of a table of allele frequencies or counts. Each is brought to one long form, a list of entries."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from deciban.basics.delimited import SUMMARIES, FileError, Row, Sheet, read_sheet
from deciban.basics.diagnostics import listed, shown, suggestion
from deciban.methods.files.layouts.headings import SAMPLE, names_a_locus
from deciban.methods.files.nomenclature import USUAL_ALLELES, allele_name, is_known_locus, is_repeat_number, locus_key
from deciban.methods.files.sheets import NoTableError, full_rows, refuse_familias_project, what_was_seen
from deciban.methods.files.unused import Kind, Part, unused_columns, unused_title

ALLELES_COUNTED = "N"  # the allele's name in an entry that gives the number of alleles counted
OTHER_NAMES_OF_N = ("NALLELES", "N_ALLELES", "2N")  # of such a row, or of a column
PEOPLE_COUNTED = "\0people"  # and in one that gives the number of people, which no file can spell

_ALLELE = {"ALLELE", "ALLELES"}
_LOCUS = {"LOCUS", "MARKER", "SYSTEM"}
_FREQUENCY = {"FREQUENCY", "FREQ", "FREQUENCIES", "ALLELEFREQUENCY"}
_COUNT = {"COUNT", "COUNTS", "ALLELECOUNT"}
_POPULATION = {"POPULATION", "POP"}
_HARMLESS = re.compile(r"COUNTS?|ALLELECOUNT|NOTES?|COMMENTS?|REMARKS?|SOURCE|REFERENCE|KIT|LUS|BP|SIZE|LENGTH")
_OF_SAMPLES = re.compile(r"(SAMPLE|SPECIMEN)(NAME|ID|FILE|FILENAME)?|PERSON|(PEAK)?(HEIGHT|AREA)\d*|RFU|READS")
_PROPORTION = re.compile(r"0?[.,]\d+|[\d.,]+[eE]-\d+|[01]([.,]0*)?")
_LAYOUTS = (
    "Give a column Allele and then one for each locus; or the columns Locus, Allele and Frequency or Count; or a "
    "block for each locus, as STRidER and Familias write."
)


class PopulationError(FileError):
    """A table of several populations was read as far as their names, and none of them was picked."""

    def __init__(self, code: str, message: str, populations: Sequence[str] = ()) -> None:
        super().__init__(code, message)
        self.populations = populations


class Entry(NamedTuple):
    locus: str
    allele: str  # or the name of a row that sums up the locus
    value: str
    line: int


class Reading(NamedTuple):
    sheet: Sheet
    entries: list[Entry]
    unused: list[Part]
    population: str = ""
    populations: Sequence[str] = ()
    is_headed_count: bool = False


def read_entries(data: bytes, population: str | None) -> Reading:
    """`population` picks one, if the file has several."""
    refuse_familias_project(data)
    if sheet := read_sheet(data, lambda cells: _is_header(cells) or _is_header_of_profiles(cells)):
        if not _is_header(sheet.header.cells):
            problem = "This looks like a file of profiles, where frequencies belong."
            raise NoTableError("bad-file", f"{problem} Its columns are {listed(sheet.header.cells, 8)}.")
        _refuse_samples(sheet)
        keys = [locus_key(heading) for heading in sheet.header.cells]
        if _is_row_of_alleles(sheet.header.cells):
            return _row_per_locus(sheet)
        if _LOCUS.isdisjoint(keys):
            _refuse_tables_side_by_side(sheet, keys)
            return _blocks(sheet, population) if _has_blocks(sheet) else _column_per_locus(sheet, keys)
        if not _ALLELE.isdisjoint(keys):
            return _row_per_allele(sheet, keys, population)
        return _column_per_locus(sheet, keys)
    if sheet := read_sheet(data, _is_listed_allele):
        return _familias(sheet)
    raise NoTableError("bad-file", f"No frequencies were found. {what_was_seen(data)} {_LAYOUTS}")


def names_its_alleles(sheet: Sheet) -> bool:
    """Without that, whole numbers under the names of loci may as well be people's alleles as counts."""
    header = sheet.header.cells
    return _is_row_of_alleles(header) or not header[0] or any(locus_key(heading) in _ALLELE for heading in header)


def picked_population(population: str | None, known: Sequence[str]) -> str:
    if population is None:
        if len(known) > 1:
            problem = f"The file holds {listed(known, 40)}."
            raise PopulationError("missing-field", f'{problem} Pick one with "population": NAME.', known)
        return known[0]
    alike = [name for name in known if name.casefold() == population.casefold()]
    if not alike:
        problem = f"The file holds no population {shown(population)}."
        raise PopulationError("unknown-data", f"{problem} {suggestion(population, known)}")
    if len(alike) > 1:
        raise FileError("duplicate-name", f"The file spells one population as {listed(alike)}.")
    return alike[0]


def _others(picked: str, populations: Sequence[str]) -> list[Part]:
    return [Part(Kind.POPULATION, other) for other in populations if other != picked]


def _is_header(cells: list[str]) -> bool:
    keys = [locus_key(cell) for cell in cells]
    if len(keys) < 2:
        return False
    return not _ALLELE.isdisjoint(keys) or all(is_known_locus(key) for key in keys[1:]) or _is_row_of_alleles(cells)


def _is_header_of_profiles(cells: list[str]) -> bool:
    """Allele 1 and Allele 2, or a sample's name and then the loci."""
    keys = [locus_key(cell) for cell in cells]
    has_loci = sum(names_a_locus(cell) for cell in cells) > 1
    return "ALLELE1" in keys or (has_loci and not set(SAMPLE).isdisjoint(keys))


def _is_row_of_alleles(cells: list[str]) -> bool:
    """Locus or Allele, and then alleles. People numbered 1, 2, 3, or with two columns each, are not alleles."""
    alleles = [allele_name(cell) for cell in cells[1:] if cell.upper() not in (ALLELES_COUNTED, *OTHER_NAMES_OF_N)]
    are_alleles = len(set(alleles)) == len(alleles) > 1 and "1" not in alleles and USUAL_ALLELES.issuperset(alleles)
    return locus_key(cells[0]) in _LOCUS | _ALLELE and are_alleles


def _is_listed_allele(cells: list[str]) -> bool:
    return len(cells) == 2 and bool(_PROPORTION.fullmatch(cells[1]))


def _refuse_samples(sheet: Sheet) -> None:
    """An export with a number beside each allele would pass for a table, and show whose alleles they are."""
    for heading in sheet.header.cells:
        if _OF_SAMPLES.fullmatch(locus_key(heading)):
            problem = f"The column {shown(heading)} shows this to be a file of profiles, where frequencies belong."
            raise NoTableError("wrong-data", problem, sheet.header.line)


def _refuse_tables_side_by_side(sheet: Sheet, keys: list[str]) -> None:
    if (count := sum(key in _ALLELE for key in keys)) > 1:
        problem = f"{count} columns are headed Allele, as if each locus had a table of its own beside the others."
        raise FileError("bad-file", f"{problem} {_LAYOUTS}", sheet.header.line)


def _column_per_locus(sheet: Sheet, keys: list[str]) -> Reading:
    """A row for each allele."""
    headings = sheet.header.cells
    allele_column = next((column for column, key in enumerate(keys) if key in _ALLELE), 0)
    locus_columns = [
        column
        for column, key in enumerate(keys)
        if column != allele_column and (is_known_locus(key) or not sheet.is_text(column))
    ]
    unused = unused_title(sheet)
    unused += unused_columns(headings, {allele_column, *locus_columns}, _HARMLESS, sheet.is_empty).values()
    entries = [
        Entry(headings[column], cells[allele_column], cells[column], line)
        for line, cells in full_rows(sheet)
        for column in locus_columns
        if cells[column]
    ]
    return Reading(sheet, entries, unused)


def _row_per_locus(sheet: Sheet) -> Reading:
    """A column for each allele."""
    entries = [
        Entry(cells[0], allele, value, line)
        for line, cells in full_rows(sheet)
        for allele, value in zip(sheet.header.cells[1:], cells[1:], strict=True)
        if value
    ]
    return Reading(sheet, entries, unused_title(sheet))


def _row_per_allele(sheet: Sheet, keys: list[str], population: str | None) -> Reading:
    """With a column that names each row's population, or a column of values for each population, or neither."""
    headings = sheet.header.cells
    locus_column = _only_column(sheet, keys, _LOCUS)
    allele_column = _only_column(sheet, keys, _ALLELE)
    size_columns = [column for column, key in enumerate(keys) if key in OTHER_NAMES_OF_N]
    population_columns = [column for column, key in enumerate(keys) if key in _POPULATION][:1]
    used = {locus_column, allele_column, *size_columns, *population_columns}
    rows = list(full_rows(sheet))
    picked = ""
    populations: list[str] = []
    value_column = _value_column(sheet, keys)
    if value_column is None:
        numeric = [
            column
            for column, key in enumerate(keys)
            if column not in used and key and not _HARMLESS.fullmatch(key) and not sheet.is_text(column)
        ]
        if not numeric or (population_columns and len(numeric) > 1):
            problem = f"Among the columns {listed(headings)}, it is not clear which holds the frequencies."
            raise FileError("bad-file", f"{problem} Head it Frequency, or Count.", sheet.header.line)
        value_column = numeric[0]
        used.update(numeric)
        if not population_columns:
            populations = _distinct_populations([headings[column] for column in numeric], sheet.header.line)
            picked = picked_population(population, populations)
            value_column = numeric[populations.index(picked)]
    if population_columns and rows:
        populations = list(dict.fromkeys(row.cells[population_columns[0]] for row in rows))
        picked = picked_population(population, populations)
        rows = [row for row in rows if row.cells[population_columns[0]] == picked]

    unused = unused_title(sheet)
    unused += unused_columns(headings, {value_column, *used}, _HARMLESS, sheet.is_empty).values()
    unused += _others(picked, populations)
    entries = []
    for line, cells in rows:
        locus = cells[locus_column]
        if locus.upper() in SUMMARIES:
            unused.append(Part(Kind.LINE, line))
            continue
        entries.append(Entry(locus, cells[allele_column], cells[value_column], line))
        entries += [Entry(locus, ALLELES_COUNTED, cells[column], line) for column in size_columns]
    return Reading(sheet, entries, unused, picked, populations, keys[value_column] in _COUNT)


def _only_column(sheet: Sheet, keys: list[str], names: set[str]) -> int:
    columns = [column for column, key in enumerate(keys) if key in names]
    if len(columns) > 1:
        problem = f"{len(columns)} columns are headed {shown(sheet.header.cells[columns[0]])} or the like."
        raise FileError("bad-file", f"{problem} Keep one, or give each table a file.", sheet.header.line)
    return columns[0]


def _value_column(sheet: Sheet, keys: list[str]) -> int | None:
    """The one headed Frequency, or else Count."""
    for names in (_FREQUENCY, _COUNT):
        if not names.isdisjoint(keys):
            return _only_column(sheet, keys, names)
    return None


def _distinct_populations(names: list[str], line: int) -> list[str]:
    for position, name in enumerate(names):
        if name in names[:position]:
            raise FileError("duplicate-name", f"Two columns are headed {shown(name)}. Keep one.", line)
    return names


def _has_blocks(sheet: Sheet) -> bool:
    """Whether a locus's name stands alone above a header that names none, here or further down."""
    header = sheet.header.cells
    if not _lone_lines(sheet.title) or locus_key(header[0]) not in _ALLELE:
        return False
    if any(is_known_locus(locus_key(heading)) for heading in header):
        return False
    return any(is_known_locus(locus_key(row.cells[0])) for row in _lone_lines([*sheet.title, *sheet.rows()]))


def _lone_lines(rows: list[Row]) -> list[Row]:
    return [row for row in rows if len(row.cells) == 1]


class _Block(NamedTuple):
    locus: Row
    header: Row
    rows: list[Row]


def _blocks(sheet: Sheet, population: str | None) -> Reading:
    """As STRidER writes: a locus's name, a header with its populations, their numbers of people, and the alleles."""
    blocks = _split_into_blocks(sheet)
    keys = [locus_key(heading) for heading in sheet.header.cells]
    value_column = _value_column(sheet, keys)
    unused = [part for part in unused_title(sheet) if part.name != blocks[0].locus.line]
    populations: list[str] = []
    if value_column is None:
        populations = list(dict.fromkeys(name for block in blocks for name in block.header.cells[1:]))
        heading = picked_population(population, populations)
        unused += _others(heading, populations)
    else:
        heading = sheet.header.cells[value_column]
        others = dict.fromkeys(name for block in blocks for name in block.header.cells[1:] if name != heading)
        unused += [Part(Kind.COLUMN, name, bool(_HARMLESS.fullmatch(locus_key(name)))) for name in others]

    entries = []
    for locus, header, rows in blocks:
        if heading not in _distinct_populations(header.cells, header.line):
            unused.append(Part(Kind.LOCUS, locus.cells[0]))
            continue
        column = header.cells.index(heading)
        for position, (line, cells) in enumerate(rows):
            if len(cells) > len(header.cells):
                problem = f"This row has {len(cells)} cells, and the header on line {header.line}"
                raise FileError("bad-file", f"{problem} has {len(header.cells)}.", line)
            allele = PEOPLE_COUNTED if position == 0 and not cells[0] else cells[0]
            if column < len(cells):
                entries.append(Entry(locus.cells[0], allele, cells[column], line))
    return Reading(sheet, entries, unused, heading if populations else "", populations, locus_key(heading) in _COUNT)


def _split_into_blocks(sheet: Sheet) -> list[_Block]:
    blocks = [_Block(_heading_among(_lone_lines(sheet.title)), sheet.header, [])]
    for row in sheet.rows():
        rows = blocks[-1].rows
        if locus_key(row.cells[0]) not in _ALLELE:
            rows.append(row)
        elif rows and len(rows[-1].cells) == 1 and not is_repeat_number(rows[-1].cells[0]):
            blocks.append(_Block(rows.pop(), row, []))
        else:
            raise FileError("bad-file", "This header has no line with the name of its locus above it.", row.line)
    for block in blocks:
        for line, cells in block.rows:
            if is_known_locus(locus_key(cells[0])):
                raise FileError("bad-file", f"No header that starts with Allele follows {shown(cells[0])}.", line)
    return blocks


def _familias(sheet: Sheet) -> Reading:
    """A locus's name stands alone on a line, above a line for each of its alleles."""
    # The list begins above the row that was taken for a header: with the lone lines there, or else with one line.
    lone_lines = list(takewhile(lambda row: len(row.cells) == 1, reversed(sheet.title)))
    lines_above = len(lone_lines) if lone_lines else 1
    first_rows = sheet.title[-lines_above:]
    entries = []
    unused = unused_title(sheet, kept=len(first_rows))
    names: list[Row] = []  # the lone lines since the last allele
    locus = ""
    for row in (*first_rows, sheet.header, *sheet.rows()):
        line, cells = row
        if len(cells) == 1 and allele_name(cells[0]) not in USUAL_ALLELES:
            names.append(row)
        elif len(cells) != 2:
            problem = f"This row holds {listed(cells, 8)}."
            raise FileError("bad-file", f"{problem} A Familias list has a locus, or an allele and its frequency.", line)
        elif cells[0].upper() in SUMMARIES:
            unused.append(Part(Kind.LINE, line))
        else:
            if names:
                heading = _heading_among(names)
                locus = heading.cells[0]
                unused += [Part(Kind.LINE, name.line) for name in names if name is not heading]
                names = []
            entries.append(Entry(locus, cells[0], cells[1], line))
    return Reading(sheet, entries, unused + [Part(Kind.LINE, name.line) for name in names])


def _heading_among(lone_lines: list[Row]) -> Row:
    """The last that names a known locus, or else the last of all."""
    known = [row for row in lone_lines if is_known_locus(locus_key(row.cells[0]))]
    return (known or lone_lines)[-1]
