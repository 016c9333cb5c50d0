"""Tables of allele frequencies, from a data set or from the entries of a file of frequencies or counts."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from deciban.basics.delimited import SUMMARIES, FileError, Sheet
from deciban.basics.diagnostics import listed, shown
from deciban.case.document import Json
from deciban.methods.files.frequency_layouts import (
    ALLELES_COUNTED,
    OTHER_NAMES_OF_N,
    PEOPLE_COUNTED,
    Entry,
    Reading,
    names_its_alleles,
    picked_population,
    read_entries,
)
from deciban.methods.files.frequency_layouts import PopulationError as PopulationError
from deciban.methods.files.nomenclature import (
    USUAL_ALLELES,
    allele_name,
    is_known_locus,
    is_mangled,
    is_repeat_number,
    is_sex_marker,
    locus_key,
)
from deciban.methods.files.profiles import read_calls
from deciban.methods.files.sheets import from_any_sheet
from deciban.methods.files.unused import Code, Kind, Part, Unused, gathered

_NO_FREQUENCY = ("", "0", "NA", "-")
_TOTALS = ("TOTAL", "SUM")
# The rows that a published table has under its alleles: heterozygosity, powers, indices and tests. Matched as keys.
_STATISTIC = re.compile(
    r"H(O|E|OBS|EXP|ET|OM|WE|WEP)|[OE]H|(OBSERVED|EXPECTED)?(HET|HOM)[A-Z]*ZYGO[A-Z]+|PD|DP|PE|PIC|R?MP|PM|T?PI|MAF|PVALUE"
    r"|PHWE|POWEROF[A-Z]+|MATCH(ING)?PROBABILITY|(TYPICAL)?PATERNITYINDEX"
)
_ROUNDED_PERCENTAGES = range(97, 104)  # what whole percentages sum to at most loci
_NEARLY_ALL_TYPED = 0.02  # by this share, failed typings make the totals of loci differ
_ODD_TOTAL = 0.1


class Locus(NamedTuple):
    name: str
    frequencies: dict[str, float]  # none is zero
    alleles_counted: float | None  # 2N


Table = dict[str, Locus]  # by `locus_key`


class Frequencies(NamedTuple):
    table: Table
    description: str  # what the table says of itself: its title or label, and the population picked
    unused: list[Unused]
    populations: Sequence[str] = ()  # all that its file or data set holds, if it names any


@dataclass
class _Written:
    """What a file gives for one locus."""

    values: dict[str, float] = field(default_factory=dict)  # by allele
    entries: dict[str, Entry] = field(default_factory=dict)  # where each was first given
    alleles_counted: float | None = None


def frequencies_of(data_set: Json) -> Frequencies:
    counted = 2 * data_set["database_size"] if "database_size" in data_set else None
    description = f"{data_set.get('label', '')} {data_set.get('source', '')}"
    return Frequencies(_table(data_set["frequencies"], counted), description, [])


def _table(loci: dict[str, dict[str, float]], alleles_counted: float | None) -> Table:
    """From frequencies by locus and allele, as they were written."""
    table: Table = {}
    for name, written in loci.items():
        is_in_form = USUAL_ALLELES.issuperset(written) and all(written.values())
        frequencies = written if is_in_form else _in_form(name, written)
        key = locus_key(name)
        if key in table:
            raise FileError("duplicate-name", f"{shown(table[key].name)} and {shown(name)} are one locus. Keep one.")
        table[key] = Locus(name, frequencies, alleles_counted)
    return table


def _in_form(locus: str, written: dict[str, float]) -> dict[str, float]:
    """With each allele in its one spelling, and none whose frequency is zero."""
    frequencies = {allele_name(allele): frequency for allele, frequency in written.items()}
    if len(frequencies) < len(written):
        raise FileError("duplicate-name", f"At {shown(locus)}, one allele is listed in two spellings.")
    return {allele: frequency for allele, frequency in frequencies.items() if frequency}


def read_frequencies(data: bytes, population: str | None) -> Frequencies:
    """`population` picks one, if the file has several. In a workbook, each sheet with a table may be one."""
    sheet, reading, others = from_any_sheet(
        data, partial(read_entries, population=population), partial(picked_population, population), read_calls
    )
    names = dict.fromkeys(entry.locus for entry in reading.entries)
    sex_markers = [name for name in names if is_sex_marker(locus_key(name))]
    loci = {name: _Written() for name in names if name not in sex_markers}
    summaries = []
    for entry in reading.entries:
        if entry.locus not in loci or entry.value in _NO_FREQUENCY:
            continue
        if entry.allele.upper() in SUMMARIES or _is_statistic(entry):
            summaries.append(entry)
        else:
            _add_entry(reading.sheet, entry, loci[entry.locus])
    loci = {name: written for name, written in loci.items() if written.values}
    if not loci:
        raise FileError("bad-file", "The file holds no frequencies of an autosomal locus.")

    remarks = []
    if _holds_counts(reading, loci):
        for entry in summaries:
            if entry.allele.upper() in _TOTALS and entry.locus in loci:
                _add_entry(reading.sheet, entry._replace(allele=ALLELES_COUNTED), loci[entry.locus])
        summaries = [entry for entry in summaries if entry.allele.upper() not in _TOTALS]
        remarks = _divide_counts(loci, reading.is_headed_count)
    else:
        _check_proportions(loci)
    table = _table({name: written.values for name, written in loci.items()}, None)
    parts = [Part(Kind.LINE, entry.line) for entry in summaries] + [Part(Kind.SEX_MARKER, name) for name in sex_markers]
    title = [cell for row in reading.sheet.title for cell in row.cells]
    return Frequencies(
        table={key: locus._replace(alleles_counted=loci[locus.name].alleles_counted) for key, locus in table.items()},
        description=" ".join(word for word in (sheet, *title, reading.population) if word),
        unused=gathered(reading.unused + parts + others) + remarks,
        populations=reading.populations,
    )


def _is_statistic(entry: Entry) -> bool:
    """At other loci than the common ones of repeats, such letters could name an allele."""
    if entry.allele in USUAL_ALLELES:
        return False
    return bool(_STATISTIC.fullmatch(locus_key(entry.allele))) and is_known_locus(locus_key(entry.locus))


def _add_entry(sheet: Sheet, entry: Entry, locus: _Written) -> None:
    name, written, cell, line = entry
    allele = written if written in USUAL_ALLELES or written == PEOPLE_COUNTED else allele_name(written)
    try:
        value = sheet.number(cell, line)
    except FileError as error:
        raise FileError(error.code, f"Under {shown(name)}: {error.message}", line) from None
    if allele is not written and is_mangled(allele):
        raise FileError("bad-file", f"A spreadsheet has changed the allele {shown(written)}. Type it as text.", line)
    if not allele or not name:
        raise FileError("bad-file", f"The frequency {shown(cell)} has no allele or no locus.", line)
    if allele in (ALLELES_COUNTED, PEOPLE_COUNTED, *OTHER_NAMES_OF_N):
        _add_size(entry, 2 * value if allele == PEOPLE_COUNTED else value, locus)
    elif locus.values.setdefault(allele, value) != value:
        raise FileError("duplicate-name", f"Allele {shown(allele)} of {shown(name)} is given two values.", line)
    else:
        locus.entries.setdefault(allele, entry)


def _add_size(entry: Entry, alleles_counted: float, locus: _Written) -> None:
    if alleles_counted == 0:
        return
    if alleles_counted < 2:
        meaning = "N is the number of alleles counted"
        if entry.allele == PEOPLE_COUNTED:
            meaning = "A first row with no allele gives the number of people"
        problem = f"{meaning}, and at {shown(entry.locus)} it is {shown(entry.value)}."
        raise FileError("bad-frequencies", problem, entry.line)
    if locus.alleles_counted not in (None, alleles_counted):
        problem = f"The number of alleles counted at {shown(entry.locus)} is given two values."
        raise FileError("duplicate-name", problem, entry.line)
    locus.alleles_counted = alleles_counted


def _check_proportions(loci: dict[str, _Written]) -> None:
    for name, locus in loci.items():
        for allele, value in locus.values.items():
            if not 0 <= value <= 1:
                entry = locus.entries[allele]
                problem = f"Allele {shown(allele)} of {shown(name)} has the frequency {shown(entry.value)}."
                advice = "Give all as proportions, or as percentages with the sign %, or as counts in whole numbers."
                if not is_repeat_number(allele):
                    advice += " If this is the number of alleles counted, name its row N."
                raise FileError("bad-frequencies", f"{problem} {advice}", entry.line)


def _holds_counts(reading: Reading, loci: dict[str, _Written]) -> bool:
    values = [value for locus in loci.values() for value in locus.values.values()]
    if not all(value >= 0 and value.is_integer() for value in values):
        return False
    return (reading.is_headed_count or max(values) > 1) and names_its_alleles(reading.sheet)


def _divide_counts(loci: dict[str, _Written], is_headed_count: bool) -> list[Unused]:
    """Turn each locus's counts into frequencies, and say how that was done."""
    sums = {name: int(sum(locus.values.values())) for name, locus in loci.items()}
    if not is_headed_count and not any(locus.alleles_counted for locus in loci.values()):
        _refuse_doubtful_counts(loci, sums)
    odd = _odd_totals({name: total for name, total in sums.items() if total and not loci[name].alleles_counted})
    for name, locus in loci.items():
        _check_counted_alleles(name, locus)
        total = locus.alleles_counted or sums[name]
        if sums[name] == 2 * total:  # the row gives the number of people
            total = sums[name]
        if sums[name] > total:
            problem = f"The counts of {shown(name)} sum to {sums[name]:,}, and its stated total is {total:,g}."
            raise FileError("bad-frequencies", f"{problem} Mend the table.")
        locus.values = {allele: count / total for allele, count in locus.values.items() if count}
        locus.alleles_counted = total or None
    totals = sorted(int(locus.alleles_counted) for locus in loci.values() if locus.alleles_counted)
    if not totals:
        raise FileError("bad-file", "The file holds no frequencies of an autosomal locus.")
    span = f"{totals[0]:,}" if totals[0] == totals[-1] else f"{totals[0]:,} to {totals[-1]:,}"
    remarks = [Unused(f"The table holds counts. Each was divided by its locus's total: {span}.", code=Code.COUNTS_READ)]
    if odd:
        problem = f"The counts of {listed(odd)} sum to far more or less than those of the other loci."
        remarks.append(Unused(f"{problem} Check that none is mistyped or missing.", True, Code.COUNTS_READ))
    return remarks


