"""What a reader did not use.

A reader refuses a part of a file that could hold data. It hands back the rest as a list of `Unused`, which is kept
with what it read, and `name_unused` tells the user of it each time that the file is used.
"""

import difflib
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum, StrEnum
from typing import NamedTuple

from deciban.basics.delimited import FileError, Sheet
from deciban.basics.diagnostics import Diagnostics, listed, shown
from deciban.methods.files.nomenclature import USUAL_ALLELES, is_known_locus, locus_key

_LIKE_A_NUMBER = re.compile(r"[\d.,]*(?:[eE]-\d+)?")
_COLUMN_NUMBER = re.compile(r"(?<=[a-z])[ _.]?\d+$")


class Code(StrEnum):
    """The diagnostics that name something unused."""

    PASSED_OVER = "passed-over"  # parts of a file of DNA data, known to be harmless
    UNREAD_DATA = "unread-data"  # parts of such a file that were not understood
    COUNTS_READ = "counts-read"  # how a table of allele counts became frequencies
    CELLS_LEFT_OUT = "cells-left-out"  # of a table of numbers


class Unused(NamedTuple):
    message: str
    may_matter: bool = False  # rather than only label or describe what was used
    code: Code = Code.CELLS_LEFT_OUT


def name_unused(unused: Iterable[Unused], diagnostics: Diagnostics, pointer: str, file: str | None = None) -> None:
    """A warning for each that may bear on the answer, and a note for each of the others."""
    for message, may_matter, code in unused:
        say = diagnostics.warning if may_matter else diagnostics.note
        if file is None:
            say(code.value, pointer, message)
        elif code is Code.CELLS_LEFT_OUT:  # this diagnostic has the file in its text
            say(code.value, pointer, f"In {shown(file)}: {message}")
        else:
            say(code.value, pointer, message, file=file)


class Kind(Enum):
    COLUMN = "column"
    LINE = "line"
    ELEMENT = "element"
    ATTRIBUTE = "attribute"
    SEX_MARKER = "sex marker"
    POPULATION = "population"
    LOCUS = "locus"
    SHEET = "sheet"


_PLURALS = {Kind.LOCUS: "loci"}


class Measure(Enum):
    """What a column says of each peak."""

    HEIGHT = "height"
    SIZE = "size"


class Part(NamedTuple):
    """One of the many parts of an export that a reader may pass over."""

    kind: Kind
    name: str | int  # a heading, a tag or a line's number
    is_harmless: bool = True  # known not to bear on the answer, where the rest are just not understood
    measure: Measure | None = None  # of a column that only some methods pass over


def gathered(parts: Sequence[Part]) -> list[Unused]:
    """One for a workbook's harmless sheets, one for the other harmless parts, and one for all the rest."""
    harmless = [part for part in parts if part.is_harmless and part.kind is not Kind.SHEET]
    sheets = [part for part in parts if part.is_harmless and part.kind is Kind.SHEET]  # another input may use one
    unknown = [part for part in parts if not part.is_harmless]
    unused = []
    if harmless:
        unused.append(Unused(f"The method has no use for {_in_words(harmless)}.", code=Code.PASSED_OVER))
    if sheets:
        unused.append(Unused(f"This table takes nothing from {_in_words(sheets)}.", code=Code.PASSED_OVER))
    if unknown:
        problem = f"What is not understood was left out: {_in_words(unknown)}."
        advice = "Check that it does not bear on the answer."
        unused.append(Unused(f"{problem} {advice}", may_matter=True, code=Code.UNREAD_DATA))
    return unused


def _in_words(parts: Sequence[Part]) -> str:
    names_by_kind: dict[Kind, dict[str | int, None]] = {}
    for part in parts:
        name = part.name
        if part.kind is Kind.COLUMN and isinstance(name, str):
            name = _COLUMN_NUMBER.sub("", name)  # twenty columns of heights are named once
        names_by_kind.setdefault(part.kind, {})[name] = None
    phrases = []
    for kind, names in names_by_kind.items():
        noun = kind.value if len(names) == 1 else _PLURALS.get(kind, f"{kind.value}s")
        phrases.append(f"the {noun} {listed(names, 40)}")
    return "; ".join(phrases)


def unused_columns(
    headings: Sequence[str], used: Collection[int], harmless: re.Pattern[str], is_empty: Callable[[int], bool]
) -> dict[int, Part]:
    """Each column that the reader did not take, by position. `harmless` matches the keys of known headings."""
    parts = {}
    for column, heading in enumerate(headings):
        if column in used:
            continue
        is_row_number = column == 0 and not heading  # as R and pandas write it
        is_harmless = is_row_number or bool(harmless.fullmatch(locus_key(heading))) or is_empty(column)
        parts[column] = Part(Kind.COLUMN, heading or column + 1, is_harmless)
    return parts


def unused_title(sheet: Sheet, kept: int = 0) -> list[Part]:
    """The lines above the header, but for the last `kept`. One that looks like a row of the table is refused."""
    title = sheet.title[: max(len(sheet.title) - kept, 0)]
    for line, cells in title:
        filled = [cell for cell in cells if cell]
        has_allele = any(cell.replace(",", ".") in USUAL_ALLELES for cell in filled)
        has_locus = any(is_known_locus(locus_key(cell)) for cell in filled)
        is_numbers = len(filled) > 1 and all(_LIKE_A_NUMBER.fullmatch(cell) for cell in filled)
        if has_allele and (has_locus or is_numbers):
            problem = f"This row looks like data, but stands above the header on line {sheet.header.line}."
            raise FileError("bad-file", f"{problem} Move it below, or mend the header above it.", line)
    return [Part(Kind.LINE, row.line) for row in title]


def resembled(name: str, expected: Iterable[str]) -> str | None:
    """The one of `expected`, in capitals, that `name` may be a misspelling of."""
    letters = locus_key(name[:100]).rstrip("0123456789")
    close = difflib.get_close_matches(letters, list(expected), n=1, cutoff=0.8)
    return close[0] if close else None
