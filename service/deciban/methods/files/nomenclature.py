"""The names of loci and alleles, which every program spells in its own way."""

import math
import re
import unicodedata
from collections.abc import Sequence

Alleles = tuple[str, ...]
Profile = dict[str, Alleles]  # by locus as it was written

_SYNONYMS = {
    "THO1": "TH01",
    "TP0X": "TPOX",
    "CSF1P0": "CSF1PO",
    "ACTBP2": "SE33",
    "FIBRA": "FGA",
    "AMELOGENIN": "AMEL",
    "AMELO": "AMEL",
    "AM": "AMEL",
}
_SEX_MARKER = re.compile(r"AMEL[XY]?|D[XY][SF]\d.*|Y(INDEL|GATA|CA|GGAAT).*|HPRTB|SRY")
_AUTOSOMAL = re.compile(r"D\d\d?(S|GATA)\d+(B\d+)?|CSF1PO|FGA|TH01|TPOX|VWA|SE33|PENTA[A-E]|F13(A0?1?|B)|FES(FPS)?|LPL")
_REPEATS = re.compile(r"([<>]?) ?0*(\d{1,4})(?:[.,](\d)0*)?", re.ASCII)
# A program may print 9.3 as the nearest binary number: 9.300000000000001, or 9.30000019 in single precision.
_NEARLY_TENTHS = re.compile(r"\d{1,4}[.,]\d(?:0{4}|9{4})\d+", re.ASCII)
# What a spreadsheet makes of an allele: 09. Mrz, Sep-03, 09/03/2025, 45725, 9.3E+00, #VALUE!
_MANGLED = re.compile(r"\d+[./-][^\W\d]{3,}.*|[^\W\d]{3,}[./-]\d+|\d+[./-]\d+[./-].*|\d{5}|.*E[-+]\d+|#.*")
# 7b, 12*, 14(2), CE12_TCTA[12] and [TCTA]12
_SEQUENCE_VARIANT = re.compile(r"(CE)?\d+(\.\d)?([A-Z'*]{1,2}|[_(\[].*)|.*[ACGT]{4}.*")
_WORD = re.compile(r"[A-Z][A-Z\d]{2,}(?: [A-E]\b)?")  # with the letter of a locus such as PENTA D
_DNA_WORD = re.compile(r"ALLEL|GENOTYP|(LOCUS|LOCI|MARKER)$|RS\d{4}|MH\d\d[A-Z]")
_DIGITS = re.compile(r"\d+")
_SEPARATORS = re.compile(r"[\W_]+")

USUAL_ALLELES = frozenset(f"{whole}{part}" for whole in range(1, 100) for part in ("", ".1", ".2", ".3", ".4"))
# Peaks that software or an analyst did not size: off ladder, out of bin or of range, or a wildcard.
UNCALLED = frozenset({"OL", "OL?", "OLA", "OFFLADDER", "OB", "OMR", "?", "F", "R", "Z", "*"})
# The alleles of an indel. Where a locus has no such alleles, a dash is a blank.
INSERTION_NAMES = frozenset({"+", "I", "INS"})
DELETION = "-"
DELETION_WORDS = frozenset({"D", "DEL"})
_DASHES = frozenset("\u2010\u2012\u2013\u2014\u2212")  # what a word processor or a journal makes of a hyphen


def locus_key(name: str) -> str:
    """The same for vWA and VWA, or for Penta D and PENTA_D."""
    letters = name if name.isalnum() else _SEPARATORS.sub("", name)
    key = letters.upper() if letters else name
    return _SYNONYMS.get(key, key)


def is_sex_marker(key: str) -> bool:
    return bool(_SEX_MARKER.fullmatch(key))


def is_known_locus(key: str) -> bool:
    return bool(_AUTOSOMAL.fullmatch(key)) or is_sex_marker(key)


def speaks_of_dna(text: bytes) -> bool:
    words = set(_WORD.findall(text.decode().upper()))
    return b'"profiles"' in text or any(_DNA_WORD.match(word) or is_known_locus(locus_key(word)) for word in words)


def is_one_slip_apart(first: str, second: str) -> bool:
    """Whether one character changed, added or dropped, or two neighbours swapped, turn one into the other."""
    start = 0
    while start < min(len(first), len(second)) and first[start] == second[start]:
        start += 1
    # From here on, the slip can only be at the very start.
    first = first[start:]
    second = second[start:]
    is_changed = first[1:] == second[1:]
    is_added = first == second[1:]
    is_dropped = first[1:] == second
    is_swapped = first[:2] == second[:2][::-1] and first[2:] == second[2:]
    return is_changed or is_added or is_dropped or is_swapped


def is_misspelling(name: str, other: str) -> bool:
    """Of two samples' names. Those that differ only in their digits, such as 2024-001 and 2024-002, are a series."""
    name = folded_name(name)
    other = folded_name(other)
    is_series = name != other and _DIGITS.split(name) == _DIGITS.split(other)
    return is_one_slip_apart(name, other) and not is_series


def folded_name(name: str) -> str:
    """Without letter case, spaces or punctuation."""
    return "".join(character for character in unicodedata.normalize("NFKC", name).casefold() if character.isalnum())


def is_repeat_number(allele: str) -> bool:
    """True too beyond the ends of a ladder, as in <6."""
    return bool(_REPEATS.fullmatch(allele)) and allele != "0"


def repeats_and_bases(allele: str) -> tuple[int, int] | None:
    """Its whole repeats and its extra bases, as 9 and 3 for 9.3; or None if it has no such length."""
    number = _REPEATS.fullmatch(allele)
    if not number or number[1]:
        return None
    return int(number[2]), int(number[3] or 0)


def by_length(allele: str) -> tuple[float, float]:
    """A key to sort by. Alleles that are not numbers come last."""
    return repeats_and_bases(allele) or (math.inf, 0)


def is_mangled(allele: str) -> bool:
    return bool(_MANGLED.fullmatch(allele))


def why_no_repeat_number(allele: str) -> str:
    """The likely cause and its remedy, for a call that is no number at a locus of repeats."""
    if is_mangled(allele):
        return "It is not a number of repeats: if a spreadsheet made a date of it, type it again as text."
    if _SEQUENCE_VARIANT.fullmatch(allele):
        problem = "It looks like a variant by sequence, or a marked call, and the table has only its length."
        return f"{problem} Write the number of repeats alone, or use a table that lists the variant."
    return "It is not a number of repeats. Mend it, or leave the cell empty if it stands for no result."


def allele_name(written: str | float) -> str:
    """The same for 10, "10.0" and "010", or for "9.3" and "9,3"."""
    text = unicodedata.normalize("NFKC", str(written)).strip()
    if _NEARLY_TENTHS.fullmatch(text):
        text = f"{float(text.replace(',', '.')):.1f}"
    if number := _REPEATS.fullmatch(text):
        sign, repeats, bases = number.groups()
        return f"{sign}{repeats}" if bases in (None, "0") else f"{sign}{repeats}.{bases}"
    if text in _DASHES:
        return DELETION
    return text.upper().replace(" ", "")


def allele_names(written: Sequence[str | float]) -> Alleles:
    if USUAL_ALLELES.issuperset(written):  # as they nearly always are
        return tuple(written)  # type: ignore[arg-type]  # they are all text, then
    return tuple(allele_name(allele) for allele in written)