def _refuse_doubtful_counts(loci: dict[str, _Written], sums: dict[str, int]) -> None:
    """For whole numbers that nothing in the file calls counts."""
    advice = "If they are counts, add a row N with the number of alleles counted."
    if 2 * sum(total in _ROUNDED_PERCENTAGES for total in sums.values()) > len(sums):
        problem = "The loci sum to about 100, so these could be counts or percentages."
        raise FileError("bad-frequencies", f"{problem} {advice} If not, write the sign %.")
    has_repeats = any(is_repeat_number(allele) for locus in loci.values() for allele in locus.values)
    if has_repeats and all(len(locus.values) <= 2 for locus in loci.values()):
        problem = "No locus has more than two alleles, so these could be the heights of one person's peaks."
        raise FileError("bad-frequencies", f"{problem} {advice}")


def _check_counted_alleles(name: str, locus: _Written) -> None:
    """A row of sizes or totals under another name would be counted as an allele, and halve every frequency."""
    if not any(is_repeat_number(allele) for allele in locus.values):
        return
    for allele, entry in locus.entries.items():
        if locus.values[allele] and allele != "OTHER" and not allele.lstrip("<>")[:1].isdigit():
            problem = f"Among the counts of {shown(name)}, {shown(entry.allele)} is no number of repeats."
            advice = 'Name its row N if it is the number of alleles counted, or "other" if it pools rare alleles.'
            raise FileError("bad-frequencies", f"{problem} {advice}", entry.line)


def _odd_totals(sums: dict[str, int]) -> list[str]:
    """The loci that stand apart, where most were typed in nearly the same people."""
    if len(sums) < 3:
        return []
    usual = statistics.median(sums.values())
    gaps = {name: abs(total - usual) / usual for name, total in sums.items()}
    if 2 * sum(gap <= _NEARLY_ALL_TYPED for gap in gaps.values()) <= len(gaps):
        return []
    return [name for name, gap in gaps.items() if gap > _ODD_TOTAL]
